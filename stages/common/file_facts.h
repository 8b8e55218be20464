// The input of the decode stage, and what that stage finds out about a file besides its counts.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic incompatible_profiles{
    "incompatible-profiles", "their counts mean different things; merge each kind on its own",
    Topic::conflict};
}  // namespace profuse::diag

namespace profuse {

struct ByteRange {
  u64 first = 0;
  u64 end = 0;
};

inline constexpr size_t skimmed_head = 4096;

// One input, decompressed.
struct InputFile {
  // Options that act on inputs must not be applied to a partial merge, because they already have been.
  [[nodiscard]] bool is_partial() const { return partial_version != 0; }

  std::string_view bytes{};  // of a partial merge, only the family's payload
  // The path within the file's root, which is the named directory or the innermost archive in which it was
  // found. For a file that has no root, it is the base name. It has no suffix of compression.
  std::string path{};
  u32 partial_version = 0;  // 0 unless it is a partial merge
  // If this is set, only the first `skimmed_head` bytes have been read, and the decoder must ask for each
  // further range that it looks at. See Claim::may_be_skimmed.
  std::function<void(ByteRange)> fetch{};
  // Returns what holds the bytes, for a decoder that needs them beyond the lane's next file. If this is not
  // set, the caller keeps them for as long as it uses the stages.
  std::function<std::shared_ptr<const void>()> keep{};
  bool is_alone = false;  // the job has no other file, so nothing is worth caching
  bool is_in_root = false;
};

// One property on which files must agree for their counts to mean the same thing.
struct Trait {
  std::string_view conflict;  // a literal that names the property: "cannot mix A with B"
  std::string value;          // completes the sentence "FILE ..."
  const Diagnostic* diagnostic = &diag::incompatible_profiles;
};

// The value of each property, by Trait::conflict.
using Traits = std::map<std::string_view, std::string>;

// Returns a message if `ours` differ in some property from `theirs`. The two names are subjects of a
// sentence.
std::optional<Message> find_conflict(const Traits& ours, std::string_view our_name, const Traits& theirs,
                                     std::string_view their_name);

// The build ids of the binaries that a profile is from, as bytes.
using BinaryIds = std::set<std::string>;

struct FileFacts {
  [[nodiscard]] Traits trait_values() const;

  std::string format{};      // with its version
  std::string readers{};     // the tools that read that format{}; empty if it is only for merging
  bool has_records = false;  // decode must set it, or the file is passed over as empty
  std::vector<Trait> traits{};
  std::vector<Message> warnings{};
  BinaryIds binary_ids{};
  u64 files = 1;  // that it stands for
};

// Returns whether the input is a partial merge. Throws an Error if that disagrees with `has_magic`, which
// says whether its bytes start with the magic of the family's payload.
bool is_payload(bool has_magic, const InputFile& input);

// Warns if the last line has no newline, which is the only sign of truncation that a text format shows.
void check_last_line(std::string_view text, FileFacts& facts);
Message missing_end_marker();

}  // namespace profuse
