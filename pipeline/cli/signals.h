// Signals for a command that runs until it is told to stop, or beside a child process.
#pragma once

#include <map>
#include <optional>

#include <sys/types.h>

#include "pipeline/cli/response_files.h"

namespace profuse::cli {

// Returns an eventfd that is signalled whenever stop_was_asked() or Child::has_ended() may have changed.
int signal_wakeup();

// From now on SIGINT and SIGTERM only ask the process to stop, as does SIGHUP unless it is ignored.
void catch_stop_signals();
// Whether one of those, or one that a Child passes on and that means stop, has arrived.
bool stop_was_asked();

// A child process, to which the signals that would end this one are passed on. There can be only one.
class Child {
 public:
  // Starts the command with these variables added to the environment. If that fails, it prints why, and the
  // child has ended.
  Child(const Arguments& command, const std::map<std::string, std::string>& variables);

  bool has_ended() { return reap(false); }
  // Returns the exit status as a shell gives it: 128 plus the number of a signal that killed the child, and
  // 126 or 127 if it could not be started.
  int wait();

 private:
  bool reap(bool waits);

  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace profuse::cli
