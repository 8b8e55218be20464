// A partial merge: the sums of some inputs, before anything was capped, chosen or dropped.
//
//   "\x89PROFUSE", u32 version, then one zstd frame with a checksum. It holds, as codec.h stores them:
//
//   merged files, their bytes;  the number of files in each format;  for each skipped file its path, reason,
//   bytes and kind;  from version 2, the number of excluded files and the id of each skipped file's reason;
//   and, to the end, the family's payload, which is empty if no file had a record
//
// Version 3 has sections: sums that must stay apart until the last merge, because they differ in day, in the
// denominator of their weight, or in build. Its content is in two or more frames, so that the first can be
// read alone:
//
//   index     u32 size of the rest of the index; a manifest as above, of the files that are in no section;
//             the ledger; how many sections, and for each its days since 1970 plus 1 (0 for none),
//             denominator, binary ids, whether it is pooled, its manifest up to the skipped files, and its
//             payload's version and size
//   payloads  of the sections, in order
//
// Version 4 is version 2 with one more number after the manifest: 1 if the merged files would have been
// skipped beside profiles of another family, which a later merge must then do.
//
// The writer uses the lowest version that holds everything, so that older releases read what they can. BOLT's
// payload is its own fdata or YAML, and the other families describe theirs in stages/*/partial.h. Every
// version must stay readable.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/common/day.h"
#include "formats/common/integers.h"

namespace profuse::partial {

inline constexpr u32 newest_version = 4;
inline constexpr u32 version_with_sections = 3;
inline constexpr u32 version_with_strays = 4;

// Partial merges store these numbers. Version 1 has only the first two.
enum class SkipKind : u8 { bad = 0, empty = 1, vanished = 2, special = 3 };

struct Skipped {
  std::string path;
  std::string reason;
  u64 bytes = 0;
  SkipKind kind = SkipKind::bad;
  std::string id{};  // the reason's diagnostic id; empty if read from a partial merge of version 1

  friend auto operator<=>(const Skipped&, const Skipped&) = default;
};

// The files that went into a merge, or were left out of it.
struct Manifest {
  void add(const Manifest& other);
  [[nodiscard]] u64 count(SkipKind kind) const;
  [[nodiscard]] u32 min_version() const;

  u64 merged = 0;
  u64 merged_bytes = 0;  // after decompression
  std::map<std::string, u64> formats{};
  std::vector<Skipped> skipped{};
  u64 excluded = 0;            // by a filter
  bool may_be_strays = false;  // of all the merged files; add() leaves it as it is
};

// Returns true also for a file that ends inside the magic.
bool looks_like(std::string_view bytes);

std::string header(u32 version);

struct Envelope {
  u32 version = 0;
  std::string_view frame;
};

// Checks the header, and returns the version and the compressed frame.
Envelope open_envelope(std::string_view bytes);

std::string write_manifest(Manifest manifest, u32 version);
// Removes the manifest from the start of `content`, which leaves the payload.
Manifest read_manifest(std::string_view& content, u32 version);

// The sums of the files that share a day, a denominator and, in a store, a build.
struct Section {
  std::optional<Day> day{};
  u64 denominator = 1;  // by which the last merge divides the counts
  std::set<std::string> binary_ids{};
  bool is_pooled = false;  // its files do not all have the same binary ids
  Manifest files{};
  u32 payload_version = 1;
  u64 payload_size = 0;
};

// What a store records with a day's sums, so that one rename commits both. A merge ignores it.
struct Ledger {
  // A batch that its sender gave an id.
  struct Receipt {
    u64 batch = 0;   // the batch's random number
    u64 digest = 0;  // of its files' contents
  };

  std::map<std::string, Receipt> receipts;  // by id
  std::set<u64> folders;                    // batch folders that are counted, and may not be deleted yet
};

struct Index {
  Manifest manifest{};
  Ledger ledger{};
  std::vector<Section> sections{};
};

std::string write_index(const Index& index);
// Removes the index from the start of `content`, which leaves the payloads.
Index read_index(std::string_view& content);
// Returns the payload of each section. Throws an Error unless they fill `payloads` exactly.
std::vector<std::string_view> split_payloads(const Index& index, std::string_view payloads);

}  // namespace profuse::partial
