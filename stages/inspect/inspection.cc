#include "stages/inspect/inspection.h"

#include <map>

#include "formats/common/grouping.h"

namespace profuse {

const Inspection& Inspection::find(const Part& wanted) const {
  static const Inspection none;
  if (part == wanted) return *this;
  const auto found = std::ranges::find(others, wanted, &Inspection::part);
  return found != others.end() ? *found : none;
}

void rank_functions(Inspection& inspection) {
  for (Inspection& other : inspection.others) rank_functions(other);
  inspection.records = inspection.functions.size();
  std::map<std::string, FunctionDigest> by_name;
  for (FunctionDigest& function : inspection.functions) {
    FunctionDigest& sum = by_name.try_emplace(function.name, FunctionDigest{function.name}).first->second;
    add_to(sum.total, function.total);
    sum.counts.insert(sum.counts.end(), function.counts.begin(), function.counts.end());
    if (function.version != 0) sum.versions.emplace_back(function.version, function.total);
    sum.detail += function.detail;
  }
  inspection.functions.clear();
  for (auto& [name, function] : by_name) {
    for (auto* counts : {&function.counts, &function.versions}) {
      sort_and_combine(
          *counts, [](const auto& count) { return count.first; },
          [](auto& sum, const auto& other) { add_to(sum.second, other.second); });
    }
    inspection.functions.push_back(std::move(function));
  }
  std::ranges::sort(inspection.functions, [](const FunctionDigest& a, const FunctionDigest& b) {
    return std::tie(b.total, a.name) < std::tie(a.total, b.name);
  });
}

}  // namespace profuse
