#include "stages/sample/merge.h"

#include <algorithm>
#include <iterator>

#include <absl/container/inlined_vector.h>

#include "formats/common/prefetch.h"
#include "stages/sample/merge/tree.h"

namespace profuse::sample {
namespace {

// Returns the index of the item with this key among the first `ordered` items, or `ordered` if there is none.
// The items from `hint` on are tried first.
template <class Item, class Key>
size_t find_near(const std::vector<Item>& items, size_t ordered, size_t hint, const Key& key) {
  constexpr size_t reach = 8;
  for (size_t i = hint; i < std::min(hint + reach, ordered); ++i) {
    if (items[i].key() == key) return i;
  }
  const std::span<const Item> range(items.data(), ordered);
  const auto found = std::ranges::lower_bound(range, key, {}, &Item::key);
  return found != range.end() && found->key() == key ? static_cast<size_t>(found - range.begin()) : ordered;
}

// Adds one file's records.
struct Adder {
  // Returns the index of the record after the body.
  size_t add_body(Body& sum, size_t body) {
    const BodyHeader& header = file->headers[file->records[body].index];
    const size_t end = header.end;
    sum.attributes |= header.attributes;
    sum.total.add(file->records[body].count, weight);
    constexpr size_t bytes_ahead = 4096;
    if (is_in_file_order) prefetch(&file->records[body], (end - body) * sizeof(Record), bytes_ahead);
    size_t count_hint = 0;
    size_t callee_hint = 0;
    for (size_t i = body + 1; i < end;) {
      const Record& record = file->records[i];
      if (record.kind == Kind::body) {
        i = add_body(callee_for(sum, record, callee_hint), i);
      } else {
        count_for(sum, record, count_hint).sum.add(record.count, weight);
        ++i;
      }
    }
    if (sum.counts.size() > sum.ordered_counts || sum.callees.size() > sum.ordered_callees) tidy(sum);
    return end;
  }

  Count& count_for(Body& sum, const Record& record, size_t& hint) {
    const Symbol* symbol = symbols[record.index];
    const size_t found =
        find_near(sum.counts, sum.ordered_counts, hint, std::tuple(record.location, record.kind, symbol));
    if (found == sum.ordered_counts)
      return append(sum.counts, {.location = record.location, .symbol = symbol, .kind = record.kind});
    // Only a position advances the hint, because its targets follow it in any order.
    if (record.kind == Kind::position) hint = found + 1;
    return sum.counts[found];
  }

  Body& callee_for(Body& sum, const Record& record, size_t& hint) {
    const BodyHeader& header = file->headers[record.index];
    const Symbol* symbol = symbols[header.symbol];
    const size_t found = find_near(sum.callees, sum.ordered_callees, hint,
                                   std::tuple(record.location, symbol, header.checksum));
    if (found == sum.ordered_callees)
      return append(sum.callees,
                    {.call_site = record.location, .symbol = symbol, .checksum = header.checksum});
    hint = found + 1;
    return sum.callees[found];
  }

  template <class Item>
  Item& append(std::vector<Item>& items, Item item) {
    const size_t capacity = items.capacity();
    items.push_back(std::move(item));
    allocated += (items.capacity() - capacity) * sizeof(Item);
    return items.back();
  }

  const Records* file;
  std::span<const Symbol* const> symbols;
  u64 weight;
  bool is_in_file_order;
  size_t allocated = 0;
};

const BodyHeader& header_at(const Records& records, u32 body) {
  return records.headers[records.records[body].index];
}

std::vector<u32> function_starts(const Records& records) {
  std::vector<u32> starts;
  for (u32 i = 0; i < records.records.size(); i = header_at(records, i).end) starts.push_back(i);
  return starts;
}

// What sets a function apart from others, as a Function or as a file has it. `pooled` turns its symbols into
// the pool's.
template <class AnySymbol, class AnyCaller, class Pooled>
struct Identity {
  [[nodiscard]] u64 hash() const {
    u64 hash = absl::HashOf(pooled(symbol), checksum);
    for (const auto& [caller, call_site] : callers) hash = absl::HashOf(hash, pooled(caller), call_site);
    return hash;
  }
  [[nodiscard]] Caller frame(const AnyCaller& caller) const {
    const auto& [name, call_site] = caller;
    return {pooled(name), call_site};
  }
  [[nodiscard]] bool matches(const Function& function) const {
    return function.symbol == pooled(symbol) && function.checksum == checksum &&
           std::ranges::equal(function.callers, callers, {}, {},
                              [&](const AnyCaller& each) { return frame(each); });
  }
  void give_to(Function& function) const {
    function.symbol = pooled(symbol);
    function.checksum = checksum;
    function.callers.reserve(callers.size());
    for (const AnyCaller& caller : callers) function.callers.push_back(frame(caller));
  }

