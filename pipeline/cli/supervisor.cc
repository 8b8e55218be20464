#include "pipeline/cli/supervisor.h"

#include <cerrno>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

#include "formats/common/text.h"
#include "pipeline/cli/console.h"

namespace profuse::cli {

Supervisor::Supervisor(const Progress& progress, AbortHandler& abort_handler)
    : progress_(&progress), abort_handler_(&abort_handler), stop_(::eventfd(0, EFD_CLOEXEC)) {
  sigemptyset(&handled_);
  for (const int signal : ending_signals) {
    // Leave a signal alone if it is ignored, as it is under nohup or a shell's &.
    if (struct sigaction action{}; ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&handled_, signal);
  }
  signals_ = Descriptor(::signalfd(-1, &handled_, SFD_CLOEXEC));
  if (!signals_.is_open() || !stop_.is_open())
    throw Error(diag::system_error, "signals cannot be watched: {}", describe_errno(errno));
  ::pthread_sigmask(SIG_BLOCK, &handled_, nullptr);
  thread_ = std::thread([this] { watch(); });
}

Supervisor::~Supervisor() {
  ::eventfd_write(stop_.number(), 1);
  thread_.join();
  ::pthread_sigmask(SIG_UNBLOCK, &handled_, nullptr);
}

void Supervisor::watch() {
  constexpr int milliseconds_between_updates = 250;
  const int timeout = ::isatty(STDERR_FILENO) != 0 ? milliseconds_between_updates : -1;
  for (;;) {
    std::array<pollfd, 2> events = {{{signals_.number(), POLLIN, 0}, {stop_.number(), POLLIN, 0}}};
    if (::poll(events.data(), events.size(), timeout) == 0) show_progress();

    signalfd_siginfo received{};
    if (events[0].revents != 0 && ::read(signals_.number(), &received, sizeof received) > 0)
      die_of(static_cast<int>(received.ssi_signo));
    if (events[1].revents != 0) break;
  }
  erase_progress();
}

void Supervisor::show_progress() {
  const u64 files = progress_->files;
  const u64 started = progress_->files_started;
  const u64 finished = progress_->finished;
  if (files == 0) return;
  const double elapsed = seconds(Clock::now() - start_);
  // How many members an archive has is known only at its end.
  std::string line = finished > started + 1 && started == files
                         ? plural(finished, "file")
                         : fmt::format("{} of {}", std::min(finished, started), plural(files, "file"));
  line += fmt::format(", {}/s", in_units(static_cast<u64>(static_cast<double>(progress_->bytes) / elapsed)));
  if (started > 0 && started < files) {
    line += fmt::format(", {:.0f} s left",
                        elapsed * static_cast<double>(files - started) / static_cast<double>(started));
  }
  write_all(STDERR_FILENO, "\rprofuse: " + line + "\x1b[K");
  is_showing_ = true;
}

void Supervisor::erase_progress() {
  if (std::exchange(is_showing_, false)) write_all(STDERR_FILENO, "\r\x1b[K");
}

void Supervisor::die_of(int signal) {
  erase_progress();
  abort_handler_->on_signal(signal);
  ::pthread_sigmask(SIG_UNBLOCK, &handled_, nullptr);
  std::ignore = std::raise(signal);
  std::_Exit(128 + signal);  // a container's first process does not die of its own signals
}

}  // namespace profuse::cli
