#include "pipeline/store/watch.h"

#include <cstring>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include "stages/read/store_layout.h"

namespace profuse::collect {
namespace {

using std::chrono::milliseconds;

// What has arrived in the watched directories since the last round.
class Arrivals {
 public:
  [[nodiscard]] int descriptor() const { return events_.number(); }

  void start_round() {
    has_any = false;
    misses_some = false;
    bytes = 0;
    sizes_.clear();
  }

  void add_directory(const Path& directory) {
    constexpr u32 wanted = IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE | IN_DELETE_SELF | IN_MOVE_SELF;
    const int number = ::inotify_add_watch(descriptor(), directory.c_str(), wanted);
    if (number >= 0) directories_[number] = directory;
    misses_some |= number < 0 || is_remote(directory);
  }

  void read_events() {
    std::array<char, size_t{16} << 10U> buffer{};
    const ssize_t size = ::read(descriptor(), buffer.data(), buffer.size());
    for (ssize_t offset = 0; offset < size;) {
      inotify_event event{};
      std::memcpy(&event, buffer.data() + offset, sizeof event);
      add(event, event.len > 0 ? buffer.data() + offset + sizeof event : "");
      offset += static_cast<ssize_t>(sizeof event + event.len);
    }
  }

  bool has_any = false;
  bool misses_some = false;  // some directory cannot be watched, so it has to be polled
  u64 bytes = 0;

 private:
  void add(const inotify_event& event, std::string_view name) {
    if (store_layout::is_private(name)) return;
    has_any = true;
    const auto directory = directories_.find(event.wd);
    if (directory == directories_.end()) return;
    const Path path = directory->second / name;
    if ((event.mask & IN_IGNORED) != 0) {
      directories_.erase(directory);
    } else if ((event.mask & IN_ISDIR) != 0) {
      add_directory(path);
    } else if ((event.mask & IN_CREATE) == 0) {
      const std::optional<struct stat> status = status_of(path, STDIN_FILENO);
      const auto size = static_cast<u64>(status ? status->st_size : 0);
      bytes += size - std::exchange(sizes_[path], size);
    }
  }

  Descriptor events_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  std::map<int, Path> directories_;
  std::map<Path, u64> sizes_;  // a pool is closed many times, but takes its room once
};

int timeout_until(Clock::time_point deadline) {
  if (deadline == Clock::time_point::max()) return -1;
  return static_cast<int>(std::max<i64>(std::chrono::ceil<milliseconds>(deadline - Clock::now()).count(), 0));
}

}  // namespace

void watch(Collector& collector, std::span<const Spool> spools, Pace pace, int wake,
           const std::function<bool()>& should_stop) {
  // No event comes when a quiet period ends, or when a mapping on overlayfs does.
  constexpr std::chrono::seconds polling_period{5};
  constexpr int idle_per_busy = 10;
  Arrivals arrivals;
  while (!should_stop()) {
    const Clock::time_point start = Clock::now();
    const Round how{[&](const Path& directory) { arrivals.add_directory(directory); },
                    arrivals.bytes >= pace.bytes, true};
    arrivals.start_round();
    const Backlog backlog = collector.collect(spools, how);
    const Clock::time_point end = Clock::now();
    const Clock::duration delay = std::max<Clock::duration>(pace.delay, idle_per_busy * (end - start));
    Clock::time_point deadline = Clock::time_point::max();
    if (arrivals.misses_some || !backlog.unfinished.empty() || collector.open_batch)
      deadline = end + std::max<Clock::duration>(delay, polling_period);
    while (arrivals.bytes < pace.bytes && Clock::now() < deadline && !should_stop()) {
      std::array<pollfd, 2> sources = {{{arrivals.descriptor(), POLLIN, 0}, {wake, POLLIN, 0}}};
      if (::poll(sources.data(), sources.size(), timeout_until(deadline)) <= 0) continue;
      if (eventfd_t count = 0; sources[1].revents != 0) ::eventfd_read(wake, &count);
      if (sources[0].revents != 0) arrivals.read_events();
      if (arrivals.has_any) deadline = std::min(deadline, Clock::now() + delay);
    }
  }
}

}  // namespace profuse::collect
