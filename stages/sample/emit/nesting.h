// Converting between the ways in which a sample profile records who called a function.
#pragma once

#include "formats/sample/profile.h"

namespace profuse::sample {

enum class Nesting : u8 {
  as_given,
  flat,    // inlined callees become functions and call targets; a function's contexts become one
  nested,  // contexts become inlined callees
};

// Converts the profile to `nesting`, and returns whether there was anything to do. The profile must be
// combined (see combine_functions), and stays so. With `keeps_base_profiles`, a context that becomes an
// inlined callee is also added to the function of its name.
bool renest(Profile& profile, Nesting nesting, bool keeps_base_profiles);

}  // namespace profuse::sample
