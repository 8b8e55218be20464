// A diagnostic's hint, as it applies to the running command.
#pragma once

#include <set>
#include <string>

#include "formats/common/diagnostic.h"

namespace profuse::cli {

// Sets the long and short names of the running command's options. Until this is called, hints are shown
// whole.
// A clause that is left out gives way to `instead`, or to a pointer to `profuse merge`.
void limit_hints_to(std::set<std::string> options, std::string_view instead = {});

// Returns the hint without the clauses that name an option that the command does not have.
std::string hint_of(const Diagnostic& diagnostic);

}  // namespace profuse::cli
