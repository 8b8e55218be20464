// The functions and counts of merged instrumentation profiles, as ageing sees them.
#pragma once

#include "stages/instr/merge.h"
#include "stages/merge/current_build.h"

namespace profuse::instr {

// The numbers of the parts that one profile may hold.
enum PartNumber : u8 { plain_part, context_sensitive_part, heap_part };

// Vtable sites are left out of the version, because indexed profiles for older compilers lose them.
inline FunctionId id_of(const Record& record, u64 flags) {
  const u64 version = absl::HashOf(record.hash, record.counts.size(), record.bitmap.size(),
                                   record.sites[indirect_call], record.sites[memory_size]);
  const bool is_second_pass = (flags & flag::ir) != 0 && is_context_sensitive(record.hash);
  return {.name = record.name->hash,
          .version = version,
          .absence = Absence::not_built,
          .part = is_second_pass ? context_sensitive_part : plain_part,
          .is_subtracted = (flags & flag::ir) == 0};
}

template <class Change>
void for_each_count(Record& record, const Change& change) {
  if (!record.is_pseudo) std::ranges::for_each(record.counts, change);
  for (SiteValue& value : record.values) change(value.count);
  for (Uniformity& block : record.uniformity) {
    change(block.uniform);
    change(block.count);
  }
}

template <class Visit>
void revise(Merged& merged, const Visit& visit) {
  for (std::vector<Record>& part : merged.parts) {
    std::erase_if(part, [&](Record& record) {
      return !visit(id_of(record, merged.provenance.flags),
                    [&](const auto& change) { for_each_count(record, change); });
    });
  }
  visit(no_function, [&](const auto& change) {
    auto& copies = merged.provenance.traces.copies;
    for (const auto& [old_key, count] : std::exchange(copies, {})) {
      TraceSums::Key key = old_key;
      if (key.follows_weight) change(key.trace.weight);
      add_to(copies[std::move(key)], count);
    }
  });
}

}  // namespace profuse::instr
