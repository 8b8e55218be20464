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

struct Summaries {
  Summary plain;
  Summary context_sensitive;
};

u64 padded_size(u64 size) { return size + padding_to_8(size); }

// How many bytes write_record writes.
u64 size_of(const Record& record, u32 version) {
  u64 size = 16 + 8 * record.counts.size() + value_block_size(record.sites, record.values.size());
  if (version >= since::packed_bitmaps) {
    size += 16 + padded_size(record.bitmap.size()) + padded_size((record.uniformity.size() + 7) / 8);
  } else if (version >= since::bitmaps) {
    size += 8 + 8 * record.bitmap.size();
  }
  return size;
}

// Returns an item for each name in the part.
std::vector<HashTableItem> scan(std::span<const Record> records, u32 part, u32 version,
                                Summaries& summaries) {
  constexpr size_t ahead = 16;
  std::vector<HashTableItem> items;
  items.reserve(records.size());
  for (u32 i = 0; i < records.size(); ++i) {
    if (i + ahead < records.size()) {
      prefetch(records[i + ahead].name, sizeof(Name));
      prefetch(records[i + ahead].counts.data());
    }
    const Record& record = records[i];
    if (i == 0 || record.name != records[i - 1].name)
      items.push_back({record.name->hash, 24 + record.name->text.size(), part, i});
    items.back().size += size_of(record, version);
    (is_context_sensitive(record.hash) ? summaries.context_sensitive : summaries.plain).add(record);
  }
  return items;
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

// The items come in no useful order, so the record of a later one is prefetched, and then what that points
// at.
void write_entry(const Profile& profile, u32 version, std::span<const HashTableItem> ahead, Writer& out) {
  const auto record_of = [&](size_t i) { return &profile.parts[ahead[i].part][ahead[i].index]; };
  if (ahead.size() > 16) prefetch(record_of(16), sizeof(Record));
  if (ahead.size() > 8) {
    prefetch(record_of(8)->name, ahead[8].size);
    prefetch(record_of(8)->counts.data());
  }
  const Name& name = *record_of(0)->name;
  const size_t end = out.size() + ahead.front().size;
  out.write<u64>(name.hash);
  out.write<u64>(name.text.size());
  out.write<u64>(ahead.front().size - 24 - name.text.size());
  out.bytes(name.text);
  for (const Record* record = record_of(0); out.size() < end; ++record) write_record(out, *record, version);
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

LazyPieces write_indexed(const Profile& profile, u32 version, ForEach for_each, const WriteHeap& write_heap) {
  std::vector<std::vector<HashTableItem>> items(profile.parts.size());
  std::vector<Summaries> summaries(profile.parts.size());
  for_each(items.size(),
           [&](size_t i) { items[i] = scan(profile.parts[i], static_cast<u32>(i), version, summaries[i]); });
  Summaries whole;
  for (const Summaries& part : std::exchange(summaries, {})) {
    whole.plain.add(part.plain);
    whole.context_sensitive.add(part.context_sensitive);
  }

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

  const auto table = std::make_shared<const HashTableWriter>(std::move(items), head.size(), for_each);
  head.patch<u64>(table_field, table->bucket_array_offset());

  Pieces body;
  const auto add_section = [&](size_t field, std::string section) {
    head.patch<u64>(field, table->end() + total_size(body));
    body.push_back(std::move(section));
  };
  if (write_heap) {
    add_section(heap_field, "");
    append(body, write_heap(table->end()));
  }
  if (version >= since::binary_ids) add_section(binary_ids_field, binary_id_section(profile.binary_ids));
  if (version >= since::vtables) {
    add_section(vtable_names_field,
                sized_section(write_names({profile.vtable_names.begin(), profile.vtable_names.end()},
                                          profile.compresses_names)));
  }
  if ((profile.flags & flag::temporal) != 0) add_section(traces_field, traces_section(profile.traces));
  const size_t count = 1 + table->piece_count() + body.size();
  return {count, [&profile, version, table, first = head.take(),
                  last = std::make_shared<const Pieces>(std::move(body))](size_t piece) {
            if (piece == 0) return first;
            if (piece > table->piece_count()) return (*last)[piece - 1 - table->piece_count()];
            return table->piece(piece - 1, [&](std::span<const HashTableItem> ahead, Writer& out) {
              write_entry(profile, version, ahead, out);
            });
          }};
}

}  // namespace profuse::instr
