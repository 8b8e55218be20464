#include "stages/common/diagnostics.h"

#include <algorithm>
#include <tuple>

namespace profuse {

bool Diagnostics::InInputOrder::operator()(const DiagnosticEntry& a, const DiagnosticEntry& b) const {
  return std::tie(a.input, a.message.place.number, a.message.cause) <
         std::tie(b.input, b.message.place.number, b.message.cause);
}

void Diagnostics::add(Severity severity, DiagnosticEntry entry, size_t max_examples) {
  constexpr size_t more_than_anyone_reads = 100'000;
  if (lists_every_ != nullptr && lists_every_(entry.message.diagnostic))
    max_examples = more_than_anyone_reads;
  if (!entry.message.lines.empty()) max_examples = 1;
  const std::scoped_lock lock(mutex_);
  Group& group = groups_[{severity, entry.message.diagnostic.id, entry.message.lines}];
  ++group.count;
  group.examples.insert(std::move(entry));
  if (group.examples.size() > max_examples) group.examples.erase(std::prev(group.examples.end()));
}

bool Diagnostics::has_errors() const {
  const std::scoped_lock lock(mutex_);
  return !groups_.empty() && std::get<Severity>(groups_.rbegin()->first) == Severity::error;
}

bool Diagnostics::has_fatal_errors() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      groups_, [](const auto& group) { return group.second.examples.begin()->message.is_fatal; });
}

std::vector<DiagnosticGroup> Diagnostics::groups() const {
  const std::scoped_lock lock(mutex_);
  std::vector<DiagnosticGroup> groups;
  groups.reserve(groups_.size());
  for (const auto& [key, group] : groups_)
    groups.push_back({std::get<Severity>(key), group.count, {group.examples.begin(), group.examples.end()}});
  std::ranges::sort(groups, {}, [](const DiagnosticGroup& group) {
    const DiagnosticEntry& first = group.examples.front();
    return std::tuple(group.severity, first.other_input == no_input, first.input,
                      first.message.diagnostic.id);
  });
  return groups;
}

}  // namespace profuse
