#include "pipeline/host.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include <oneapi/tbb/info.h>
#include <sys/resource.h>
#include <unistd.h>

#include "formats/common/error.h"
#include "stages/common/option_values.h"

namespace profuse {
namespace {

namespace fs = std::filesystem;

bool lists(const std::string& commas, const std::string& word) {
  return ("," + commas + ",").find("," + word + ",") != std::string::npos;
}

// This process's group in the version 1 hierarchy that has `controller`, or in version 2's if that is empty.
std::optional<fs::path> own_group(const fs::path& root, const std::string& controller) {
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (lists(controllers, controller)) return path;
  }
  return std::nullopt;
}

// The directories of this process's cgroup and of those above it, as far up as they are mounted.
std::vector<fs::path> cgroup_directories(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // "ID PARENT DEVICE GROUP MOUNT-POINT ... - TYPE SOURCE OPTIONS"
    const size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped;
    std::string mounted_group;
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> mounted_group >> mount_point;
    std::istringstream(line.substr(separator)) >> skipped >> type >> skipped >> options;
    if (type == "cgroup" && !lists(options, controller)) continue;
    const std::optional<fs::path> group = own_group(root, type == "cgroup" ? controller : "");
    if (!group) continue;

    directories.push_back(root / fs::path(mount_point).relative_path());
    for (const fs::path& part : group->lexically_relative(mounted_group)) {
      if (part == "..") break;
      if (part != ".") directories.push_back(directories.back() / part);
    }
  }
  return directories;
}

}  // namespace

std::optional<unsigned> cgroup_processors(const fs::path& root) {
  std::optional<unsigned> tightest;
  for (const fs::path& directory : cgroup_directories(root, "cpu")) {
    // No limit reads "max" in version 2 and -1 in version 1.
    i64 quota = 0;
    i64 period = 0;
    if (!(std::ifstream(directory / "cpu.max") >> quota >> period)) {
      std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
      std::ifstream(directory / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const auto processors = static_cast<unsigned>((quota + period - 1) / period);
    tightest = std::min(processors, tightest.value_or(processors));
  }
  return tightest;
}

unsigned usable_processors() {
  const auto allowed = static_cast<unsigned>(tbb::info::default_concurrency());
  return std::min(allowed, cgroup_processors().value_or(allowed));
}

unsigned assumed_processors() {
  constexpr u64 most = 1024;
  const char* text = std::getenv("PROFUSE_PROCESSORS");  // NOLINT(concurrency-mt-unsafe): nothing changes it
  if (text == nullptr || *text == '\0') return usable_processors();
  try {
    return static_cast<unsigned>(parse_in_range(text, 1, most));
  } catch (const Error& error) {
    throw error.within("PROFUSE_PROCESSORS");
  }
}

std::optional<u64> cgroup_memory(const fs::path& root) {
  std::optional<u64> tightest;
  for (const fs::path& directory : cgroup_directories(root, "memory")) {
    // Above memory.high the kernel throttles a process that it cannot swap out, almost to a stop.
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      if (u64 limit = 0; std::ifstream(directory / file) >> limit)
        tightest = std::min(limit, tightest.value_or(limit));
    }
  }
  return tightest;
}

u64 usable_memory() {
  u64 usable = static_cast<u64>(::sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(::getpagesize());
  // Leave a margin: a cgroup's limit also covers kernel memory, and ulimit also covers stacks and unused
  // arenas.
  if (const std::optional<u64> limit = cgroup_memory()) usable = std::min(usable, *limit / 8 * 7);
  return std::min(usable, address_space() / 2);
}

u64 address_space() {
  u64 least = std::numeric_limits<u64>::max();
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) least = std::min<u64>(least, limit.rlim_cur);
  }
  return least;
}

std::chrono::microseconds processor_time() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return std::chrono::seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         std::chrono::microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

// Reads VmHWM, because the peak from getrusage() includes that of the process that started this one.
u64 peak_memory() {
  std::ifstream status("/proc/self/status");
  u64 kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace profuse
