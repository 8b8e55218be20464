#include "pipeline/cli/suggestion.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "formats/common/text.h"

namespace profuse::cli {
namespace {

// Counts the letters that must be added, removed, replaced or swapped with the next to turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

size_t distance_to(std::string_view name, std::string_view word) {
  if (word.size() > 2 && name != word && name.starts_with(word)) return 1;
  const size_t edits = edit_distance(word, name);
  return word.size() > 5 && name.find(word) != std::string_view::npos ? std::min<size_t>(edits, 2) : edits;
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view typed,
                                             std::span<const std::string_view> names) {
  const std::string word = in_lower_case(typed);
  std::optional<std::string_view> nearest;
  size_t least = word.size() / 3 + 1;
  for (const std::string_view name : names) {
    if (word.size() > 2 * name.size()) continue;
    if (const size_t distance = distance_to(name, word); distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

}  // namespace profuse::cli
