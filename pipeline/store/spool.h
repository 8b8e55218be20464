// Looks through a spool for the profiles that are finished.
#pragma once

#include <functional>

#include "pipeline/options.h"
#include "pipeline/store/writers.h"

namespace profuse::diag {
inline constexpr Diagnostic left_in_spool{"left-in-spool"};
}  // namespace profuse::diag

namespace profuse::collect {

// Where programs leave profiles: a directory with all below it, or one file.
struct Spool {
  static Spool named(const std::string& path);
  [[nodiscard]] Path path() const { return only.empty() ? directory : directory / only; }

  Path directory;
  std::string only{};       // the name of the one file
  bool is_private = false;  // collect made it for a command, so everything in it is meant as a profile
  bool has_roots = false;   // as in Input
};

struct SpoolFile {
  Path name;  // relative to the spool's directory
  Stamp stamp;
  std::string_view stray_family{};  // as in FirstLook
};

struct ScanRules {
  const Selection* selection = nullptr;
  std::chrono::milliseconds quiet_period{};
  bool only_reads = false;  // the files will not be moved, so a link to one is as good as the file
  const std::set<Stamp>* refused = nullptr;           // files that an earlier look found of no use
  std::function<void(const Path&)> before_listing{};  // called for each directory
  bool postpones_roots = false;                       // a private spool's folder of roots is left for later
};

struct Scan {
  std::vector<SpoolFile> finished;
  std::vector<Path> unfinished;
  std::chrono::milliseconds quiet_time_left{};  // until the last of them that may be finished can be taken
  std::set<Stamp> refused;                      // what the next look need not examine
  // Some file is no stray, and is unfinished, or is empty but named as a profile.
  bool expects_profiles = false;
};

// Throws an Error if collecting the spool would take the files of a store.
void check_is_no_store(const Spool& spool);

// Returns the batch folders that runs of collect have left in the spool.
std::vector<Path> find_batch_folders(const Spool& spool);

Scan scan(const Spool& spool, const ScanRules& rules, Diagnostics& diagnostics);

}  // namespace profuse::collect
