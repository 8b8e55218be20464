#include "stages/bolt/merge/yaml.h"

#include <algorithm>

#include "formats/common/counts.h"
#include "formats/common/text.h"
#include "stages/bolt/normalise.h"
#include "stages/common/name_pool.h"

namespace profuse::bolt {
namespace {

Function weighted(Function function, u64 weight, InputIndex origin) {
  for_each_count(function, [&](u64& count) { count = saturating_multiply(count, weight); });
  function.origin = origin;
  for (Block& block : function.blocks) block.origin = origin;
  return function;
}

size_t blocks_and_edges(const Function& function) {
  size_t count = 0;
  for (const Block& block : function.blocks) count += 1 + block.calls.size() + block.successors.size();
  return count;
}

auto shape_of(const Function& function) {
  return std::tie(function.id, function.hash, function.block_count, function.name);
}

// Adds each value in `joined`. The output of an earlier merge may hold several values in one field.
void add_joined(std::set<std::string>& values, std::string_view joined, std::string_view separator) {
  for (const std::string_view value : split(joined, separator)) values.emplace(value);
}

}  // namespace

void YamlFunctionSum::add(Function other) {
  add_to(function.executions, other.executions);
  add_to(function.external_entries, other.external_entries);
  appended += blocks_and_edges(other);
  std::ranges::move(other.blocks, std::back_inserter(function.blocks));
  if (appended > combined / 2) combine();
  if (other.inline_tree > function.inline_tree) function.inline_tree = std::move(other.inline_tree);
  function.guid = std::max(function.guid, other.guid);
  function.probe_hash = std::max(function.probe_hash, other.probe_hash);
  function.origin = std::min(function.origin, other.origin);
}

void YamlFunctionSum::combine() {
  if (std::exchange(appended, 0) == 0) return;
  combine_blocks(function.blocks);
  combined = blocks_and_edges(function);
}

void YamlHeaders::add_flags(const YamlHeader& header) {
  agreed.has_branches |= header.has_branches;
  agreed.has_samples |= header.has_samples;
  agreed.has_memory_events |= header.has_memory_events;
  agreed.is_dfs_order &= header.is_dfs_order;
  agreed.uses_xxh3 |= header.uses_xxh3;
}

void YamlHeaders::add_table(const ProbeTable& table) {
  if (table.guids.empty()) return;
  if (some_probe_table.guids.empty()) some_probe_table = table;
  probe_tables_differ |= table != some_probe_table;
}

void YamlHeaders::add(const YamlHeader& header) {
  add_flags(header);
  binary_names.insert(header.binary_name);
  build_ids.insert(header.build_id);
  add_joined(origins, header.origin, "; ");
  add_joined(events, header.events, ",");
}

void YamlHeaders::add(const ProbeTable& table, InputIndex input) {
  add_table(table);
  for (size_t i = 0; i < table.guids.size(); ++i) {
    keep_first(probe_hashes, {table.guids[i], table.hashes[table.hash_indexes[i]]}, input);
  }
}

void YamlHeaders::add(const YamlHeaders& other) {
  add_flags(other.agreed);
  binary_names.insert(other.binary_names.begin(), other.binary_names.end());
  build_ids.insert(other.build_ids.begin(), other.build_ids.end());
  origins.insert(other.origins.begin(), other.origins.end());
  events.insert(other.events.begin(), other.events.end());
  for (const auto& [key, input] : other.probe_hashes) keep_first(probe_hashes, key, input);
  add_table(other.some_probe_table);
  probe_tables_differ |= other.probe_tables_differ;
}

void YamlSums::add(const std::shared_ptr<const YamlChunk>& chunk, Seen more) {
  const auto [found, is_new] = seen_.try_emplace(chunk);
  if (is_new) memory_ += chunk->memory();
  add_to(found->second.weight, more.weight);
  found->second.origin = std::min(found->second.origin, more.origin);
}

void YamlSums::add(const YamlFile& file, u64 weight, InputIndex input) {
  for (const std::shared_ptr<const YamlChunk>& chunk : file.chunks) add(chunk, {weight, input});
}

void YamlSums::add(YamlSums other) {
  if (other.seen_.size() > seen_.size()) std::swap(*this, other);
  for (const auto& [chunk, seen] : other.seen_) add(chunk, seen);
}

void YamlSums::flush(YamlShards& shards) {
  std::vector<std::tuple<const Function*, Seen, u64>> functions;
  for (const auto& [chunk, seen] : seen_) {
    for (const Function& function : chunk->functions)
      functions.emplace_back(&function, seen, absl::HashOf(shape_of(function)));
  }
  shards.add_batch(
      functions.size(), [&](size_t i) { return std::get<2>(functions[i]); },
      [&](auto& shard, size_t i) {
        const auto [read, seen, hash] = functions[i];
        Function function = weighted(*read, seen.weight, seen.origin);
        const auto [sum, is_new] = shard.find_or_add(
            hash, [&](const YamlFunctionSum& held) { return shape_of(held.function) == shape_of(function); });
        if (is_new) {
          shard[sum].function = std::move(function);
        } else {
          shard[sum].add(std::move(function));
        }
      });
  *this = {};
}

MergedYaml shard_merge(std::span<YamlHeaders* const> all, YamlShards& shards) {
  MergedYaml merged;
  for (const YamlHeaders* headers : all) merged.headers.add(*headers);
  merged.functions = shards.take_all([](auto shard) {
    std::vector<Function> functions;
    std::vector<YamlFunctionSum> sums = shard.take();
    functions.reserve(sums.size());
    for (YamlFunctionSum& sum : sums) {
      sum.combine();
      functions.push_back(std::move(sum.function));
    }
    return functions;
  });
  return merged;
}

}  // namespace profuse::bolt