  AnySymbol symbol;
  u64 checksum;
  std::span<const AnyCaller> callers;
  Pooled pooled;
};

auto identity_of(const Function& function) {
  return Identity<const Symbol*, Caller, std::identity>{
      function.symbol, function.checksum, function.callers, {}};
}

auto identity_at(const Records& records, u32 body, std::span<const Symbol* const> symbols) {
  const BodyHeader& header = header_at(records, body);
  const auto pooled = [symbols](u32 symbol) { return symbols[symbol]; };
  return Identity<u32, std::pair<u32, Location>, decltype(pooled)>{
      header.symbol, header.checksum, std::span(records.callers).subspan(header.first_caller, header.callers),
      pooled};
}

constexpr size_t max_bodies = 64;
using Bodies = absl::InlinedVector<const Body*, max_bodies>;

// Prefetches the trees breadth first from the roots in `bodies`, but no more than the CPU cache will keep.
void prefetch_trees(Bodies& bodies) {
  for (size_t i = 0; i < bodies.size(); ++i) {
    const Body& body = *bodies[i];
    prefetch(body.counts.data(), body.counts.size() * sizeof(Count));
    prefetch(body.callees.data(), body.callees.size() * sizeof(Body));
    for (size_t k = 0; k < body.callees.size() && bodies.size() < max_bodies; ++k)
      bodies.push_back(&body.callees[k]);
  }
}

}  // namespace

// Files list their functions in any order, so a function's tree is seldom in the CPU cache. Functions are
// therefore looked up and prefetched in batches.
void FunctionSums::add(const Records& records, std::span<const u32> starts,
                       std::span<const Symbol* const> symbols, u64 weight) {
  constexpr size_t functions_in_a_batch = 8;
  Adder adder{&records, symbols, weight, starts.size() > 1 && header_at(records, starts[0]).end == starts[1]};
  std::array<u32, functions_in_a_batch> numbers{};
  std::array<u64, functions_in_a_batch> hashes{};
  Bodies bodies;
  for (size_t first = 0; first < starts.size(); first += functions_in_a_batch) {
    const std::span<const u32> batch =
        starts.subspan(first, std::min(functions_in_a_batch, starts.size() - first));
    for (size_t i = 0; i < batch.size(); ++i) {
      const size_t size = (header_at(records, batch[i]).end - batch[i]) * sizeof(Record);
      if (!adder.is_in_file_order) prefetch(&records.records[batch[i]], size);
      functions_.prefetch(hashes[i] = identity_at(records, batch[i], symbols).hash());
    }
    for (size_t i = 0; i < batch.size(); ++i) {
      const auto identity = identity_at(records, batch[i], symbols);
      const auto [number, is_new] =
          functions_.find_or_add(hashes[i], [&](const Function& sum) { return identity.matches(sum); });
      numbers[i] = number;
      if (!is_new) continue;
      identity.give_to(functions_[number]);
      memory_ += 2 * sizeof(Function) + identity.callers.size() * sizeof(Caller);
    }
    bodies.clear();
    for (size_t i = 0; i < batch.size(); ++i) bodies.push_back(&functions_[numbers[i]]);
    prefetch_trees(bodies);
    for (size_t i = 0; i < batch.size(); ++i) {
      const BodyHeader& header = header_at(records, batch[i]);
      Function& sum = functions_[numbers[i]];
      sum.head.add(header.head, weight);
      sum.is_flat |= header.is_flat;
      sum.timestamp = earliest(sum.timestamp, header.timestamp);
      adder.add_body(sum, batch[i]);
    }
  }
  memory_ += adder.allocated;
}

void FunctionSums::add(const Records& records, std::span<const Symbol* const> symbols, u64 weight) {
  add(records, function_starts(records), symbols, weight);
}

void FunctionSums::add(Function function, u64 weight) {
  multiply(function, weight);
  function.head.multiply(weight);
  for_each_body(function,
                [&](const Body& body) { memory_ += sizeof(Function) + body.counts.size() * sizeof(Count); });
  const auto identity = identity_of(function);
  const auto [number, is_new] =
      functions_.find_or_add(identity.hash(), [&](const Function& sum) { return identity.matches(sum); });
  if (is_new) {
    functions_[number] = std::move(function);
  } else {
    absorb(functions_[number], std::move(function));
  }
}

std::vector<Function> FunctionSums::take() {
  memory_ = 0;
  return functions_.take();
}

void Sums::add(const Records& records, std::span<const Symbol* const> symbols, u64 weight) {
  const u64 most_growth = records.records.size() * sizeof(Count) + records.headers.size() * sizeof(Function);
  if (!has_outgrown_cache_ && shared_->local_memory + most_growth > shared_->local_budget) flush();
  if (!has_outgrown_cache_) {
    const size_t before = memory();
    functions_.add(records, symbols, weight);
    shared_->local_memory += memory() - before;
    return;
  }
  const std::vector<u32> starts = function_starts(records);
  const auto hash_of = [&](size_t i) { return identity_at(records, starts[i], symbols).hash(); };
  constexpr size_t functions_in_a_task = 8192;
  shared_->shards.add_groups(
      starts.size(), hash_of,
      [&](FunctionSums& shard, std::span<const u32> members) {
        absl::InlinedVector<u32, 64> own;
        for (const u32 i : members) own.push_back(starts[i]);
        shard.add(records, own, symbols, weight);
      },
      functions_in_a_task);
}

void Sums::add_to_shards(std::vector<Function> functions, u64 weight) {
  shared_->shards.add_batch(
      functions.size(), [&](size_t i) { return identity_of(functions[i]).hash(); },
      [&](FunctionSums& shard, size_t i) { shard.add(std::move(functions[i]), weight); });
}

void Sums::flush() {
  has_outgrown_cache_ = true;
  shared_->local_memory -= memory();
  add_to_shards(functions_.take(), 1);
}

void Sums::add_extras(const Records& records, u64 weight, InputIndex input) {
  Extras more;
  more.encodings[records.encoding] = input;
  more.traits =
      records.traits | (std::ranges::any_of(records.symbols, &Symbol::is_hashed) ? trait::hashed_names : 0);
  more.has_plain_discriminators =
      records.encoding == Encoding::extbinary && (records.traits & trait::flow_sensitive) == 0;
  if (records.working_set && *records.working_set != WorkingSet{}) {
    more.working_sets = 1;
    std::ranges::transform(*records.working_set, more.buckets.begin(), [](const WorkingSetBucket& bucket) {
      return Extras::Bucket{bucket.counters, bucket.least};
    });
  }
  extras.add(more, weight);
  for (const std::string_view list : records.symbol_lists) {
    if (list == last_symbol_list_) continue;
    last_symbol_list_ = list;
    for (std::string_view rest = list; !rest.empty();) {
      const std::string_view name = rest.substr(0, rest.find('\0'));
      rest.remove_prefix(std::min(name.size() + 1, rest.size()));
      if (!name.empty() && !extras.symbol_list.contains(name)) extras.symbol_list.emplace(name);
    }
  }
}

void Sums::add(Merged trees, u64 weight, InputIndex input) {
  for (auto& [encoding, first] : trees.extras.encodings) first = input;
  extras.add(trees.extras, weight);
  add_to_shards(std::move(trees.functions), weight);
}

void Extras::add(const Extras& other, u64 weight) {
  for (const auto& [encoding, input] : other.encodings) keep_first(encodings, encoding, input);
  traits |= other.traits;
  has_plain_discriminators |= other.has_plain_discriminators;
  symbol_list.insert(other.symbol_list.begin(), other.symbol_list.end());
  add_to(scaled_locations, other.scaled_locations);
  add_to(working_sets, other.working_sets);
  for (size_t i = 0; i < buckets.size(); ++i) {
    add_to(buckets[i].counters, other.buckets[i].counters);
    add_to(buckets[i].least, other.buckets[i].least, weight);
  }
}

WorkingSet Extras::working_set() const {
  WorkingSet set{};
  std::ranges::transform(buckets, set.begin(), [&](const Bucket& bucket) {
    return WorkingSetBucket{static_cast<u32>(bucket.counters / std::max<u64>(working_sets, 1)), bucket.least};
  });
  return set;
}

Merged shard_merge(std::span<Sums* const> all, SharedSums& shared) {
  Merged merged;
  for (const Sums* sums : all) merged.extras.add(sums->extras);
  merged.functions = shared.shards.take_all([](FunctionSums shard) {
    std::vector<Function> functions = shard.take();
    for (Function& function : functions) combine(function);
    return functions;
  });
  return merged;
}

}  // namespace profuse::sample
