#include "pipeline/host.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

void join_version_2_group(const Scratch& root) {
  root.write("proc/self/cgroup", "0::/jobs/nightly\n");
  root.write("proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
}

TEST_CASE("the tightest version 2 quota on the way to the root counts, rounded up") {
  const Scratch root;
  join_version_2_group(root);
  root.write("sys/fs/cgroup/jobs/nightly/cpu.max", "max 100000\n");
  CHECK(cgroup_processors(root.path()) == std::nullopt);
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  CHECK(cgroup_processors(root.path()) == 3U);
  root.write("sys/fs/cgroup/jobs/nightly/cpu.max", "5000 100000\n");
  CHECK(cgroup_processors(root.path()) == 1U);
}

TEST_CASE("a version 1 quota is found where a container mounts its own group") {
  const Scratch root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  root.write("proc/self/mountinfo",
             "1 2 0:3 /other /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
             "1 2 0:4 /docker/abc /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK(cgroup_processors(root.path()) == std::nullopt);
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  CHECK(cgroup_processors(root.path()) == 4U);
}

TEST_CASE("the tightest of memory.max and memory.high on the way to the root counts") {
  const Scratch root;
  join_version_2_group(root);
  root.write("sys/fs/cgroup/jobs/nightly/memory.high", "max\n");
  CHECK(cgroup_memory(root.path()) == std::nullopt);
  root.write("sys/fs/cgroup/jobs/nightly/memory.max", "8000\n");
  CHECK(cgroup_memory(root.path()) == 8000U);
  root.write("sys/fs/cgroup/jobs/memory.high", "5000\n");
  CHECK(cgroup_memory(root.path()) == 5000U);
}

TEST_CASE("without cgroups there is no quota") { CHECK(cgroup_processors(Scratch().path()) == std::nullopt); }

}  // namespace
}  // namespace profuse::testing
