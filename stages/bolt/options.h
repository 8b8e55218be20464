// The options for BOLT's profiles. Only the merge-fdata command sets them.
#pragma once

#include "stages/bolt/emit.h"

namespace profuse::bolt {

inline constexpr std::string_view family_name = "BOLT";

struct Options {
  bool drops_cut_fdata_line = false;
  EmitOptions emit;
};

}  // namespace profuse::bolt
