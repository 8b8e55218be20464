#include "stages/memprof/inspect.h"

#include <absl/container/flat_hash_set.h>

#include "formats/memprof/yaml.h"

namespace profuse::memprof {
namespace {

using SiteOrder = std::vector<std::pair<Guid, u64>>;

u64 site_hash(Guid function, const Stack& stack, bool is_call) {
  return absl::HashOf(function, stack, is_call);
}

// A dump has no records. Its allocations are taken to come first, and then the calls on their stacks.
void add_sites(std::span<const ResolvedContext> contexts, const StackCache& stacks, SiteOrder& order) {
  const auto add = [&](std::span<const Frame> owners, const Stack& stack, bool is_call) {
    for (const Frame& frame : owners)
      order.emplace_back(frame.function, site_hash(frame.function, stack, is_call));
  };
  for (const ResolvedContext& context : contexts)
    add(stacks[context.stack].front()->frames, stacks.frames_of(context.stack), false);
  absl::flat_hash_set<std::pair<const InlineStack*, bool>> added;
  for (const ResolvedContext& context : contexts) {
    for (bool is_caller = false; const InlineStack* address : stacks[context.stack]) {
      if (added.emplace(address, is_caller).second)
        add(std::span(address->frames).subspan(is_caller ? 0 : 1), address->frames, true);
      is_caller = true;
    }
  }
}

// What no file has placed keeps its order, after the rest.
void put_in_file_order(Description& heap) {
  absl::flat_hash_map<u64, size_t> function_ranks;
  absl::flat_hash_map<u64, size_t> site_ranks;
  for (const auto& [input, sites] : heap.files.site_order) {
    for (const auto& [function, site] : sites) {
      function_ranks.try_emplace(function, function_ranks.size());
      site_ranks.try_emplace(site, site_ranks.size());
    }
  }
  const auto sort_by_rank = [](auto& items, auto& ranks, const auto& key_of) {
    for (const auto& item : items) ranks.try_emplace(key_of(item.first), ranks.size());
    std::ranges::sort(items, {}, [&](const auto& item) { return ranks.at(key_of(item.first)); });
  };
  sort_by_rank(heap.records, function_ranks, std::identity());
  for (std::pair<Guid, Record>& record : heap.records) {
    const auto hashing = [&](bool is_call) {
      return [&, is_call](size_t stack) {
        return site_hash(record.first, heap.profile.stacks[stack].first, is_call);
      };
    };
    sort_by_rank(record.second.allocations, site_ranks, hashing(false));
    sort_by_rank(record.second.calls, site_ranks, hashing(true));
  }
}

Schema schema_of(const Merged& merged) { return merged.extras.stored_schema | merged.extras.written_schema; }

}  // namespace

void FileDetails::add(std::span<const Dump> dumps, std::span<const ResolvedContext> contexts,
                      const StackCache& stacks, InputIndex input) {
  std::set<std::string_view> listed;
  for (const Dump& dump : dumps) {
    version = std::max(version, dump.version);
    for (Segment segment : dump.segments) {
      if (!listed.insert(segment.build_id).second) continue;
      segment.build_id = *build_ids.emplace(segment.build_id).first;
      segments[input].push_back(segment);
    }
  }
  add_sites(contexts, stacks, site_order[input]);
  absl::flat_hash_set<const InlineStack*> addresses;
  for (const ResolvedContext& context : contexts)
    addresses.insert(stacks[context.stack].begin(), stacks[context.stack].end());
  for (const InlineStack* address : addresses) {
    for (size_t i = 0; i < address->names.size(); ++i)
      names.try_emplace(address->frames[i].function, address->names[i]);
  }
}

void FileDetails::add(const Profile& stored, std::span<const SitePlace> sites, InputIndex input) {
  for (const auto [function, stack, is_call] : sites)
    site_order[input].emplace_back(function, site_hash(function, stored.stacks[stack].first, is_call));
}

void FileDetails::add(FileDetails other) {
  site_order.merge(other.site_order);
  version = std::max(version, other.version);
  for (auto& [input, list] : other.segments) {
    for (Segment& segment : list) segment.build_id = *build_ids.emplace(segment.build_id).first;
  }
  segments.merge(other.segments);
  names.merge(other.names);
}

Inspection digest(const Merged& merged, const FileDetails& files, const InspectOptions& options) {
  Inspection inspection{.unit = "allocations", .binary_ids = merged.extras.build_ids, .part = heap_part};
  u64 bytes = 0;
  for (const auto& [stack, sites] : merged.stacks) {
    if (sites.allocations.empty()) continue;
    const auto& [owner, block] = *sites.allocations.begin();
    const Guid function = stack.empty() ? owner : stack.front().function;
    // Only a raw dump has names, so a comparison goes by GUID.
    const bool has_name = !options.wants_counts && files.names.contains(function);
    FunctionDigest& digest = inspection.functions.emplace_back(
        FunctionDigest{has_name ? files.names.at(function) : fmt::format("{:#x}", function)});
    digest.add(absl::HashOf(stack), narrow(block.values[field::count]), options);
    add_to(bytes, narrow(block.values[field::total_size]));
    if (options.details(digest.name)) write_allocation(digest.detail, stack, block, schema_of(merged));
  }
  const Summary summary = summarise(merged.stacks);
  inspection.totals = {
      {"Contexts", summary.contexts}, {"Cold contexts", summary.cold_contexts}, {"Bytes allocated", bytes}};
  return inspection;
}

std::shared_ptr<const Description> describe(Merged merged, FileDetails files) {
  auto heap = std::make_shared<Description>();
  heap->profile.schema = schema_of(merged);
  heap->profile.stacks = std::move(merged.stacks);
  heap->profile.data = std::move(merged.extras.data);
  heap->files = std::move(files);
  for (auto& record : records_of(heap->profile)) heap->records.emplace_back(std::move(record));
  put_in_file_order(*heap);
  return heap;
}

}  // namespace profuse::memprof
