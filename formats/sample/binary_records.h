// Reads the parts that raw binary and extbinary are made of; see binary.h.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/common/limits.h"
#include "formats/common/reader.h"
#include "formats/sample/records.h"
#include "formats/sample/symbol_table.h"

namespace profuse::sample::binary {

class RecordReader {
 public:
  // Records are charged to `budget`, because a decoded record takes many times the bytes that it is stored
  // in, and those bytes may themselves have been decompressed.
  RecordReader(const Limits& limits, MemoryBudget& budget, Records& out)
      : limits_(&limits), budget_(&budget), out_(&out) {}

  Summary read_summary(Reader& in);
  void read_names(Reader& in, u64 flags);
  void read_contexts(Reader& in);
  // Reads functions up to the end of `in`, and returns how many there were.
  u64 read_functions(Reader& in, bool has_vtables);
  void read_metadata(Reader& in, u64 flags);

 private:
  struct Context {
    u32 symbol = 0;
    u32 first_caller = 0;
    u32 callers = 0;
  };
  // The caller's record (no_record for a function), the call site, and the body's name or context index.
  using BodyKey = std::tuple<size_t, Location, u64>;

  [[nodiscard]] bool has_contexts() const { return (out_->traits & trait::contexts) != 0; }
  // Reads the length of a list, and charges the budget `item_size` bytes for each of its items.
  u64 read_length(Reader& in, size_t item_size, const char* what) {
    const u64 length = in.uleb128(what);
    // Charge for no more items than the bytes can hold. A larger length is damage, which is reported as such
    // when the bytes run out.
    budget_->take(std::min<u64>(length, in.rest().size()) * item_size);
    return length;
  }
  u32 read_symbol(Reader& in) const;
  size_t read_body(Reader& in, Location call_site, u32 symbol, u64 depth, bool has_vtables);
  void read_named_counts(Reader& in, Location location, Kind kind);
  void index_callees(size_t body);
  void read_metadata_of(Reader& in, u64 flags, const BodyKey& key, u64 depth);

  const Limits* limits_;
  MemoryBudget* budget_;
  Records* out_;
  size_t first_name_ = 1;
  size_t names_ = 0;
  bool has_empty_name_ = false;
  std::vector<Context> contexts_;
  std::vector<std::pair<u64, size_t>> functions_;  // each one's index in the file, and its record
  absl::flat_hash_map<BodyKey, size_t> bodies_;    // made only if there is metadata
};

}  // namespace profuse::sample::binary
