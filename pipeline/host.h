// What the machine, and the container on it, let this process use.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "formats/common/integers.h"

namespace profuse {

// Returns the number of processors in the affinity mask, or fewer if a cgroup's quota would throttle that
// many.
unsigned usable_processors();

// The same, unless the variable PROFUSE_PROCESSORS gives another number.
unsigned assumed_processors();

// The tightest CPU quota on this process's cgroup and those above it, rounded up to whole processors.
// `root` is where /proc and /sys are.
std::optional<unsigned> cgroup_processors(const std::filesystem::path& root = "/");

// The tightest memory limit on this process's cgroup and those above it.
std::optional<u64> cgroup_memory(const std::filesystem::path& root = "/");

// Returns how many bytes the machine, the cgroup and ulimit leave for a job's own data.
u64 usable_memory();

// Returns the lower of the limits that `ulimit -v` and `-d` set, or the largest number if there is none.
u64 address_space();

// Returns the user and system time of all this process's threads.
std::chrono::microseconds processor_time();

// The most resident memory that this process has had, in bytes.
u64 peak_memory();

}  // namespace profuse
