// One merge: its state, and what each node of the graph does to it.
#pragma once

#include "pipeline/family.h"
#include "pipeline/lanes.h"
#include "pipeline/report.h"
#include "stages/emit/output.h"

namespace profuse {

class Job {
 public:
  // Lists the inputs and opens the output. Throws an Error if either fails.
  Job(const MergeOptions& options, MakeMergers families, size_t lanes, Findings& findings, Report& report);

  [[nodiscard]] size_t input_count() const { return report_->inputs.size(); }
  [[nodiscard]] size_t lane_count() const { return lanes_.size(); }

  // For each file, from any thread. A fault becomes a finding, since an exception would cancel the graph.
  Lane& read(InputIndex input) noexcept;
  void decode(Lane& lane) noexcept;
  void normalise(Lane& lane) noexcept;
  void accumulate(Lane& lane) noexcept;
  static void retire(Lane& lane) noexcept;

  // Once, after the last file. They do nothing if the job has already failed.
  void shard_merge();
  void emit();

 private:
  template <class Step>
  void attempt(Lane& lane, Stage stage, const Step& step) noexcept;
  [[nodiscard]] Merger& merger_for(std::string_view bytes) const;
  void check_inputs_agree();
  void check_options_apply();

  const MergeOptions* options_;
  Findings* findings_;
  Report* report_;
  Lanes lanes_;
  Output output_;
  Mergers mergers_;
  std::atomic<Merger*> chosen_ = nullptr;  // a family that merged a file; the job fails if there were two
};

}  // namespace profuse
