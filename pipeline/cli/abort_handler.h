// What the process says when it must end at once: on a signal, or on an exception that nothing can catch.
// Memory may have run out by then, so all of it is prepared beforehand.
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

// There is one at a time.
class AbortHandler {
 public:
  // `report` is the path of the report, or is empty.
  AbortHandler(const Progress& progress, const std::string& report);
  AbortHandler(const AbortHandler&) = delete;
  AbortHandler& operator=(const AbortHandler&) = delete;
  AbortHandler(AbortHandler&&) = delete;
  AbortHandler& operator=(AbortHandler&&) = delete;
  ~AbortHandler();

  // The real report is about to be written, and a stream must not be given a second.
  void hand_over_report() { is_handed_over_ = true; }

  // Abandons the outputs, prints the reason and writes the report. The caller must then end the process.
  void on_signal(int signal) noexcept;

  // For std::set_terminate. oneTBB throws from its own threads when the system refuses it another.
  [[noreturn]] static void on_terminate() noexcept;

 private:
  struct Ending {
    std::string line;
    Pieces report;
  };

  [[nodiscard]] Ending prepare(const Message& reason) const;
  void write_report(const Ending& ending) noexcept;

  const Progress* progress_;
  std::optional<Output> report_;
  std::atomic<bool> is_handed_over_ = false;
  std::array<Ending, ending_signals.size()> before_output_;
  std::array<Ending, ending_signals.size()> after_output_;
  Ending exhausted_;
};

}  // namespace profuse::cli
