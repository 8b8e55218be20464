// What a reader makes of one file: its call trees, flattened in the order of the file. The lists are used again
// for file after file, so that reading allocates nothing. A key may come twice.
#pragma once

#include <optional>
#include <vector>

#include "formats/common/error.h"
#include "formats/sample/encoding.h"
#include "formats/sample/profile.h"

namespace profuse::sample {

struct Record {
  Location location = 0;
  u64 count = 0;  // a body's total
  u32 index = 0;  // in `headings` for a body, and otherwise in `symbols`
  Kind kind = Kind::position;
};

// What else there is to say of a body.
struct Heading {
  u32 symbol = 0;
  u32 end = 0;  // past the last of the records that follow the body's own and belong to it
  u64 head = 0;
  u64 timestamp = 0;
};

struct Records {
  static constexpr u32 no_symbol = 0;

  void clear() {
    symbols.assign(1, {});
    records.clear();
    headings.clear();
    working_set.reset();
    warnings.clear();
  }
  // Starts a body, and returns its record's index, for close().
  size_t open(Location call_site, u32 symbol, u64 total = 0) {
    records.push_back({call_site, total, static_cast<u32>(headings.size()), Kind::body});
    headings.push_back({.symbol = symbol});
    return records.size() - 1;
  }
  void close(size_t body) { heading_of(body).end = static_cast<u32>(records.size()); }
  Heading& heading_of(size_t body) { return headings[records[body].index]; }

  Encoding encoding = Encoding::gcov_1;
  std::vector<Symbol> symbols;  // views into the file; one may be listed twice
  std::vector<Record> records;
  std::vector<Heading> headings;
  std::optional<WorkingSet> working_set;
  std::vector<Message> warnings;
};

}  // namespace profuse::sample
