// Heap profiles as `show` and `diff` see them.
#pragma once

#include <map>
#include <set>
#include <string>

#include "stages/inspect/inspection.h"
#include "stages/memprof/merge.h"

namespace profuse::memprof {

inline constexpr Part heap_part{"heap", "heap", "--memory"};

// What a listing shows of the files, but a merged profile does not hold.
struct FileDetails {
  // `contexts` are what stacks.read() returned for the dumps.
  void add(std::span<const Dump> dumps, std::span<const ResolvedContext> contexts, const StackCache& stacks,
           InputIndex input);
  void add(const Profile& stored, std::span<const SitePlace> sites, InputIndex input);
  void add(FileDetails other);

  // The function of each site and a hash of the site, in each file's order.
  std::map<InputIndex, std::vector<std::pair<Guid, u64>>> site_order;
  // Only raw dumps have the rest.
  std::map<InputIndex, std::vector<Segment>> segments;  // with each build id once
  std::set<std::string> build_ids;                      // owns the strings that the segments point to
  std::map<Guid, std::string> names;
  u64 version = 0;
};

struct Description {
  Profile profile;
  std::vector<std::pair<Guid, Record>> records;  // in the files' order, as are their sites
  FileDetails files;
};

// Each allocation counts for the function that makes it.
Inspection digest(const Merged& merged, const FileDetails& files, const InspectOptions& options);

std::shared_ptr<const Description> describe(Merged merged, FileDetails files);

}  // namespace profuse::memprof
