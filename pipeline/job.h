// One merge: its state, and what each node of the graph does to it.
#pragma once

#include <optional>

#include "pipeline/lanes.h"
#include "pipeline/memory.h"
#include "pipeline/mergers.h"
#include "pipeline/report.h"
#include "pipeline/workers.h"
#include "stages/write/output.h"

namespace profuse::diag {
inline constexpr Diagnostic already_dated{"already-dated", "name it to `profuse merge`, beside the store"};
inline constexpr Diagnostic bad_rolling_input{
    "bad-rolling-input",
    "skipping it would lose what earlier merges gathered; move it aside to start afresh"};
inline constexpr Diagnostic no_records{"no-records"};
}  // namespace profuse::diag

namespace profuse {

class Job {
 public:
  // Lists the inputs and opens the output. Throws an Error if either fails. `current` is the report of the
  // job that read the profiles of --current, or null.
  Job(const MergeOptions& options, const MemoryPlan& plan, Workers& workers, Families families, size_t lanes,
      const Report* current, Diagnostics& diagnostics, Report& report, Progress& progress, WaitTimer waits);

  [[nodiscard]] bool has_inputs_left() const { return !queue_.is_exhausted(); }
  [[nodiscard]] size_t lane_count() const { return lanes_.size(); }

  // These run for each file, on any thread. A failure becomes a diagnostic, since an exception would cancel
  // the graph. The first and the last return what Lanes::take and Lanes::give_back do.
  Lane* read() noexcept;
  void decode(Lane& lane) noexcept;
  void normalise(Lane& lane) noexcept;
  void accumulate(Lane& lane) noexcept;
  int retire(Lane& lane) noexcept;

  // These run once, after the last file. They do nothing if the job has already failed.
  void shard_merge();
  void emit();

 private:
  void list_inputs();
  void open_output();
  [[nodiscard]] bool cannot_write_for(const Merger& merger) const;
  void load(Lane& lane) noexcept;
  void admit(Lane& lane);
  void free_memory(Lane& lane, bool will_wait) noexcept;
  void check_memory() const;
  void stop() noexcept;
  template <class Step>
  void attempt(Lane& lane, Stage stage, const Step& step) noexcept;
  void skip(Lane& lane, Message reason, SkipKind kind = SkipKind::bad);
  [[nodiscard]] bool is_wanted(const BinaryIds& ids) const;
  void file_by_build(Lane& lane);
  void add_file(Lane& lane);
  void add_sections(Lane& lane);
  void add_counts(Lane& lane, Merger& merger, u64 denominator) const;
  void hand_over_tally(Lane& lane) const;
  void report(HeldFault fault, Statistics& statistics);
  void give_warnings(const InFlightFile& file);
  void count_merged(Statistics& statistics, const InFlightFile& file);
  void gather_statistics();
  [[nodiscard]] Merger* choose_merger() const;
  void join_sums();
  Artefact make_partial();
  void write(Pieces bytes);
  void write(const LazyPieces& lazy);
  void lift_ceiling();
  void commit(const std::function<u64(Output&)>& write_to);
  void write(Tree tree);
  [[nodiscard]] bool is_empty_by_accident() const;

  // These are in job_families.cc.
  [[nodiscard]] const Family& family_named(std::string_view name) const;
  [[nodiscard]] bool is_for_others(const Family& family) const;
  [[nodiscard]] std::set<std::string_view> counted_families() const;
  void note_seen(u32 rank);
  [[nodiscard]] bool is_outranked(const Family& family) const;
  void check_family(std::string_view family) const;
  void admit_family(const InFlightFile& file, const Recognition& recognition);
  [[nodiscard]] bool may_be_foreign(const InFlightFile& file) const;
  [[nodiscard]] std::optional<Message> why_foreign(std::string_view name,
                                                   const std::set<std::string_view>& counted) const;
  static void count_later(Lane& lane);
  [[nodiscard]] bool has_lost_other_profiles() const;
  void finalise_foreign_files();
  void count_or_skip(UncountedFiles& files, const std::optional<Message>& reason);
  void skip_foreign(const InFlightFile& file, const Message& reason);
  void skip_outvoted(std::vector<Outvoted> outvoted);

  // These are in job_roots.cc.
  void look_at_output();
  void place_in_root(Lane& lane, LoadedInput& loaded);
  void classify_in_root(Lane& lane, const Recognition& recognition) const;
  static void note_container(Lane& lane);
  [[nodiscard]] bool are_roots_meant() const;
  [[nodiscard]] bool is_for_roots() const;
  void finalise_held_faults(bool passes_over);
  void warn_of_nested_roots();
  void finalise_sound_bystanders(bool passes_over, std::vector<UncountedFiles>& waiting);

  const MergeOptions* options_;
  Families families_;
  const Report* current_;
  Diagnostics* diagnostics_;
  Report* report_;
  Progress* progress_;
  MemoryPlan plan_;
  Workers* workers_;
  std::optional<MemoryCeiling> ceiling_;
  MemoryGate gate_;
  Lanes lanes_;
  InputQueue queue_;
  std::optional<Output> output_;
  std::optional<Message> error_unless_tree_;  // why the output cannot be one file
  std::atomic<bool> is_output_refused_ = false;
  std::unique_ptr<Cohorts> cohorts_;  // made once the inputs are listed
  std::optional<Day> as_of_;
  std::shared_ptr<Mergers> blended_;
  Merger* chosen_ = nullptr;
  bool has_merged_ = false;
  std::atomic<u32> seen_ranks_ = 0;  // a bit for the rank of each family that some input was of
  const Family* roots_ = family_of_roots(families_);
  bool has_listed_root_files_ = false;
  std::map<std::string, InputIndex> found_roots_;  // those of all the lanes, after the last file
  bool is_output_for_others_ = false;              // by its name, or because it is a file
  std::string single_root_file_;                   // the output's name, if that is of one file of a root
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace profuse
