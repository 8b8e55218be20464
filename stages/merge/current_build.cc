#include "stages/merge/current_build.h"

namespace profuse {

void CurrentBuild::add(const FunctionId& function) {
  if (function.part == no_function.part) return;
  parts_.insert(function.part);
  Known& known = names_[function.name];
  known = {known.has_version || function.version != 0, std::max(known.number, function.number)};
  versions_.insert({function.name, function.version});
}

bool CurrentBuild::may_have(const FunctionId& function) const {
  const auto known = names_.find(function.name);
  if (known == names_.end()) return function.absence == Absence::not_seen;
  return function.version == 0 || !known->second.has_version ||
         versions_.contains({function.name, function.version});
}

u32 CurrentBuild::number_of(u64 name) const {
  const auto known = names_.find(name);
  return known != names_.end() ? known->second.number : 0;
}

// One name may stand for several functions of a build, which only profiles that list them all can tell apart.
std::pair<u64, u64> FunctionHistory::key_of(const FunctionId& function) {
  return {function.name, function.absence == Absence::not_built ? function.version : 0};
}

void FunctionHistory::start_day(u64 weight) {
  today_ = weight;
  all_days_ += weight;
}

void FunctionHistory::add_current(const FunctionId& function) {
  Presence& presence = functions_.try_emplace(key_of(function), Presence{all_days_ - today_}).first->second;
  if (std::exchange(presence.up_to_last, all_days_) != all_days_) presence.when_listed += today_;
}

// A function that profiles list only when it runs may just have been idle. It is taken to have existed since
// it was first seen, unless another version of it shows that it changed.
Scale FunctionHistory::scale_of(const FunctionId& function) const {
  const auto found = functions_.find(key_of(function));
  if (found == functions_.end()) return {};
  const bool is_evidence = function.absence == Absence::not_built || edited_.contains(function.name);
  return {all_days_, is_evidence ? found->second.when_listed : all_days_ - found->second.before_first};
}

void Pruning::add(const Pruning& other) {
  kept_records += other.kept_records;
  stale_records += other.stale_records;
  add_to(kept_counts, other.kept_counts);
  add_to(stale_counts, other.stale_counts);
}

}  // namespace profuse
