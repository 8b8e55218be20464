#include "stages/sample/merge.h"

#include <algorithm>
#include <iterator>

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
    prefetch(&file->records[body], (end - body) * sizeof(Record), bytes_ahead);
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
  size_t allocated = 0;
};

// Prefetches the trees breadth first from the roots in `bodies`, but no more than the CPU cache will keep.
void prefetch_trees(std::vector<const Body*>& bodies) {
  constexpr size_t max_bodies = 64;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const Body& body = *bodies[i];
    prefetch(body.counts.data(), body.counts.size() * sizeof(Count));
    prefetch(body.callees.data(), body.callees.size() * sizeof(Body));
    for (size_t k = 0; k < body.callees.size() && bodies.size() < max_bodies; ++k)
      bodies.push_back(&body.callees[k]);
  }
}

FunctionKey key_of(const Function& function) {
  return {function.symbol, function.checksum, function.callers};
}

void add_to_map(FunctionMap& map, Function&& function) {
  const auto [sum, is_new] = map.try_emplace(key_of(function));
  if (is_new) {
    sum->second = std::move(function);
  } else {
    absorb(sum->second, std::move(function));
  }
}

std::vector<Function> take_all(FunctionMap& map) {
  std::vector<Function> functions;
  functions.reserve(map.size());
  for (auto& [key, function] : std::exchange(map, {})) functions.push_back(std::move(function));
  return functions;
}

}  // namespace

Function& FunctionSums::function_for(const Records& records, const BodyHeader& header,
                                     std::span<const Symbol* const> symbols) {
  std::vector<Caller> callers;
  for (const auto& [symbol, call_site] :
       std::span(records.callers).subspan(header.first_caller, header.callers)) {
    callers.push_back({symbols[symbol], call_site});
  }
  const auto [found, is_new] =
      functions_.try_emplace({symbols[header.symbol], header.checksum, std::move(callers)});
  Function& sum = found->second;
  if (is_new) {
    std::tie(sum.symbol, sum.checksum, sum.callers) = found->first;
    memory_ += 2 * (sizeof(*found) + sum.callers.size() * sizeof(Caller));
  }
  return sum;
}

// Files list their functions in any order, so a function's tree is seldom in the CPU cache. Functions are
// therefore looked up and prefetched in batches.
void FunctionSums::add(const Records& records, std::span<const Symbol* const> symbols, u64 weight) {
  constexpr size_t functions_in_a_batch = 8;
  Adder adder{&records, symbols, weight};
  std::vector<std::pair<const BodyHeader*, Function*>> batch;
  std::vector<const Body*> bodies;
  for (size_t i = 0; i < records.records.size();) {
    batch.clear();
    for (size_t next = i; next < records.records.size() && batch.size() < functions_in_a_batch;) {
      const BodyHeader& header = records.headers[records.records[next].index];
      batch.emplace_back(&header, nullptr);
      next = header.end;
    }
    bodies.clear();
    for (auto& [header, sum] : batch) {
      bodies.push_back(sum = &function_for(records, *header, symbols));
      prefetch(sum, sizeof(Function));
    }
    prefetch_trees(bodies);
    for (const auto& [header, sum] : batch) {
      sum->head.add(header->head, weight);
      sum->is_flat |= header->is_flat;
      sum->timestamp = earliest(sum->timestamp, header->timestamp);
      i = adder.add_body(*sum, i);
    }
  }
  memory_ += adder.allocated;
}

void FunctionSums::add(Function function, u64 weight) {
  multiply(function, weight);
  function.head.multiply(weight);
  for_each_body(function,
                [&](const Body& body) { memory_ += sizeof(Function) + body.counts.size() * sizeof(Count); });
  add_to_map(functions_, std::move(function));
}

std::vector<Function> FunctionSums::take() {
  memory_ = 0;
  return take_all(functions_);
}

void FunctionSums::flush(FunctionShards& shards) {
  std::vector<Function> functions = take();
  shards.add_batch(
      functions.size(), [&](size_t i) { return absl::HashOf(key_of(functions[i])); },
      [&](FunctionMap& shard, size_t i) { add_to_map(shard, std::move(functions[i])); });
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
  for (Function& function : trees.functions) functions.add(std::move(function), weight);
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

Merged shard_merge(std::span<Sums* const> all, FunctionShards& shards) {
  Merged merged;
  for (const Sums* sums : all) merged.extras.add(sums->extras);
  merged.functions = shards.take_all([](FunctionMap shard) {
    for (auto& [key, function] : shard) combine(function);
    return take_all(shard);
  });
  return merged;
}

}  // namespace profuse::sample
