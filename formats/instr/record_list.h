// The result of reading an indexed or text profile. The lists are reused from file to file, so that reading
// allocates nothing. A function may be listed twice.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "formats/common/for_each.h"
#include "formats/instr/profile.h"

namespace profuse::instr {

struct ListedRecord {
  std::string_view name;
  u64 name_hash = 0;  // as the file gives it; 0 in text
  u64 hash = 0;
  u32 counters = 0;
  u32 bitmap_size = 0;
  SiteCounts sites{};
  u32 likely = unknown;            // the number of an entry with this name hash in the entry cache
  std::string_view blank_entry{};  // the entry's bytes, if this is its only record and counts nothing

  static constexpr u32 unknown = std::numeric_limits<u32>::max();
};

struct RecordList;

// Takes the records of one indexed profile in batches, which are read at the same time and are small enough
// for the processor's cache.
struct RecordSink {
  ForEach for_each;
  std::function<void(size_t batches)> start;  // it forgets any earlier batches
  std::function<void(size_t number, RecordList& batch)> take;
};

struct RecordList {
  [[nodiscard]] bool has_functions() const { return !records.empty() || !blanks.empty() || has_fed_sink; }
  void clear() {
    version = 0;
    flags = heap_offset = end = 0;
    has_fed_sink = false;
    records.clear();
    blanks.clear();
    counts.clear();
    bitmaps.clear();
    values.clear();
    uniformity_bits.clear();
    binary_ids.clear();
    vtable_names.clear();
    traces = {};
  }

  u32 version = 0;  // 0 for text
  u64 flags = 0;
  std::vector<ListedRecord> records;
  std::vector<u32> blanks;  // blank entries that matched the entry cache; they are not in `records`
  std::vector<u64> counts;  // record after record, as are `bitmaps` and `values`
  std::vector<u8> bitmaps;
  std::vector<FunctionValue> values;
  std::vector<std::pair<u32, std::string_view>> uniformity_bits;  // of the records that have them
  std::vector<std::string_view> binary_ids;
  std::vector<std::string> vtable_names;
  Traces traces;
  u64 heap_offset = 0;  // of the heap section, if there is one
  u64 end = 0;          // the end offset of the last section other than the heap's

  bool has_fed_sink = false;  // the records have gone to a RecordSink instead
};

}  // namespace profuse::instr
