// The options for LLVM instrumentation and heap profiles.
#pragma once

#include "formats/instr/correlation.h"
#include "stages/common/remapping.h"
#include "stages/family.h"
#include "stages/instr/emit.h"

namespace profuse::instr {

inline constexpr std::string_view family_name = "LLVM instrumentation";

struct ShowOptions {
  bool of_heap = false;
  bool of_context_sensitive = false;  // the records of -fcs-profile-generate, and not the others
  bool prefers_counters = false;      // of an indexed profile, even if it has only heap data
  Contents contents = Contents::digests;
};

struct Options {
  CorrelationKind correlation = CorrelationKind::any;
  bool skips_bad_functions = false;
  Remapping remapping;
  EmitOptions emit;
  ShowOptions show;
};

void declare_options(OptionTable& table, FamilySettings& settings, Command command);

u32 parse_llvm_release(const std::string& text);

}  // namespace profuse::instr
