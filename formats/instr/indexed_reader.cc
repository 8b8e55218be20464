#include <algorithm>
#include <atomic>
#include <limits>

#include "formats/common/hash_table.h"
#include "formats/common/name_section.h"
#include "formats/instr/indexed.h"
#include "formats/instr/raw_image.h"
#include "formats/instr/value_block.h"

namespace profuse::instr {
namespace {

// How many bytes ahead to prefetch. An entry's position is known only once the previous entry is read, so
// without prefetching each one would wait for memory.
constexpr size_t bytes_ahead = 2048;
constexpr size_t usual_entry_size = 320;

class IndexedReader {
 public:
  IndexedReader(std::string_view bytes, const Limits& limits, const EntryCache& known, RecordList& out)
      : file_(bytes), limits_(&limits), known_(&known), out_(&out) {}

  void read(MemoryBudget& budget, const RecordSink* sink) {
    Reader in = file_;
    read_version(in);
    in.read<u64>("the header");
    const Place hash_place = in.place();
    if (const u64 hash_type = in.read<u64>("the header"); hash_type != 0) {
      throw damaged(hash_place, "names are hashed by method {}, but only 0, MD5, exists", hash_type);
    }
    const auto offset = [&](u32 first_version) {
      return out_->version >= first_version ? in.read<u64>("the header") : 0;
    };
    const u64 buckets_offset = offset(0);
    const u64 heap_offset = offset(since::memprof);
    const u64 binary_ids_offset = offset(since::binary_ids);
    const u64 traces_offset = offset(since::traces);
    const u64 vtable_names_offset = offset(since::vtables);
    if (out_->version >= since::summary) skip_summary(in);
    if (out_->version >= since::summary && (out_->flags & flag::context_sensitive) != 0) skip_summary(in);

    read_section(buckets_offset, "the hash table", [&](Reader& buckets) {
      const HashTableReader table(in, buckets);
      if (sink == nullptr || !feed(*sink, table)) table.read([&](Reader& items) { read_entry(items); });
    });
    if ((out_->flags & flag::heap) != 0) out_->heap_offset = heap_offset;
    if (binary_ids_offset != 0) {
      read_section(binary_ids_offset, "the binary ids", [&](Reader& ids) {
        read_binary_ids(sized_section(ids, "the binary ids"), out_->binary_ids);
      });
    }
    if (vtable_names_offset != 0) {
      read_section(vtable_names_offset, "the vtable names", [&](Reader& names) {
        out_->vtable_names = read_names(sized_section(names, "the vtable names"), budget);
      });
    }
    if (traces_offset != 0)
      read_section(traces_offset, "the temporal traces", [&](Reader& traces) { read_traces(traces); });
  }

 private:
  void read_version(Reader& in) {
    in.bytes(indexed_magic.size(), "the header");
    const Place place = in.place();
    const u64 word = in.read<u64>("the header");
    out_->version = static_cast<u32>(word);
    out_->flags = word - out_->version;
    if (out_->version == 0 || out_->version > newest_indexed_version) {
      throw Error(diag::unknown_version, place,
                  "unknown indexed profile version {}; profuse reads versions 1 to {}", out_->version,
                  newest_indexed_version);
    }
    if (const u64 unknown = out_->flags & ~(flag::of_raw_files | flag::heap)) {
      throw Error(diag::unknown_flag, place, "unknown flag bits {:#x} in the indexed profile's version word",
                  unknown);
    }
  }

  static void skip_summary(Reader& in) {
    const u64 fields = in.read<u64>("the summary");
    const u64 cutoffs = in.read<u64>("the summary");
    in.array(fields, sizeof(u64), "the summary");
    in.array(cutoffs, 3 * sizeof(u64), "the summary");
  }

  template <class Read>
  void read_section(u64 offset, const char* name, const Read& read) {
    Reader in = file_.at(offset, name);
    read(in);
    out_->end = std::max(out_->end, in.place().number);
  }

  static Reader sized_section(Reader& in, const char* name) {
    return in.within(in.padded(in.read<u64>(name), name), name);
  }

  // Returns false if the entries or the bucket array are damaged. Reading in order then finds the first
  // fault, and needs no array.
  bool feed(const RecordSink& sink, const HashTableReader& table) {
    constexpr size_t bytes_in_a_batch = size_t{256} << 10U;
    const std::vector<Reader> stretches = table.split(bytes_in_a_batch);
    std::atomic<u64> entries = 0;
    std::atomic<bool> is_damaged = false;
    sink.start(stretches.size());
    sink.for_each(stretches.size(), [&](size_t number) {
      RecordList batch;
      batch.version = out_->version;
      batch.records.reserve(bytes_in_a_batch / 128);
      batch.counts.reserve(bytes_in_a_batch / 16);
      IndexedReader reader({}, *limits_, *known_, batch);
      reader.marks_blanks_ = false;
      try {
        entries += table.read_stretch(stretches[number], [&](Reader& items) { reader.read_entry(items); });
        sink.take(number, batch);
      } catch (const Error&) {
        is_damaged = true;
      }
    });
    out_->has_fed_sink = !is_damaged && entries == table.size() && entries > 0;
    if (!out_->has_fed_sink) sink.start(0);
    return out_->has_fed_sink;
  }

