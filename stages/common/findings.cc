#include "stages/common/findings.h"

#include <algorithm>
#include <tuple>

namespace profuse {
namespace {

auto order_of(const Finding& finding) {
  return std::tie(finding.input, finding.message.place.number, finding.message.cause);
}

}  // namespace

void Findings::add(Severity severity, Finding finding, size_t most_examples) {
  const std::scoped_lock lock(mutex_);
  FindingGroup& group = groups_[{severity, finding.message.diagnostic.id, finding.message.lines}];
  if (!finding.message.lines.empty()) most_examples = 1;
  group.severity = severity;
  ++group.count;
  const auto position = std::ranges::upper_bound(group.examples, order_of(finding), {}, order_of);
  group.examples.insert(position, std::move(finding));
  if (group.examples.size() > most_examples) group.examples.pop_back();
}

bool Findings::has_errors() const {
  const std::scoped_lock lock(mutex_);
  return !groups_.empty() && groups_.rbegin()->second.severity == Severity::error;
}

bool Findings::has_fatal_errors() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      groups_, [](const auto& group) { return group.second.examples.front().message.is_fatal; });
}

std::vector<FindingGroup> Findings::groups() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FindingGroup> groups;
  groups.reserve(groups_.size());
  for (const auto& [key, group] : groups_) groups.push_back(group);
  std::ranges::sort(groups, {}, [](const FindingGroup& group) {
    const Finding& first = group.examples.front();
    return std::tuple(group.severity, first.other_input == no_input, first.input,
                      first.message.diagnostic.id);
  });
  return groups;
}

}  // namespace profuse
