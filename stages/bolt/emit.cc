#include "stages/bolt/emit.h"

#include <algorithm>

namespace profuse::bolt {

std::string choose_one(const std::set<std::string>& values, std::string_view field,
                       Diagnostics& diagnostics) {
  const auto says_anything = [](const std::string& value) { return !value.empty() && value != "<unknown>"; };
  const auto chosen = std::ranges::find_if(values, says_anything);
  if (chosen == values.end()) return values.empty() ? "" : *values.rbegin();
  if (values.size() > 1) {
    const std::string& other = chosen == values.begin() ? *std::next(chosen) : *values.begin();
    diagnostics.warn(Message(diag::bolt_headers_differ,
                             "the inputs have different {}, such as '{}' and '{}'; the first is written",
                             field, *chosen, other));
  }
  return *chosen;
}

void cap(u64& count, std::string_view function, Diagnostics& diagnostics) {
  if (count <= largest_count) return;
  count = largest_count;
  diagnostics.warn_once(Message(
      diag::counter_overflow,
      "{}: counter overflow: the count saturates at 2^63-1, the largest that llvm-bolt reads", function));
}

}  // namespace profuse::bolt
