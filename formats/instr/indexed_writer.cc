#include <algorithm>
#include <span>

#include "formats/common/grouping.h"
#include "formats/common/hash_table.h"
#include "formats/common/name_section.h"
#include "formats/instr/indexed.h"
#include "formats/instr/summary.h"
#include "formats/instr/value_block.h"

namespace profuse::instr {
namespace {

void write_summary(Writer& out, const Summary& summary) {
  const std::array<u64, 6> fields = {summary.functions,     summary.counts.size(),
                                     summary.largest_first, summary.counts.largest(),
                                     summary.largest_other, narrow(summary.counts.total())};
  const Cutoffs cutoffs = summary.counts.cutoffs();
  out.write<u64>(fields.size());
  out.write<u64>(cutoffs.size());
  for (const u64 field : fields) out.write<u64>(field);
  for (const Cutoff& cutoff : cutoffs) {
    out.write<u64>(cutoff.per_million);
    out.write<u64>(cutoff.least);
    out.write<u64>(cutoff.counts);
  }
}

// What one pass over a part's records gathers.
struct PartScan {
  Summary plain;
  Summary context_sensitive;
  std::vector<std::span<const Record>> entries;  // the records of each name
  std::vector<HashTableItem> items;
};

u64 size_at_most(const Record& record) {
  u64 size = 48 + 8 * (record.counts.size() + record.bitmap.size()) + 16 * record.values.size();
  for (const u64 sites : record.sites) size += sites == 0 ? 0 : 16 + sites;
  return size;
}

PartScan scan(std::span<const Record> records) {
  PartScan found;
  for (const Record& record : records) {
    prefetch(record.name, sizeof(Name));
    prefetch(record.counts.data());
  }
  for_each_run(
      records, [](const Record& a, const Record& b) { return a.name == b.name; },
      [&](std::span<const Record> entry) {
        const Name& name = *entry.front().name;
        HashTableItem item{name.hash, 24 + name.text.size()};
        for (const Record& record : entry) {
          (is_context_sensitive(record.hash) ? found.context_sensitive : found.plain).add(record);
          item.size_hint += size_at_most(record);
        }
        found.entries.push_back(entry);
        found.items.push_back(item);
      });
  return found;
}

PartScan scan(const Profile& profile, ForEach for_each) {
  std::vector<PartScan> parts(profile.parts.size());
  for_each(parts.size(), [&](size_t i) { parts[i] = scan(profile.parts[i]); });
  size_t names = 0;
  for (const PartScan& part : parts) names += part.items.size();
  PartScan whole;
  whole.entries.reserve(names);
  whole.items.reserve(names);
  for (const PartScan& part : parts) {
    whole.plain.add(part.plain);
    whole.context_sensitive.add(part.context_sensitive);
    whole.entries.insert(whole.entries.end(), part.entries.begin(), part.entries.end());
    whole.items.insert(whole.items.end(), part.items.begin(), part.items.end());
  }
  return whole;
}

void write_uniformity(Writer& out, std::span<const Uniformity> blocks) {
  std::string bits((blocks.size() + 7) / 8, '\xff');
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (!blocks[i].is_uniform())
      bits[i / 8] = static_cast<char>(static_cast<u8>(bits[i / 8]) & ~(1U << i % 8));
  }
  out.write<u64>(bits.size());
  out.padded(bits);
}

void write_record(Writer& out, const Record& record, u32 version) {
  out.write<u64>(record.hash);
  out.write<u64>(record.counts.size());
  for (const u64 count : record.counts) out.write<u64>(count);
  if (version >= since::packed_bitmaps) {
    out.write<u64>(record.bitmap.size());
    for (const u8 byte : record.bitmap) out.write<u8>(byte);
    out.zeros(padding_to_8(record.bitmap.size()));
    write_uniformity(out, record.uniformity);
  } else if (version >= since::bitmaps) {
    out.write<u64>(record.bitmap.size());
    for (const u8 byte : record.bitmap) out.write<u64>(byte);
  }
  write_value_block(out, record.sites, record.values);
}

void write_entry(Writer& out, std::span<const Record> records, u32 version) {
  const Name& name = *records.front().name;
  out.write<u64>(name.hash);
  out.write<u64>(name.text.size());
  const size_t data_size_field = out.size();
  out.write<u64>(0);
  out.bytes(name.text);
  const size_t data_start = out.size();
  for (const Record& record : records) write_record(out, record, version);
  out.patch<u64>(data_size_field, out.size() - data_start);
}

std::string sized_section(std::string_view content) {
  Writer out;
  out.write<u64>(content.size());
  out.padded(content);
  return out.take();
}

std::string binary_id_section(const std::set<std::string>& ids) {
  std::string entries;
  for (const std::string& id : ids) entries += sized_section(id);
  return sized_section(entries);
}

std::string traces_section(const Traces& traces) {
  Writer out;
  out.write<u64>(traces.sample.size());
  out.write<u64>(traces.stream_size);
  for (const Trace& trace : traces.sample) {
    out.write<u64>(trace.weight);
    out.write<u64>(trace.functions.size());
    for (const u64 function : trace.functions) out.write<u64>(function);
  }
  return out.take();
}

}  // namespace

Pieces write_indexed(const Profile& profile, u32 version, ForEach for_each, const WriteHeap& write_heap) {
  const PartScan whole = scan(profile, for_each);

  Writer head;
  head.bytes(indexed_magic);
  head.write<u64>(profile.flags | (write_heap ? flag::heap : 0) | version);
  head.zeros(16);
  const auto offset_field = [&](u32 first_version) {
    const size_t field = head.size();
    if (version >= first_version) head.write<u64>(0);
    return field;
  };
  const size_t table_field = offset_field(0);
  const size_t heap_field = offset_field(since::memprof);
  const size_t binary_ids_field = offset_field(since::binary_ids);
  const size_t traces_field = offset_field(since::traces);
  const size_t vtable_names_field = offset_field(since::vtables);
  write_summary(head, whole.plain);
  if ((profile.flags & flag::context_sensitive) != 0) write_summary(head, whole.context_sensitive);

  HashTable table = write_hash_table(
      whole.items, head.size(), [&](size_t i, Writer& out) { write_entry(out, whole.entries[i], version); },
      for_each,
      [&](size_t i) {
        const Record& record = whole.entries[i].front();
        prefetch(&record, sizeof record);
        prefetch(record.name);
        prefetch(record.counts.data());
      });
  head.patch<u64>(table_field, table.bucket_array_offset);

  Pieces body = std::move(table.bytes);
  const auto add_section = [&](size_t field, std::string section) {
    head.patch<u64>(field, head.size() + total_size(body));
    body.push_back(std::move(section));
  };
  if (write_heap) {
    add_section(heap_field, "");
    append(body, write_heap(head.size() + total_size(body)));
  }
  if (version >= since::binary_ids) add_section(binary_ids_field, binary_id_section(profile.binary_ids));
  if (version >= since::vtables) {
    add_section(vtable_names_field,
                sized_section(write_names({profile.vtable_names.begin(), profile.vtable_names.end()})));
  }
  if ((profile.flags & flag::temporal) != 0) add_section(traces_field, traces_section(profile.traces));
  body.insert(body.begin(), head.take());
  return body;
}

}  // namespace profuse::instr
