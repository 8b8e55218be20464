#include "pipeline/cli/abort_handler.h"

#include <algorithm>
#include <cstdlib>

#include "pipeline/cli/console.h"
#include "pipeline/cli/report_json.h"

namespace profuse::diag {
constexpr Diagnostic interrupted{"interrupted"};
constexpr Diagnostic interrupted_after_output{"interrupted-after-output"};
constexpr Diagnostic resources_exhausted{"resources-exhausted",
                                         "if threads or memory are limited here, use fewer threads"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

constexpr std::array<const char*, ending_signals.size()> signal_names = {"SIGINT", "SIGTERM", "SIGHUP"};
constexpr const char* refusal = "the system refused a thread or memory";
constexpr std::string_view error_prefix = "profuse: error: ";

std::atomic<AbortHandler*> current = nullptr;

// Returns the text of the uncaught exception. The pointer stays valid, since the exception is never
// destroyed.
const char* describe_uncaught() noexcept {
  // GCC may leave a noexcept function without catching the exception, which is then out of reach.
  if (!std::current_exception()) return refusal;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an unknown exception";
  }
}

}  // namespace

AbortHandler::AbortHandler(const Progress& progress, const std::string& report) : progress_(&progress) {
  if (!report.empty()) report_.emplace(report, Output::Fifo::only_if_read);
  for (size_t i = 0; i < signal_names.size(); ++i) {
    before_output_.at(i) = prepare(
        Message(diag::interrupted, "interrupted by {}; no output file was written", signal_names.at(i)));
    after_output_.at(i) =
        prepare(Message(diag::interrupted_after_output,
                        "interrupted by {}, after the whole output was written", signal_names.at(i)));
  }
  exhausted_ = prepare(Message(diag::resources_exhausted, "{}", refusal));
  current = this;
}

AbortHandler::~AbortHandler() { current = nullptr; }

AbortHandler::Ending AbortHandler::prepare(const Message& reason, Report failed) const {
  Ending ending{fmt::format("{}{}\n", error_prefix, reason.cause), {}};
  if (!report_) return ending;
  failed.diagnostics.push_back({Severity::error, 1, {{no_input, reason}}});
  ending.report = {report_as_json(failed)};
  return ending;
}

void AbortHandler::write_report(const Ending& ending) noexcept {
  if (report_ && !(is_handed_over_ && report_->is_stream())) report_->try_commit(ending.report);
}

void AbortHandler::on_signal(int signal) noexcept {
  Output::abandon_all();
  const auto which = static_cast<size_t>(std::ranges::find(ending_signals, signal) - ending_signals.begin());
  const Ending& ending = (progress_->has_output ? after_output_ : before_output_)[which];
  write_all(STDERR_FILENO, ending.line);
  write_report(ending);
}

void AbortHandler::on_memory_limit(const Message& reason, Report so_far) noexcept {
  Output::abandon_all();
  print_error(reason);
  if (AbortHandler* handler = current) handler->write_report(handler->prepare(reason, std::move(so_far)));
  std::_Exit(EXIT_FAILURE);
}

void AbortHandler::on_terminate() noexcept {
  if (!std::current_exception() && std::uncaught_exceptions() == 0) std::abort();
  Output::abandon_all();
  for (const std::string_view part : std::initializer_list<std::string_view>{
           error_prefix, describe_uncaught(), "\nprofuse: hint: ", diag::resources_exhausted.hint, "\n"}) {
    write_all(STDERR_FILENO, part);
  }
  if (AbortHandler* handler = current) handler->write_report(handler->exhausted_);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace profuse::cli
