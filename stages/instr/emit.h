// The emit stage for instrumentation profiles, with or without heap data.
#pragma once

#include <optional>

#include "stages/common/name_filter.h"
#include "stages/instr/emit/supplement.h"
#include "stages/instr/emit/traces.h"
#include "stages/instr/emit/version.h"
#include "stages/instr/merge.h"
#include "stages/memprof/emit.h"
#include "stages/write/artefact.h"

namespace profuse::instr {

struct EmitOptions {
  std::optional<u32> llvm_release{};  // the oldest that must read the output
  InstalledRelease installed_release{};
  bool as_text = false;
  bool sparse = false;
  bool keep_vtable_names = false;
  bool compresses_names = true;
  NameFilter filter{};
  SupplementOptions supplement{};
  Thresholds thresholds{};
  TraceLimits traces{};
  memprof::EmitOptions heap{};
};

struct Finalised {
  Profile profile;
  memprof::Profile heap;
  std::set<std::string> heap_build_ids;
  u32 version = 0;  // 0 for text
};

// Chooses the indexed version, and drops whatever that version cannot hold or the options leave out.
Finalised finalise(Merged merged, memprof::Merged heap, const EmitOptions& options, Diagnostics& diagnostics);

Artefact write(Finalised finalised, const EmitOptions& options);

}  // namespace profuse::instr
