#include "stages/instr/normalise.h"

#include <optional>

#include <absl/container/flat_hash_map.h>

namespace profuse::instr {
namespace {

void normalise_counters(Run& run) {
  const RawImage& image = run.image;
  if (run.layout->spans.empty()) {
    run.slots = image.counters;
    return;
  }
  run.gathered.resize(run.layout->slot_count);
  u64* slot = run.gathered.data();
  for (const auto [offset, count] : run.layout->spans) {
    const char* counters = image.counters.data() + offset;
    if (image.format.counter_size() == 1) {
      // A coverage byte starts as 0xff, and running its block clears it.
      for (size_t i = 0; i < count; ++i) slot[i] = counters[i] == 0 ? 1 : 0;
    } else {
      for (size_t i = 0; i < count; ++i) slot[i] = load<u64>(counters + 8 * i, image.format.order);
    }
    slot += count;
  }
  run.slots = {reinterpret_cast<const char*>(run.gathered.data()), run.gathered.size() * sizeof(u64)};
}

// The functions, or the vtables, of every image of one file.
class SymbolTable {
 public:
  SymbolTable(const std::vector<Run>& runs, ValueKind kind)
      : runs_(&runs), kind_(kind), lookups_(runs.size()) {}

  // Returns the name hash for `address`, or 0 if it is unknown. The caller's image, `own`, is searched first.
  // The other images count only if they agree, because files of several processes are sometimes concatenated
  // and nothing marks where one process ends.
  u64 name_hash_at(u64 address, size_t own) {
    constexpr u64 unknown = 0;
    if (const std::optional<u64> hash = lookup(own).name_hash_at(address)) return *hash;
    const auto [known, is_new] = elsewhere_.try_emplace(address, unknown);
    if (!is_new) return known->second;
    std::optional<u64> agreed;
    images().search(address, [&](u32 other) {
      const std::optional<u64> hash = lookup(other).name_hash_at(address);
      if (hash) agreed = agreed.value_or(*hash) == *hash ? *hash : unknown;
    });
    return known->second = agreed.value_or(unknown);
  }

 private:
  // Returns the address ranges of the images, so that a file with thousands is not searched image by image.
  const RangeList& images() {
    if (images_) return *images_;
    std::vector<RangeList::Range> ranges;
    for (u32 i = 0; i < lookups_.size(); ++i) lookup(i).cover(i, ranges);
    return images_.emplace(std::move(ranges));
  }

  const AddressLookup& lookup(size_t index) {
    std::optional<AddressLookup>& lookup = lookups_[index];
    if (lookup) return *lookup;
    const RawImage& image = (*runs_)[index].image;
    const Layout& layout = *(*runs_)[index].layout;
    const u64 slide = image.names_address - layout.names_address;
    return kind_ == vtable
               ? lookup.emplace(layout.vtable_addresses, AddressTable::of_vtables(image), slide)
               : lookup.emplace(layout.function_addresses, AddressTable::of_functions(image), slide);
  }

  const std::vector<Run>* runs_;
  ValueKind kind_;
  std::vector<std::optional<AddressLookup>> lookups_;  // each made when it is first needed
  std::optional<RangeList> images_;
  absl::flat_hash_map<u64, u64> elsewhere_;
};

// Returns the functions that ran, sorted by timestamp. A function's timestamp is just before its counters.
std::vector<u64> read_trace(const std::vector<Run>& runs) {
  std::vector<std::pair<u64, u64>> calls;
  for (const Run& run : runs) {
    if ((run.image.format.flags & flag::temporal) == 0) continue;
    for (const RawFunction& function : run.layout->records.functions) {
      const u64 time =
          load<u64>(&run.image.counters[function.counter_offset - sizeof(u64)], run.image.format.order);
      if (time != 0 && time != saturated) calls.emplace_back(time, function.name_hash);
    }
  }
  std::ranges::sort(calls);
  std::vector<u64> trace(calls.size());
  std::ranges::transform(calls, trace.begin(), [](const auto& call) { return call.second; });
  return trace;
}

}  // namespace

void normalise(RawFile& file) {
  file.trace = read_trace(file.runs);
  SymbolTable functions(file.runs, indirect_call);
  SymbolTable vtables(file.runs, vtable);
  for (size_t i = 0; i < file.runs.size(); ++i) {
    normalise_counters(file.runs[i]);
    for (auto& [function, seen] : file.runs[i].values) {
      if (seen.site.kind == indirect_call) seen.value = functions.name_hash_at(seen.value, i);
      if (seen.site.kind == vtable) seen.value = vtables.name_hash_at(seen.value, i);
    }
  }
}

}  // namespace profuse::instr
