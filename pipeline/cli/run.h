// Running a job for a command: under a supervisor, with its messages printed and its side files written.
#pragma once

#include <functional>

#include "pipeline/guard.h"
#include "pipeline/options.h"
#include "pipeline/report.h"

namespace profuse::cli {

// The files that a job writes besides its output. A path is empty if that file is not wanted.
struct SideFiles {
  std::string report{};
  std::string trace{};
  std::string depfile{};
  std::vector<std::string> dependencies{};  // all that is read besides the inputs and the binaries
  bool wants_statistics = false;
};

// Returns a guard that knows the outputs and the dependencies, but not yet the inputs.
Guard guard_outputs(const MergeOptions& options, const SideFiles& side);

// `prepare` finishes the options by reading the dependencies. If it throws, the job has failed, and the
// report says why.
Report run_job(MergeOptions& options, SideFiles& side, const std::function<void()>& prepare);

inline Report run_job(MergeOptions& options, const std::vector<std::string>& response_files) {
  SideFiles side{.dependencies = response_files};
  return run_job(options, side, {});
}

// For work outside a job that has parallel loops: it gets as many threads as a job with these options would.
void with_threads_of(const MergeOptions& options, const std::function<void()>& work);

inline int exit_status(const Report& report) { return report.succeeded ? 0 : 1; }

}  // namespace profuse::cli
