// Prints a message and writes the report when the process must end at once: on a signal, or on an exception
// that nothing can catch. Memory may have run out by then, so the texts are prepared beforehand.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <optional>
#include <string>

#include "pipeline/report.h"
#include "stages/write/output.h"

namespace profuse::cli {

inline constexpr std::array<int, 3> ending_signals = {SIGINT, SIGTERM, SIGHUP};

// Only one may exist at a time.
class AbortHandler {
 public:
  // `report` is the path of the report, or is empty.
  AbortHandler(const Progress& progress, const std::string& report);
  AbortHandler(const AbortHandler&) = delete;
  AbortHandler& operator=(const AbortHandler&) = delete;
  AbortHandler(AbortHandler&&) = delete;
  AbortHandler& operator=(AbortHandler&&) = delete;
  ~AbortHandler();

  // Call this just before writing the real report. If that goes to a stream, the handler will then not write
  // a second one.
  void hand_over_report() { is_handed_over_ = true; }

  // Abandons the outputs, prints the reason and writes the report. The caller must then end the process.
  void on_signal(int signal) noexcept;

  // The handler for std::set_terminate. oneTBB throws from its own threads when the system refuses it a new
  // thread.
  [[noreturn]] static void on_terminate() noexcept;

  // For MergeOptions::abort_for_memory. The limit is profuse's own, so there is still memory for the texts.
  [[noreturn]] static void on_memory_limit(const Message& reason, Report so_far) noexcept;

 private:
  struct Ending {
    std::string line;
    Pieces report;
  };

  [[nodiscard]] Ending prepare(const Message& reason, Report failed = {}) const;
  void write_report(const Ending& ending) noexcept;

  const Progress* progress_;
  std::optional<Output> report_;
  std::atomic<bool> is_handed_over_ = false;
  std::array<Ending, ending_signals.size()> before_output_;
  std::array<Ending, ending_signals.size()> after_output_;
  Ending exhausted_;
};

}  // namespace profuse::cli
