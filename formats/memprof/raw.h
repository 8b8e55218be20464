// MemProf's raw dumps, which the runtime of -fmemory-profile writes. A file is one or more, back to back.
// Integers are little-endian u64 unless said otherwise, and nothing is aligned.
//
//   header    magic, version, size of the dump, offsets from its start of the segments, blocks and stacks
//   segments  how many; for each module's executable segment, the main program's first: start, end,
//             load bias, length of the build id, 32 bytes of build id
//   blocks    how many; for each a stack id, the fields of block.h, and the buckets of its access histogram
//   stacks    how many; for each an id that is private to the process, a depth, and the addresses,
//             innermost first
//
//   version  LLVM      change
//   1, 2     14 to 16  no build ids, so not read
//   3        17, 18    blocks have 25 fields
//   4        19 to 21  27 fields; histograms of u64
//   5        22, 23    histograms of u16, each 12 bits shifted left by the other 4
#pragma once

#include <vector>

#include "formats/common/error.h"
#include "formats/memprof/block.h"

namespace profuse::memprof {

struct Segment {
  // An address in a stack is that of the last byte of a call.
  [[nodiscard]] bool holds(u64 address) const { return address > start && address <= end; }

  u64 start = 0;
  u64 end = 0;
  u64 bias = 0;
  std::string_view build_id;
};

// Views into the file.
struct RawContext {
  const char* block = nullptr;
  std::string_view histogram;
  std::string_view addresses;
};

struct Dump {
  [[nodiscard]] Block block_of(const RawContext& context) const;
  [[nodiscard]] std::vector<u64> histogram_of(const RawContext& context) const;

  u64 version = 0;
  std::vector<Segment> segments;
  std::vector<RawContext> contexts;
};

bool looks_like_raw(std::string_view bytes);

std::vector<Dump> read_raw(std::string_view bytes);

}  // namespace profuse::memprof
