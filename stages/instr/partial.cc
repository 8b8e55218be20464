#include "stages/instr/partial.h"

#include <algorithm>

#include "formats/instr/indexed.h"
#include "formats/partial/codec.h"

namespace profuse::partial {

template <>
struct Members<instr::Trace> {
  static auto of(auto& trace) { return std::tie(trace.weight, trace.functions); }
};
template <>
struct Members<instr::TraceSums::Key> {
  static auto of(auto& key) { return std::tie(key.trace, key.follows_weight); }
};
template <>
struct Members<instr::Provenance> {
  static auto of(auto& inputs) {
    return std::tie(inputs.flags, inputs.indexed_version, inputs.has_wide_hashes, inputs.has_narrow_hashes,
                    inputs.binary_ids, inputs.vtable_names, inputs.traces.copies, inputs.traces.stream_size);
  }
};
template <>
struct Members<instr::VersionRange> {
  static auto of(auto& range) { return std::tie(range.least, range.most); }
};
template <>
struct Members<instr::SiteValue> {
  static auto of(auto& value) {
    return std::tie(value.site.kind, value.site.index, value.value, value.count);
  }
};
template <>
struct Members<instr::Uniformity> {
  static auto of(auto& block) { return std::tie(block.uniform, block.count, block.is_divergent); }
};
template <>
struct Members<instr::Record> {
  static auto of(auto& record) {
    return std::tie(record.hash, record.counts, record.bitmap, record.values, record.uniformity, record.sites,
                    record.is_pseudo);
  }
};
template <>
struct Members<memprof::Frame> {
  static auto of(auto& frame) {
    return std::tie(frame.function, frame.line_offset, frame.column, frame.is_inline);
  }
};
template <>
struct Members<memprof::Block> {
  static auto of(auto& block) { return std::tie(block.values, block.known); }
};
template <>
struct Members<memprof::Sites> {
  static auto of(auto& sites) { return std::tie(sites.allocations, sites.calls); }
};
template <>
struct Members<memprof::DataAccess::Key> {
  static auto of(auto& key) { return std::tie(key.symbol, key.literal_hash); }
};
template <>
struct Members<memprof::DataAccess::Samples> {
  static auto of(auto& samples) { return std::tie(samples.count, samples.locations); }
};
template <>
struct Members<memprof::Extras> {
  static auto of(auto& extras) {
    return std::tie(extras.data.sampled, extras.data.cold_symbols, extras.data.cold_literals,
                    extras.stored_schema, extras.written_schema, extras.lost_contexts, extras.histograms,
                    extras.build_ids);
  }
};

}  // namespace profuse::partial

namespace profuse::instr {
namespace {

constexpr std::string_view magic{"\0instr", 6};

// Returns the front-end versions to assume for a payload of version 1, which does not store them.
VersionRange implied_versions(const Provenance& inputs) {
  const bool is_limited = (inputs.flags & flag::ir) == 0 && inputs.indexed_version >= since::branch_counters;
  return {is_limited ? since::branch_counters : 0};
}

bool is_sound(const Record& record) {
  const auto is_at_a_site = [&](const SiteValue& value) {
    return value.site.kind < value_kinds && value.site.index < record.sites[value.site.kind];
  };
  const auto is_out_of_order = [](const SiteValue& a, const SiteValue& b) {
    return std::tie(a.site, a.value) >= std::tie(b.site, b.value);
  };
  return !record.counts.empty() && std::ranges::all_of(record.values, is_at_a_site) &&
         std::ranges::adjacent_find(record.values, is_out_of_order) == record.values.end() &&
         (record.uniformity.empty() || record.uniformity.size() == record.counts.size());
}

}  // namespace

bool looks_like_payload(std::string_view bytes) { return bytes.starts_with(magic); }

u32 payload_version(const Provenance& inputs) {
  return inputs.front_end_versions == implied_versions(inputs) ? 1 : 2;
}

Pieces write_payload(const Merged& counts, const memprof::Merged& heap) {
  Pieces pieces(counts.parts.size() + 2);
  parallel_for(counts.parts.size(), [&](size_t i) {
    partial::Encoder out;
    for (const Record& record : counts.parts[i]) out(record.name->text, record);
    pieces[i + 1] = out.take();
  });
  size_t records = 0;
  for (const std::vector<Record>& part : counts.parts) records += part.size();
  partial::Encoder out;
  out.bytes(magic);
  out(counts.provenance, counts.provenance.unsure_hashes.digests(), records);
  pieces.front() = out.take();
  out(heap.stacks, heap.extras);
  if (payload_version(counts.provenance) >= 2) out(counts.provenance.front_end_versions);
  pieces.back() = out.take();
  return pieces;
}

Payload read_payload(std::string_view bytes, NamePool& names) {
  partial::Decoder in(bytes.substr(magic.size()));
  Payload payload;
  Provenance& inputs = payload.provenance;
  in(inputs);
  in.require((inputs.flags & ~flag::of_output) == 0 && inputs.indexed_version <= newest_indexed_version,
             "an unknown version or flag");
  for (const u64 digest : in.read<std::vector<u64>>()) inputs.unsure_hashes.add(digest);
  std::vector<std::string_view> texts;
  for (auto count = in.read<u64>(); count > 0; --count) {
    in(texts.emplace_back(), payload.records.emplace_back());
    in.require(is_sound(payload.records.back()), "a record that contradicts itself");
  }
  in(payload.heap.stacks, payload.heap.extras);
  inputs.front_end_versions = in.reader().empty() ? implied_versions(inputs) : in.read<VersionRange>();
  in.require(inputs.front_end_versions.least <= inputs.indexed_version &&
                 inputs.front_end_versions.most >= oldest_written_version,
             "an unknown version");
  in.require(in.reader().empty(), "its end");
  const std::vector<const Name*> pooled = names.intern(texts);
  for (size_t i = 0; i < pooled.size(); ++i) payload.records[i].name = pooled[i];
  return payload;
}

}  // namespace profuse::instr
