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
FunctionHistory::Key FunctionHistory::key_of(const FunctionId& function) {
  return {function.name, function.absence == Absence::not_built ? function.version : 0};
}

// Where files have no binary id, one build stands for several, and how they share its files is unknown.
void FunctionHistory::end_build(u64 files) {
  edited_.insert(build_stale_.begin(), build_stale_.end());
  for (const Key& key : std::exchange(build_current_, {})) {
    add_to(files_with_current_[key], std::max<u64>(files, 1));
    build_stale_.erase(key.first);
  }
  for (const u64 name : std::exchange(build_stale_, {})) add_to(files_with_stale_[name], files);
}

void FunctionHistory::end_day(u64 weight) {
  for (const auto& [key, files] : std::exchange(files_with_current_, {})) {
    const auto stale = files_with_stale_.find(key.first);
    const Scale share{files, u128{files} + (stale != files_with_stale_.end() ? stale->second : 0)};
    functions_.try_emplace(key, Presence{all_days_}).first->second.when_listed += share(weight);
  }
  files_with_stale_.clear();
  all_days_ += weight;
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
