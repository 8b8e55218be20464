// Fingerprints that disagree, which shows that the counts are of different versions of a source file.
#pragma once

#include "formats/lcov/section.h"

namespace profuse::diag {
inline constexpr Diagnostic source_changed{"source-changed",
                                           "the source was edited between the runs, so their line numbers "
                                           "may not agree; leave the older coverage out; "
                                           "to merge it all the same, pass --allow-changed-sources",
                                           Topic::conflict};
}  // namespace profuse::diag

namespace profuse::lcov {

// Two texts for one site, the one that was read first before the other.
struct Clash {
  // "line 3 of a.c has two checksums, 'X' and 'Y'"
  [[nodiscard]] std::string describe(std::string_view path) const;

  Fingerprint first;
  Fingerprint second;
};

// Returns the clash at the first site that has one. The fingerprints must be folded.
std::optional<Clash> find_clash(const std::vector<Fingerprint>& fingerprints);

}  // namespace profuse::lcov
