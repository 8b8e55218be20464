// A partial merge: the sums of some inputs, before anything was capped, chosen or dropped.
//
//   "\x89PROFUSE", u32 version (1), then one zstd frame with a checksum. It holds, as codec.h stores them:
//
//   merged files, their bytes;  the number of files in each format;  for each skipped file its path, reason,
//   bytes, and whether it was empty;  and, to the end, the family's payload, which is nothing if no file had
//   a record
//
// BOLT's payload is its own fdata or YAML. Those of the others are in stages/merge/*_partial.h. Every version
// must stay readable.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/common/integers.h"

namespace profuse::partial {

inline constexpr u32 version = 1;

struct Skipped {
  std::string path;
  std::string reason;
  u64 bytes = 0;
  bool is_empty = false;

  friend auto operator<=>(const Skipped&, const Skipped&) = default;
};

// The files that a merge stands for.
struct Ledger {
  void add(const Ledger& other);

  u64 merged = 0;
  u64 merged_bytes = 0;  // after decompression
  std::map<std::string, u64> formats;
  std::vector<Skipped> skipped;
};

// True also for a file cut inside the magic.
bool looks_like(std::string_view bytes);

std::string header();
// Checks the header, and returns what follows it.
std::string_view frame_of(std::string_view bytes);

std::string write_ledger(Ledger ledger);
// Leaves `content` at the payload.
Ledger read_ledger(std::string_view& content);

}  // namespace profuse::partial
