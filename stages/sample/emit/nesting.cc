#include "stages/sample/emit/nesting.h"

#include <iterator>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"
#include "stages/sample/summary.h"

namespace profuse::sample {
namespace {

void subtract(Sum& sum, u64 amount) { sum = {sum.saturating() - std::min(sum.saturating(), amount)}; }

void move_callees_out(Function function, std::vector<Function>& flat) {
  std::vector<Body> callees = std::exchange(function.callees, {});
  std::ranges::sort(callees, {},
                    [](const Body& callee) { return std::tie(callee.call_site, *callee.symbol); });
  for (Body& callee : callees) {
    const u64 entries = estimate_entries(callee);
    function.counts.push_back({.location = callee.call_site, .sum = {entries}});
    function.counts.push_back(
        {.location = callee.call_site, .symbol = callee.symbol, .sum = {entries}, .kind = Kind::target});
    subtract(function.total, callee.total.saturating());
    function.total.add(entries);
    callee.call_site = 0;
    move_callees_out(Function{std::move(callee)}, flat);
  }
  function.ordered_callees = 0;
  flat.push_back(std::move(function));
}

void flatten_callees(Profile& profile) {
  for (Function& function : std::exchange(profile.functions, {}))
    move_callees_out(std::move(function), profile.functions);
  combine_functions(profile);
  for (Function& function : profile.functions) function.head = {estimate_entries(function)};
}

// Makes `callees` inlined bodies of `caller`. Each callee's samples replace the caller's
// samples of that call.
void inline_into(Function& caller, std::vector<Body> callees) {
  if (callees.empty()) return;
  std::ranges::sort(caller.counts, {}, &Count::key);
  std::vector<bool> is_replaced(caller.counts.size());
  const auto find = [&](Location call_site, Kind kind, const Symbol* symbol) -> std::optional<size_t> {
    const std::tuple key(call_site, kind, symbol);
    const auto found = std::ranges::lower_bound(caller.counts, key, {}, &Count::key);
    const auto index = static_cast<size_t>(found - caller.counts.begin());
    return found != caller.counts.end() && found->key() == key && !is_replaced[index] ? std::optional(index)
                                                                                      : std::nullopt;
  };
  for (Body& callee : callees) {
    caller.total.add(callee.total);
    if (const std::optional<size_t> position = find(callee.call_site, Kind::position, nullptr)) {
      Sum& at_site = caller.counts[*position].sum;
      if (const std::optional<size_t> target = find(callee.call_site, Kind::target, callee.symbol)) {
        const u64 calls = std::min(caller.counts[*target].sum.saturating(), at_site.saturating());
        subtract(at_site, calls);
        subtract(caller.total, calls);
        is_replaced[*target] = true;
      }
      for (size_t i = *position;
           at_site == Sum{} && i < caller.counts.size() && caller.counts[i].location == callee.call_site; ++i)
        is_replaced[i] = caller.counts[i].kind != Kind::vtable;
    }
    caller.callees.push_back(std::move(callee));
  }
  std::erase_if(caller.counts,
                [&](const Count& count) { return is_replaced[&count - caller.counts.data()]; });
  caller.ordered_counts = 0;
}

// Turns each context into an inlined callee of its caller. The longest contexts go first, so that a callee is
// complete before it moves. A context whose caller has no profile stays a function.
void nest_contexts(Profile& profile, bool keeps_base_profiles) {
  std::vector<Function>& functions = profile.functions;
  std::ranges::sort(functions, [](const Function& a, const Function& b) {
    return a.callers.size() != b.callers.size() ? a.callers.size() > b.callers.size()
                                                : is_before_by_context(a, b);
  });
  absl::flat_hash_map<std::pair<std::vector<Caller>, const Symbol*>, size_t> by_context(functions.size());
  for (size_t i = 0; i < functions.size(); ++i) by_context[{functions[i].callers, functions[i].symbol}] = i;
  std::vector<std::vector<Body>> callees(functions.size());
  std::vector<Function> base_profiles;
  // A base profile has the attributes that all the contexts of its function agree on.
  absl::flat_hash_map<const Symbol*, u32> common_attributes;
  for (const Function& function : keeps_base_profiles ? std::span(functions) : std::span<Function>())
    common_attributes.try_emplace(function.symbol, function.attributes).first->second &= function.attributes;
  for (size_t i = 0; i < functions.size(); ++i) {
    Function& function = functions[i];
    inline_into(function, std::move(callees[i]));
    if (function.callers.empty()) continue;
    std::vector<Caller> callers = std::exchange(function.callers, {});
    const Caller last = callers.back();
    callers.pop_back();
    const auto caller = by_context.find({std::move(callers), last.symbol});
    if (caller == by_context.end()) continue;
    if (keeps_base_profiles) {
      base_profiles.emplace_back(function).attributes = common_attributes[function.symbol];
      function.attributes |= attribute::duplicated;
    }
    function.call_site = last.call_site;
    callees[caller->second].push_back(std::exchange(static_cast<Body&>(function), {}));
  }
  std::erase_if(functions, [](const Function& function) { return function.symbol == nullptr; });
  std::ranges::move(base_profiles, std::back_inserter(functions));
}

}  // namespace

bool renest(Profile& profile, Nesting nesting, bool keeps_base_profiles) {
  const bool has_contexts = (profile.traits & trait::contexts) != 0;
  if (nesting == Nesting::as_given || (nesting == Nesting::nested && !has_contexts)) return false;
  if (!has_contexts) {
    flatten_callees(profile);
    return true;
  }
  if (nesting == Nesting::nested) nest_contexts(profile, keeps_base_profiles);
  for (Function& function : profile.functions) {
    function.callers.clear();
    if (nesting == Nesting::flat) function.attributes = 0;
  }
  profile.traits &= ~trait::contexts;
  combine_functions(profile);
  return true;
}

}  // namespace profuse::sample
