// What the inputs say of an instrumentation profile as a whole.
#pragma once

#include <map>
#include <set>
#include <string>

#include "formats/instr/profile.h"
#include "formats/instr/versions.h"

namespace profuse::instr {

// Every distinct temporal trace is kept, because which of them are written is chosen at the end.
struct TraceSums {
  struct Key {
    Trace trace;
    bool follows_weight = false;  // as a raw profile's does; a stored trace keeps its own

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  void add(const TraceSums& other, u64 weight = 1);

  std::map<Key, u64> copies;
  u64 stream_size = 0;
};

struct Provenance {
  void add(const Provenance& other, u64 weight = 1);

  u64 flags = 0;
  u32 indexed_version = 0;          // the highest that an input asked for
  VersionRange front_end_versions;  // those that suit every front-end input
  bool has_wide_hashes = false;
  bool has_narrow_hashes = false;
  HashEvidence unsure_hashes;  // of the files that have too few digests to tell alone
  std::set<std::string> binary_ids;
  std::set<std::string, std::less<>> vtable_names;
  TraceSums traces;
};

}  // namespace profuse::instr
