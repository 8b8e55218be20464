#include "pipeline/cli/signals.h"

#include <atomic>
#include <csignal>

#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include "pipeline/cli/console.h"

namespace profuse::diag {
constexpr Diagnostic cannot_run_command{"cannot-run-command"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

constexpr std::array passed_signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

std::atomic<int> wakeup_descriptor = -1;
std::atomic<bool> is_stop_asked = false;
std::atomic<pid_t> child_process = 0;

// A terminal sends its signals to the whole process group, so the child has those already.
void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  if (signal != SIGCHLD) {
    if (signal != SIGUSR1 && signal != SIGUSR2) is_stop_asked = true;
    const bool is_from_keyboard = info->si_code == SI_KERNEL && signal != SIGHUP;
    if (const pid_t child = child_process; child != 0 && !is_from_keyboard) ::kill(child, signal);
  }
  ::eventfd_write(wakeup_descriptor, 1);
  errno = saved;
}

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void handle(int signal) {
  signal_wakeup();
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> lines;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string line = *entry;
    if (!variables.contains(line.substr(0, line.find('=')))) lines.push_back(line);
  }
  for (const auto& [name, value] : variables) lines.push_back(name + '=' + value);
  return lines;
}

}  // namespace

int signal_wakeup() {
  if (wakeup_descriptor < 0) wakeup_descriptor = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (wakeup_descriptor < 0)
    throw Error(diag::system_error, "signals cannot be watched: {}", describe_errno(errno));
  return wakeup_descriptor;
}

void catch_stop_signals() {
  handle(SIGINT);
  handle(SIGTERM);
  if (!is_ignored(SIGHUP)) handle(SIGHUP);
}

bool stop_was_asked() { return is_stop_asked; }

// The signals are blocked until the child's id is known, so that none is lost meanwhile. The child must not
// inherit that mask, nor the two signals that profuse itself ignores.
Child::Child(const Arguments& command, const std::map<std::string, std::string>& variables) {
  sigset_t passed{};
  sigset_t mask{};
  sigset_t restored{};
  for (const int signal : passed_signals) sigaddset(&passed, signal);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&restored, signal);
  ::pthread_sigmask(SIG_BLOCK, &passed, &mask);
  handle(SIGCHLD);
  for (const int signal : passed_signals) {
    if (!is_ignored(signal)) handle(signal);
  }
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  ::posix_spawnattr_setsigmask(&attributes, &mask);
  Arguments words = command;
  std::vector<std::string> environment = environment_with(variables);
  const int code = ::posix_spawnp(&process_, words.front().c_str(), nullptr, &attributes,
                                  pointers_to(words).data(), pointers_to(environment).data());
  ::posix_spawnattr_destroy(&attributes);
  if (code == 0) child_process = process_;
  ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if (code == 0) return;
  print_error(Message(diag::cannot_run_command, "{}: cannot run the command: {}", command.front(),
                      describe_errno(code)));
  status_ = code == ENOENT ? 127 : 126;
}

int Child::wait() {
  reap(true);
  return status_.value_or(EXIT_FAILURE);
}

// Signals stop going to the child before it is reaped, after which its id may be another process's.
bool Child::reap(bool waits) {
  if (status_) return true;
  siginfo_t info{};
  ::waitid(P_PID, static_cast<id_t>(process_), &info, WEXITED | WNOWAIT | (waits ? 0 : WNOHANG));
  if (info.si_pid == 0) return false;
  child_process = 0;
  ::waitpid(process_, nullptr, 0);
  status_ = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
  return true;
}

}  // namespace profuse::cli
