#include "stages/sample/emit/nesting.h"

#include <map>

#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"

namespace profuse::sample {
namespace {

// Estimates how often a body was entered, as LLVM does: the samples at its first location, and at least 1 if
// the body has any samples.
u64 estimate_entries(const Body& body) {
  const auto position = std::ranges::find(body.counts, Kind::position, &Count::kind);
  u64 entries = 0;
  if (position != body.counts.end() &&
      (body.callees.empty() || position->location < body.callees.front().call_site)) {
    entries = position->sum.saturating();
  } else {
    for (const Body& callee : body.callees) {
      if (callee.call_site == body.callees.front().call_site) add_to(entries, estimate_entries(callee));
    }
  }
  return entries == 0 && body.total.saturating() > 0 ? 1 : entries;
}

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

// Makes `callee` an inlined body of `caller`. The callee's samples replace the caller's samples of that call.
void inline_into(Function& caller, Location call_site, Body callee) {
  caller.total.add(callee.total);
  const auto find = [&](Kind kind, const Symbol* symbol) {
    return std::ranges::find(caller.counts, std::tuple(call_site, kind, symbol), &Count::key);
  };
  if (const auto position = find(Kind::position, nullptr); position != caller.counts.end()) {
    if (const auto target = find(Kind::target, callee.symbol); target != caller.counts.end()) {
      const u64 calls = std::min(target->sum.saturating(), position->sum.saturating());
      subtract(position->sum, calls);
      subtract(caller.total, calls);
      caller.counts.erase(target);
    }
    if (position->sum == Sum{}) {
      std::erase_if(caller.counts, [&](const Count& count) {
        return count.location == call_site && count.kind != Kind::vtable;
      });
    }
  }
  caller.ordered_counts = 0;
  callee.call_site = call_site;
  caller.callees.push_back(std::move(callee));
}

// Turns each context into an inlined callee of its caller. The longest contexts go first, so that a callee is
// complete before it moves. A context whose caller has no profile stays a function.
void nest_contexts(Profile& profile) {
  std::vector<Function>& functions = profile.functions;
  std::ranges::sort(functions, [](const Function& a, const Function& b) {
    return a.callers.size() != b.callers.size() ? a.callers.size() > b.callers.size()
                                                : is_before_by_context(a, b);
  });
  std::map<std::pair<std::vector<Caller>, const Symbol*>, Function*> by_context;
  for (Function& function : functions) by_context[{function.callers, function.symbol}] = &function;
  for (Function& function : functions) {
    if (function.callers.empty()) continue;
    std::vector<Caller> callers = std::exchange(function.callers, {});
    const Caller last = callers.back();
    callers.pop_back();
    const auto caller = by_context.find({callers, last.symbol});
    if (caller != by_context.end())
      inline_into(*caller->second, last.call_site, std::exchange(static_cast<Body&>(function), {}));
  }
  std::erase_if(functions, [](const Function& function) { return function.symbol == nullptr; });
}

}  // namespace

bool renest(Profile& profile, Nesting nesting) {
  const bool has_contexts = (profile.traits & trait::contexts) != 0;
  if (nesting == Nesting::as_given || (nesting == Nesting::nested && !has_contexts)) return false;
  if (!has_contexts) {
    flatten_callees(profile);
    return true;
  }
  if (nesting == Nesting::nested) nest_contexts(profile);
  for (Function& function : profile.functions) {
    function.callers.clear();
    if (nesting == Nesting::flat) function.attributes = 0;
  }
  profile.traits &= ~trait::contexts;
  combine_functions(profile);
  return true;
}

}  // namespace profuse::sample
