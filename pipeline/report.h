// The outcome of a job, failed or not.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "pipeline/statistics.h"
#include "stages/inspect/inspection.h"
#include "stages/merge/current_build.h"
#include "stages/read/input_queue.h"
#include "stages/write/artefact.h"
#include "stages/write/partial.h"

namespace profuse {

struct Report {
  // For a job that failed. The text names the inputs.
  [[nodiscard]] Error first_error() const;
  // Sets the time and the memory that have been used so far.
  void note_usage();

  bool succeeded = false;
  bool has_result = false;          // the job may still have failed, for a shortfall of that result
  bool has_discarded_sums = false;  // of files that turned out to be foreign, and may have been tallied
  std::string_view family;          // of the result
  InputNames inputs;                // with directories expanded; diagnostics refer to them by index
  std::vector<std::string> directories;
  u64 in_other_shards = 0;
  u64 own_files = 0;  // outputs, lists and the like that were skipped in input directories
  std::vector<DiagnosticGroup> diagnostics;
  Statistics statistics;
  Artefact output;  // without its bytes
  Inspection inspection;
  std::vector<SavedSection> sections;
  CurrentBuild functions;
  u64 output_bytes = 0;
  unsigned threads = 0;
  std::string_view kernel;
  Clock::time_point start = Clock::now();
  Clock::duration elapsed{};
  Clock::duration processor_time{};
  WaitTimes waits{};
  u64 peak_memory = 0;
};

// How far a running job is, for another thread to watch.
struct Progress {
  std::atomic<u64> files = 0;  // an archive counts as one
  std::atomic<u64> files_started = 0;
  std::atomic<u64> finished = 0;  // counts each member of an archive
  std::atomic<u64> bytes = 0;
  std::atomic<bool> has_output = false;
};

}  // namespace profuse
