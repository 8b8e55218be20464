// Heap profiles as `show` and `diff` see them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "stages/inspect/inspection.h"
#include "stages/memprof/merge.h"

namespace profuse::memprof {

inline constexpr Part heap_part{"heap", "heap", "--memory"};

// The details of raw dumps that a listing shows but a merged profile does not hold.
struct DumpDetails {
  // `contexts` are what stacks.read() returned for the dumps.
  void add(std::span<const Dump> dumps, std::span<const ResolvedContext> contexts, const StackCache& stacks,
           InputIndex input);
  void add(DumpDetails other);

  std::map<InputIndex, std::vector<Segment>> segments;  // with each build id once
  std::set<std::string> build_ids;                      // owns the strings that the segments point to
  std::map<Guid, std::string> names;
  u64 version = 0;
};

// Each allocation counts for the function that makes it. The listing is in llvm-profdata's layout.
Inspection inspect(Merged merged, const DumpDetails& dumps, const InspectOptions& options,
                   bool wants_listing);

}  // namespace profuse::memprof
