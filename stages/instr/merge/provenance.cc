#include "stages/instr/merge/provenance.h"

#include <algorithm>

namespace profuse::instr {

void TraceSums::add(const TraceSums& other, u64 weight) {
  for (const auto& [stored, count] : other.copies) {
    Key key = stored;
    if (key.follows_weight) key.trace.weight = saturating_multiply(key.trace.weight, weight);
    add_to(copies[std::move(key)], count);
  }
  add_to(stream_size, other.stream_size);
}

void Provenance::add(const Provenance& other, u64 weight) {
  flags |= other.flags;
  indexed_version = std::max(indexed_version, other.indexed_version);
  front_end_versions.intersect(other.front_end_versions);
  has_wide_hashes |= other.has_wide_hashes;
  has_narrow_hashes |= other.has_narrow_hashes;
  unsure_hashes.add(other.unsure_hashes);
  binary_ids.insert(other.binary_ids.begin(), other.binary_ids.end());
  vtable_names.insert(other.vtable_names.begin(), other.vtable_names.end());
  traces.add(other.traces, weight);
}

}  // namespace profuse::instr
