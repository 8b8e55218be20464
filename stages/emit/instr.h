// The emit stage for instrumentation profiles.
#pragma once

#include <optional>

#include "formats/common/writer.h"
#include "stages/merge/instr_sums.h"

namespace profuse::instr {

struct EmitOptions {
  std::optional<u32> llvm_release;  // the oldest that must read the output
  bool sparse = false;
  bool keep_vtable_names = false;
};

struct Settled {
  Profile profile;
  u32 version = 0;
};

// Chooses the indexed version, and cuts the merge down to what that version and the options let it hold.
Settled settle(Merged merged, const EmitOptions& options, Findings& findings);

}  // namespace profuse::instr
