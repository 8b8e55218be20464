// A thread beside the job that shows its progress on a terminal, and ends it cleanly on SIGINT, SIGTERM or
// SIGHUP.
#pragma once

#include <csignal>
#include <thread>

#include "pipeline/cli/abort_handler.h"
#include "pipeline/report.h"
#include "stages/common/file.h"

namespace profuse::cli {

// Construct it before starting any other thread, so that those threads inherit its blocked signals.
class Supervisor {
 public:
  Supervisor(const Progress& progress, AbortHandler& abort_handler);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  Supervisor(Supervisor&&) = delete;
  Supervisor& operator=(Supervisor&&) = delete;
  ~Supervisor();

 private:
  void watch();
  void show_progress();
  void erase_progress();
  [[noreturn]] void die_of(int signal);

  const Progress* progress_;
  AbortHandler* abort_handler_;
  sigset_t handled_{};
  Descriptor signals_;
  Descriptor stop_;
  Clock::time_point start_ = Clock::now();
  bool is_showing_ = false;
  std::thread thread_;
};

}  // namespace profuse::cli
