#include "pipeline/store/writers.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "formats/common/text.h"

namespace profuse::collect {
namespace {

bool is_remote(const struct statfs& system) {
  // The headers of older kernels lack the first four, and all lack the others.
  constexpr u32 ceph = 0x00c36400;
  constexpr u32 cifs = 0xff534d42;
  constexpr u32 smb2 = 0xfe534d42;
  constexpr u32 fuse = 0x65735546;
  constexpr u32 lustre = 0x0bd00bd0;
  constexpr u32 gpfs = 0x47504653;
  constexpr auto remote =
      std::to_array<u32>({NFS_SUPER_MAGIC, AFS_FS_MAGIC, V9FS_MAGIC, ceph, cifs, smb2, fuse, lustre, gpfs});
  return std::ranges::find(remote, static_cast<u32>(system.f_type)) != remote.end();
}

}  // namespace

bool is_remote(const Path& directory) {
  struct statfs system{};
  return ::statfs(directory.c_str(), &system) == 0 && is_remote(system);
}

// The kernel grants a read lease only if no process has the file open for writing, and a shared mapping keeps
// its file open. The lease ends with the descriptor. A process that opens the file meanwhile would have us
// sent SIGIO, which kills, so a signal that is ignored by default is asked for.
Writers::State Writers::of(const Path& file) {
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!descriptor.is_open() && is_missing(errno)) return State::none;  // another collector has claimed it
  const int number = descriptor.number();
  struct statfs system{};
  struct stat status{};
  if (::fstatfs(number, &system) != 0 || ::fstat(number, &status) != 0 || is_remote(system))
    return State::unknown;
  // On overlayfs a mapping keeps only the underlying file open, which a lease does not see.
  if (system.f_type == OVERLAYFS_SUPER_MAGIC && is_mapped(status.st_ino)) return State::present;
  if (::fcntl(number, F_SETSIG, SIGURG) == 0 && ::fcntl(number, F_SETLEASE, F_RDLCK) == 0) return State::none;
  if (errno == EAGAIN) return State::present;
  return is_mapped(status.st_ino) ? State::present : State::unknown;
}

// Devices are not compared, because overlayfs shows another one in a process's maps. A chance match only
// delays the file.
bool Writers::is_mapped(ino_t inode) {
  if (mapped_) return mapped_->contains(inode);
  mapped_.emplace();
  for (const Path& process : entries_of("/proc")) {
    if (!parse_number(process.filename().native())) continue;
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
      const std::vector<std::string_view> fields = split(line, " ");
      if (fields.size() > 4 && fields[1].starts_with("rw") && fields[1].ends_with('s'))
        mapped_->insert(parse_number(fields[4]).value_or(0));
    }
  }
  return mapped_->contains(inode);
}

// A copy may be given a time in the future, which the time of its last change then stands in for.
std::chrono::milliseconds quiet_time_left(const struct stat& status, std::chrono::milliseconds period,
                                          QuietSince since) {
  using namespace std::chrono;
  const auto since_epoch = [](const timespec& time) {
    return seconds(time.tv_sec) + floor<milliseconds>(nanoseconds(time.tv_nsec));
  };
  milliseconds start = since_epoch(status.st_ctim);
  if (since == QuietSince::write) start = std::min(start, since_epoch(status.st_mtim));
  const auto now = floor<milliseconds>(system_clock::now().time_since_epoch());
  return std::clamp(start + period - now, milliseconds(0), period);
}

}  // namespace profuse::collect
