// What the decode stage learns about a file besides its counts, in terms that every family shares.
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

// One respect in which files must agree for their counts to mean the same thing.
struct Trait {
  std::string_view conflict;  // a literal that names the respect: "cannot mix A with B"
  std::string value;          // completes the sentence "FILE ..."
  const Diagnostic* diagnostic = &diag::incompatible_profiles;
};

struct FileFacts {
  std::string format;       // with its version
  bool is_partial = false;  // set before decoding: options for each input have acted on it already
  bool has_records = false;
  std::vector<Trait> traits;
  std::vector<Message> warnings;
};

// Throws an Error unless the file is a partial merge just when it has the magic of a payload.
bool is_payload(bool has_magic, const FileFacts& facts);

// Text formats have no other sign of having been cut short.
void check_last_line(std::string_view text, FileFacts& facts);
Message missing_end_marker();

}  // namespace profuse
