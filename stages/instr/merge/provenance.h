// What the inputs say about an instrumentation profile as a whole, besides its records.
#pragma once

#include <map>
#include <set>
#include <string>

#include "formats/instr/profile.h"
#include "formats/instr/versions.h"

namespace profuse::instr {

// Every distinct temporal trace is kept, unless it is certain that the sample is drawn from these sums as
// they are.
struct TraceSums {
  struct Key {
    Trace trace;
    // Whether the input's weight multiplies the trace's. It does for a raw profile, whereas a trace from an
    // indexed or text profile keeps its stored weight.
    bool follows_weight = false;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  void add(const TraceSums& other, u64 weight = 1);

  std::map<Key, u64> copies{};
  u64 stream_size = 0;
  // Of the traces that have been through a draw: the copies that were truncated, and those that are not
  // listed.
  u64 shortened = 0;
  u64 passed_over = 0;
};

struct Provenance {
  void add(const Provenance& other, u64 weight = 1);

  u64 flags = 0;
  u32 indexed_version = 0;          // the highest that an input asked for
  VersionRange front_end_versions;  // the versions that suit every front-end input
  bool has_wide_hashes = false;
  bool has_narrow_hashes = false;
  HashEvidence unsure_hashes;  // pooled from the files that each have too few digests to show their scheme
  std::set<std::string> binary_ids;
  std::set<std::string, std::less<>> vtable_names;
  TraceSums traces;
};

}  // namespace profuse::instr
