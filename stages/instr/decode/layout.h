// A layout is what all runs of one executable or library share: the records without their run-time addresses,
// the names and the vtables. Decoding it is nearly all the work of decoding a raw profile, so it is done
// once.
#pragma once

#include <string>
#include <vector>

#include "formats/common/limits.h"
#include "formats/instr/orphan_counters.h"
#include "formats/instr/raw_values.h"
#include "formats/instr/versions.h"
#include "stages/common/decode_cache.h"
#include "stages/common/kernels.h"
#include "stages/instr/decode/address_index.h"
#include "stages/instr/decode/name_chunks.h"

namespace profuse::instr {

// A copy of a table of records, with which another table can be compared while some fields are ignored.
class TableSnapshot {
 public:
  struct Field {
    u32 offset = 0;
    u32 size = 0;
  };

  TableSnapshot() = default;
  TableSnapshot(std::string_view table, u32 stride, const std::vector<Field>& ignored);

  [[nodiscard]] bool matches(std::string_view table, const Kernels& kernels) const;
  [[nodiscard]] size_t memory() const { return bytes_.size() + mask_.size() * sizeof(u64); }

 private:
  std::string bytes_;
  std::vector<u64> mask_;
};

// A copy of the bytes of an image that determine its layout. The build id is not among them, because equal
// ids do not prove equal layouts.
class ImageSnapshot {
 public:
  ImageSnapshot() = default;
  explicit ImageSnapshot(const RawImage& image);

  // Returns a cheap cache key, which is equal for images that match. It hashes sizes and a sample of the
  // content.
  static u64 key(const RawImage& image);

  [[nodiscard]] bool matches(const RawImage& image, const Kernels& kernels) const;
  [[nodiscard]] size_t memory() const;

 private:
  RawFormat format_;
  size_t counters_size_ = 0;
  size_t bitmap_size_ = 0;
  u64 counters_delta_ = 0;
  u64 bitmap_delta_ = 0;
  TableSnapshot records_;
  TableSnapshot vtables_;
  std::vector<i64> counter_offsets_;  // before version 8, where the records hold them as addresses
  std::string names_;
  std::string vtable_names_;
};

// `count` counters that follow one another from byte `offset` of the counter section.
struct CounterSpan {
  u64 offset = 0;
  u64 count = 0;
};

class Layout : public Cacheable {
 public:
  // Decodes and checks everything in `image` except its counters and values, within `budget`.
  Layout(const RawImage& image, ChunkReader& chunks, MemoryBudget budget);
  // Makes a copy for one run, without the functions at the sorted indexes `omitted`. Their slots stay, but
  // nothing refers to them. The copy cannot be matched with an image, or used to scan value data.
  Layout(const Layout& whole, std::span<const u32> omitted);

  [[nodiscard]] size_t memory() const;
  // The memory beyond what the functions that this layout was the first to name will take in the result.
  [[nodiscard]] size_t surplus() const { return memory() - std::min(memory(), share_of_result_); }

  RawRecords records;
  OrphanCounters orphans;
  ValueDataScanner value_scanner;
  std::vector<const Name*> names;  // of each function
  std::vector<const Name*> vtable_names;
  HashEvidence hashes;  // empty unless the front end did the instrumenting

  // A run's counts are merged as one array of u64 slots. If the counter section already is such an array, it
  // is used in place and `spans` is empty. Otherwise the spans are gathered into a new array.
  std::vector<CounterSpan> spans;
  std::vector<u64> first_slots;  // of each function
  u64 slot_count = 0;

  u64 names_address = 0;
  AddressIndex function_addresses;
  AddressIndex vtable_addresses;

  ImageSnapshot snapshot;
  u64 expanded_size = 0;  // how many bytes decoding it took from the memory budget

 private:
  void read_tables(const RawImage& image);
  void assign_slots(const RawImage& image);
  void assign_names(const RawImage& image, std::span<const std::vector<HashedName>> chunks);

  size_t share_of_result_ = 0;
};

}  // namespace profuse::instr
