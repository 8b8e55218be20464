// The argument of lcov's --substitute: Perl's s#PATTERN#REPLACEMENT#FLAGS, for paths.
#pragma once

#include <functional>
#include <string>

namespace profuse::cli {

// Throws an Error with the id unsupported-option for anything whose meaning in Perl it might not keep.
std::function<std::string(const std::string&)> parse_substitution(std::string_view text);

}  // namespace profuse::cli
