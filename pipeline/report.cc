#include "pipeline/report.h"

#include "pipeline/host.h"

namespace profuse {

Error Report::first_error() const {
  const auto errors = std::ranges::find(diagnostics, Severity::error, &DiagnosticGroup::severity);
  const auto& [input, message, other] = errors->examples.front();
  if (input == no_input) return Error(message);
  const bool has_two = other != no_input && other != input;
  return Error(message).within(inputs[input] + (has_two ? " and " + inputs[other] : ""));
}

void Report::note_usage() {
  elapsed = Clock::now() - start;
  processor_time = profuse::processor_time();
  peak_memory = profuse::peak_memory();
}

}  // namespace profuse
