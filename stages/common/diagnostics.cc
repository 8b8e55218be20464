#include "stages/common/diagnostics.h"

#include <algorithm>
#include <tuple>

namespace profuse {
namespace {

auto order_of(const DiagnosticEntry& entry) {
  return std::tie(entry.input, entry.message.place.number, entry.message.cause);
}

}  // namespace

void Diagnostics::add(Severity severity, DiagnosticEntry entry, size_t max_examples) {
  const std::scoped_lock lock(mutex_);
  DiagnosticGroup& group = groups_[{severity, entry.message.diagnostic.id, entry.message.lines}];
  if (!entry.message.lines.empty()) max_examples = 1;
  group.severity = severity;
  ++group.count;
  const auto position = std::ranges::upper_bound(group.examples, order_of(entry), {}, order_of);
  group.examples.insert(position, std::move(entry));
  if (group.examples.size() > max_examples) group.examples.pop_back();
}

bool Diagnostics::has_errors() const {
  const std::scoped_lock lock(mutex_);
  return !groups_.empty() && groups_.rbegin()->second.severity == Severity::error;
}

bool Diagnostics::has_fatal_errors() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      groups_, [](const auto& group) { return group.second.examples.front().message.is_fatal; });
}

std::vector<DiagnosticGroup> Diagnostics::groups() const {
  const std::scoped_lock lock(mutex_);
  std::vector<DiagnosticGroup> groups;
  groups.reserve(groups_.size());
  for (const auto& [key, group] : groups_) groups.push_back(group);
  std::ranges::sort(groups, {}, [](const DiagnosticGroup& group) {
    const DiagnosticEntry& first = group.examples.front();
    return std::tuple(group.severity, first.other_input == no_input, first.input,
                      first.message.diagnostic.id);
  });
  return groups;
}

}  // namespace profuse
