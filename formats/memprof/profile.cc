#include "formats/memprof/profile.h"

#include <algorithm>

#include "formats/common/counts.h"

namespace profuse::memprof {

void Sites::add(const Sites& other, u64 weight) {
  for (const auto& [function, block] : other.allocations) allocations[function].add(block, weight);
  for (const auto& [function, callees] : other.calls) calls[function].insert(callees.begin(), callees.end());
}

void DataAccess::add(const DataAccess& other, u64 weight) {
  for (const auto& [key, samples] : other.sampled) {
    Samples& sum = sampled[key];
    add_to(sum.count, samples.count, weight);
    sum.locations.insert(samples.locations.begin(), samples.locations.end());
  }
  cold_symbols.insert(other.cold_symbols.begin(), other.cold_symbols.end());
  cold_literals.insert(other.cold_literals.begin(), other.cold_literals.end());
}

std::map<Guid, Record> records_of(const Profile& profile) {
  std::map<Guid, Record> records;
  for (size_t i = 0; i < profile.stacks.size(); ++i) {
    const Sites& sites = profile.stacks[i].second;
    for (const auto& [function, block] : sites.allocations)
      records[function].allocations.emplace_back(i, &block);
    for (const auto& [function, callees] : sites.calls) records[function].calls.emplace_back(i, &callees);
  }
  return records;
}

Summary summarise(std::span<const std::pair<Stack, Sites>> stacks) {
  Summary summary;
  for (const auto& [stack, sites] : stacks) {
    if (sites.allocations.empty()) continue;
    const Block& block = sites.allocations.begin()->second;
    ++summary.contexts;
    summary.cold_contexts += block.is_cold() ? 1 : 0;
    u64& largest = block.is_cold() ? summary.largest_cold_size : summary.largest_other_size;
    largest = std::max(largest, narrow(block.values[field::total_size]));
  }
  return summary;
}

std::string_view canonical_name(std::string_view name) {
  for (const std::string_view suffix : {".llvm.", ".part."}) {
    const size_t start = name.rfind(suffix);
    if (start != std::string_view::npos && name.rfind('.') == start + suffix.size() - 1)
      name = name.substr(0, start);
  }
  return name;
}

}  // namespace profuse::memprof
