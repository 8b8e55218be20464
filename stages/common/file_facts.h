// What the decode stage gets, and what it learns about a file besides its counts.
#pragma once

#include <string>
#include <vector>

#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic incompatible_profiles{
    "incompatible-profiles", "their counts mean different things; merge each kind on its own",
    Topic::conflict};
}  // namespace profuse::diag

namespace profuse {

// One input, decompressed.
struct InputFile {
  // Options that act on inputs have already acted on a partial merge.
  [[nodiscard]] bool is_partial() const { return partial_version != 0; }

  std::string_view bytes{};  // of a partial merge, only the family's payload
  // Relative to the root that it was found under: a named directory, or the innermost archive. A file that
  // was named itself has its base name.
  std::string path{};
  u32 partial_version = 0;  // 0 unless it is a partial merge
};

// One respect in which files must agree for their counts to mean the same thing.
struct Trait {
  std::string_view conflict;  // a literal that names the respect: "cannot mix A with B"
  std::string value;          // completes the sentence "FILE ..."
  const Diagnostic* diagnostic = &diag::incompatible_profiles;
};

struct FileFacts {
  std::string format;   // with its version
  std::string readers;  // the tools that read that format; empty if it is only for merging
  bool has_records = false;
  std::vector<Trait> traits;
  std::vector<Message> warnings;
};

// Throws an Error unless the file is a partial merge just when it has the magic of a payload.
bool is_payload(bool has_magic, const InputFile& input);

// Text formats have no other sign of having been cut short.
void check_last_line(std::string_view text, FileFacts& facts);
Message missing_end_marker();

}  // namespace profuse