  void read_entry(Reader& in) {
    prefetch(in.rest().data(), usual_entry_size, bytes_ahead);
    const u64 name_hash = Reader(in).read<u64>("a function's entry");
    const bool is_expected = expected_ < known_->size() && (*known_)[expected_].name_hash == name_hash;
    const std::optional<u32> known = is_expected ? expected_ : find_entry(*known_, name_hash);
    if (known && take_blank(in, *known)) return;

    const char* header = in.bytes(3 * sizeof(u64), "a function's entry").data();
    const std::string_view name = in.bytes(load<u64>(header + 8), "a function's name");
    limits_->check_name(name, in.place_of(name.data()));
    Reader data = in.within(in.bytes(load<u64>(header + 16), "a function's records"), "its entry");
    const size_t first = out_->records.size();
    const size_t extras = extra_count();
    while (!data.empty()) {
      ListedRecord& record = out_->records.emplace_back();
      record.name = name;
      record.name_hash = name_hash;
      if (known) record.likely = expected_++;
      read_record(data, record);
    }
    if (marks_blanks_ && out_->records.size() == first + 1 && extra_count() == extras &&
        last_counts_nothing())
      out_->records.back().blank_entry = {header, in.rest().data()};
  }

  bool take_blank(Reader& in, u32 known) {
    expected_ = known;
    const std::string_view blank = (*known_)[known].blank(out_->version);
    if (blank.empty() || !in.rest().starts_with(blank)) return false;
    prefetch(blank.data(), blank.size(), bytes_ahead);
    in.bytes(blank.size(), "a function's entry");
    out_->blanks.push_back(expected_++);
    return true;
  }

  [[nodiscard]] size_t extra_count() const { return out_->values.size() + out_->uniformity_bits.size(); }

  [[nodiscard]] bool last_counts_nothing() const {
    const ListedRecord& record = out_->records.back();
    const auto is_zero = [](u64 number) { return number == 0; };
    return std::ranges::all_of(std::span(out_->counts).last(record.counters), is_zero) &&
           std::ranges::all_of(std::span(out_->bitmaps).last(record.bitmap_size), is_zero);
  }

  void read_record(Reader& in, ListedRecord& record) {
    const auto index = static_cast<u32>(out_->records.size() - 1);
    record.hash = in.read<u64>("a function hash");
    const u64 counters =
        out_->version == 1 ? in.rest().size() / sizeof(u64) : in.read<u64>("the number of counters");
    if (counters == 0 || counters > std::numeric_limits<u32>::max()) {
      throw damaged(in.place(), "the number of counters, before this point, is {}", counters);
    }
    record.counters = static_cast<u32>(counters);
    const char* counts = in.array(counters, sizeof(u64), "the counters").data();
    for (u64 i = 0; i < counters; ++i) out_->counts.push_back(load<u64>(counts + i * sizeof(u64)));

    if (out_->version >= since::bitmaps) read_bitmap(in, record);
    if (out_->version >= since::packed_bitmaps) {
      const std::string_view bits = in.padded(in.read<u64>("the uniformity bits"), "the uniformity bits");
      if (!bits.empty()) out_->uniformity_bits.emplace_back(index, bits);
    }
    if (out_->version < since::values) return;
    if (in.rest().size() >= sizeof(u64) &&
        load<u64>(in.rest().data()) == load<u64>(empty_value_block.data())) {
      in.bytes(empty_value_block.size(), "value profile data");
      return;
    }
    record.sites = read_value_block(in.within(take_value_block(in), "its value block"), nullptr,
                                    [&](const SiteValue& seen) { out_->values.push_back({index, seen}); });
  }

  void read_bitmap(Reader& in, ListedRecord& record) {
    const u64 size = in.read<u64>("the bitmap's size");
    if (size == 0) return;
    if (size > std::numeric_limits<u32>::max()) throw damaged(in.place(), "a bitmap claims {} bytes", size);
    record.bitmap_size = static_cast<u32>(size);
    const bool is_packed = out_->version >= since::packed_bitmaps;
    const std::string_view bytes =
        is_packed ? in.padded(size, "a bitmap") : in.array(size, sizeof(u64), "a bitmap");
    for (size_t i = 0; i < size; ++i) out_->bitmaps.push_back(bytes[is_packed ? i : i * sizeof(u64)]);
  }

  void read_traces(Reader& in) {
    u64 count = in.read<u64>("the number of traces");
    out_->traces.stream_size = in.read<u64>("the traces' stream size");
    for (; count > 0; --count) {
      Trace& trace = out_->traces.sample.emplace_back(Trace{in.read<u64>("a trace's weight")});
      for (u64 length = in.read<u64>("a trace's length"); length > 0; --length)
        trace.functions.push_back(in.read<u64>("a trace"));
    }
  }

  Reader file_;
  const Limits* limits_;
  const EntryCache* known_;
  RecordList* out_;
  bool marks_blanks_ = true;
  u32 expected_ = 0;  // the number in the entry cache that the next entry probably has
};

}  // namespace

// Seven bytes are needed, because the first six are also those of a big-endian raw profile's magic.
bool looks_like_indexed(std::string_view bytes) {
  return bytes.size() >= 7 && indexed_magic.starts_with(bytes.substr(0, indexed_magic.size()));
}

void read_indexed(std::string_view bytes, const Limits& limits, const EntryCache& known, MemoryBudget& budget,
                  RecordList& out, const RecordSink* sink) {
  out.clear();
  IndexedReader(bytes, limits, known, out).read(budget, sink);
}

}  // namespace profuse::instr
