// The options for sample profiles.
#pragma once

#include "stages/family.h"
#include "stages/sample/emit.h"
#include "stages/sample/normalise/symbols.h"

namespace profuse::sample {

inline constexpr std::string_view family_name = "AutoFDO sampling";

struct Options {
  Remapping remapping;
  PathPrefixes path_prefixes;
  bool marks_flow_sensitive = false;
  bool scales_discriminators = false;
  EmitOptions emit;
  Contents contents = Contents::digests;  // of an inspection
};

void declare_options(OptionTable& table, FamilySettings& settings, Command command);

// 1, 2, 3, or 407* in any of its spellings.
Encoding parse_gcov_version(const std::string& text);

}  // namespace profuse::sample
