// The result of reading one file: its call trees, flattened in file order. The lists are reused from file to
// file, so that reading allocates nothing. A key may appear twice.
#pragma once

#include <optional>
#include <vector>

#include "formats/common/text.h"
#include "formats/common/zlib.h"
#include "formats/sample/encoding.h"
#include "formats/sample/profile.h"

namespace profuse::sample {

struct Record {
  Location location = 0;
  u64 count = 0;  // a body's total
  u32 index = 0;  // in `headers` for a body, and otherwise in `symbols`
  Kind kind = Kind::position;
};

// The fields of a body that do not fit in its Record.
struct BodyHeader {
  u32 symbol = 0;
  u32 end = 0;  // one past the last record that belongs to this body
  u64 head = 0;
  u64 timestamp = 0;
  u64 checksum = 0;
  u32 attributes = 0;
  u32 first_caller = 0;
  u32 callers = 0;
  bool is_flat = false;
};

// LLVM's tools write a name that is known only by its hash as that decimal number. Few hashes fit in 32 bits,
// so a smaller number is taken as a name.
inline Symbol llvm_symbol(std::string_view name) {
  const u64 hash =
      !name.empty() && name.front() > '0' && name.front() <= '9' ? parse_number(name).value_or(0) : 0;
  return hash >> 32U != 0 ? Symbol{.hash = hash} : Symbol{name};
}

struct Records {
  static constexpr u32 no_symbol = 0;

  void clear() {
    symbols.assign(1, {});
    records.clear();
    headers.clear();
    callers.clear();
    traits = 0;
    working_set.reset();
    symbol_lists.clear();
    storage.clear();
    warnings.clear();
  }
  // Appends a record field by field. Building it on the stack and copying it would stall, because the wide
  // load has to wait for the narrow stores.
  void add(Location location, u64 count, u32 index, Kind kind) {
    Record& record = records.emplace_back();
    record.location = location;
    record.count = count;
    record.index = index;
    record.kind = kind;
  }
  // Starts a body, and returns its record's index, for close().
  size_t open(Location call_site, u32 symbol, u64 total = 0) {
    add(call_site, total, static_cast<u32>(headers.size()), Kind::body);
    headers.emplace_back().symbol = symbol;
    return records.size() - 1;
  }
  void close(size_t body) { header_of(body).end = static_cast<u32>(records.size()); }
  BodyHeader& header_of(size_t body) { return headers[records[body].index]; }

  Encoding encoding = Encoding::gcov_1;
  std::vector<Symbol> symbols;  // views into the file; one may be listed twice
  std::vector<Record> records;
  std::vector<BodyHeader> headers;
  std::vector<std::pair<u32, Location>> callers;  // symbols and call sites
  u32 traits = 0;
  std::optional<WorkingSet> working_set;
  std::vector<std::string_view> symbol_lists;  // of NUL-terminated names
  std::vector<Inflated> storage;               // sections that were compressed
  std::vector<Message> warnings;
};

}  // namespace profuse::sample
