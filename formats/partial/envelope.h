// A partial merge: the sums of some inputs, before anything was capped, chosen or dropped.
//
//   "\x89PROFUSE", u32 version, then one zstd frame with a checksum. It holds, as codec.h stores them:
//
//   merged files, their bytes;  the number of files in each format;  for each skipped file its path, reason,
//   bytes and kind;  from version 2, the number of excluded files and the id of each skipped file's reason;
//   and, to the end, the family's payload, which is nothing if no file had a record
//
// The lowest version that holds everything is written, so that older releases read what they can.
// BOLT's payload is its own fdata or YAML. Those of the others are in stages/*/partial.h. Every version
// must stay readable.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/common/integers.h"

namespace profuse::partial {

inline constexpr u32 newest_version = 2;

// These numbers are stored. Version 1 has only the first two.
enum class SkipKind : u8 { bad = 0, empty = 1, vanished = 2, special = 3 };

struct Skipped {
  std::string path;
  std::string reason;
  u64 bytes = 0;
  SkipKind kind = SkipKind::bad;
  std::string id{};  // of the reason; empty if a partial merge of version 1 brought it

  friend auto operator<=>(const Skipped&, const Skipped&) = default;
};

// The files that a merge stands for.
struct Manifest {
  void add(const Manifest& other);
  [[nodiscard]] u64 count(SkipKind kind) const;
  [[nodiscard]] u32 min_version() const { return excluded > 0 || !skipped.empty() ? 2 : 1; }

  u64 merged = 0;
  u64 merged_bytes = 0;  // after decompression
  std::map<std::string, u64> formats;
  std::vector<Skipped> skipped;
  u64 excluded = 0;  // by a filter
};

// True also for a file cut inside the magic.
bool looks_like(std::string_view bytes);

std::string header(u32 version);

struct Envelope {
  u32 version = 0;
  std::string_view frame;
};

// Checks the header.
Envelope open_envelope(std::string_view bytes);

std::string write_manifest(Manifest manifest, u32 version);
// Leaves `content` at the payload.
Manifest read_manifest(std::string_view& content, u32 version);

}  // namespace profuse::partial
