// Sums that a job keeps apart. A cohort is the inputs whose counts are added exactly, as whole numbers,
// before anything is scaled: those with one day and one denominator of their weight. A store, a partial
// merge of it and a merge with --current also keep builds apart. Most jobs have only the plain cohort, with
// no day and whole weights.
#pragma once

#include <map>
#include <mutex>

#include "pipeline/mergers.h"
#include "pipeline/options.h"
#include "pipeline/statistics.h"
#include "stages/write/partial.h"

namespace profuse {

struct CohortKey {
  friend auto operator<=>(const CohortKey&, const CohortKey&) = default;

  std::optional<Day> day{};
  u64 denominator = 1;
  BinaryIds build{};
  bool is_pooled = false;  // it is for the builds that a store's day has no room to keep apart
};

struct Cohort {
  // A section of a partial merge, which waits until its cohort is summed. Decoding the cohorts one at a time
  // keeps a month of days from needing a month's memory.
  struct Waiting {
    std::string bytes;
    bool is_compressed = false;
    u32 version = 0;
    u64 weight = 1;
    InputIndex input = no_input;
  };

  partial::Section header{};
  InputIndex first_input = no_input;
  std::shared_ptr<Mergers> mergers{};  // null until something is decoded for it
  std::vector<Waiting> waiting{};
};

class Cohorts {
 public:
  // A day of a store keeps this many builds apart, which bounds its size.
  static constexpr size_t max_builds = 32;

  Cohorts(const MergeOptions& options, Families families, const FamilyContext& context, size_t lanes);

  // The functions up to the next comment are safe to call from any thread.
  [[nodiscard]] const Mergers& plain_mergers() const { return *plain_; }
  CohortKey key_for(u64 denominator, const BinaryIds& build);
  const Mergers& mergers_for(const CohortKey& key);
  void count_file(const CohortKey& key, const partial::Manifest& files, const BinaryIds& ids,
                  InputIndex input);
  // Returns whether the section can be added to the plain cohort at once.
  [[nodiscard]] bool is_plain(const partial::Section& section, Weight weight) const;
  void add_section(const partial::Section& section, std::string_view payload, Weight weight,
                   InputIndex input);
  // Flushes the lane's sums in every cohort. No file may be decoded in the lane meanwhile.
  void flush(size_t lane);

  // These are for after the last file.
  void discard(std::string_view family);
  [[nodiscard]] bool has_only_plain() const;
  [[nodiscard]] std::optional<Day> newest_day() const;
  // Drops the cohorts whose day is out, and counts the files of the waiting sections as merged or excluded.
  void keep_days(const std::function<bool(Day)>& is_in, Statistics& statistics);
  [[nodiscard]] std::map<CohortKey, Cohort>& all() { return cohorts_; }
  [[nodiscard]] std::shared_ptr<Mergers> make_mergers() const;
  // Adds the waiting sections, and joins the threads' sums. Returns null if the cohort has nothing, or if the
  // inputs turn out not to agree.
  Merger* sum(Cohort& cohort, Statistics& statistics, Diagnostics& diagnostics) const;
  std::vector<SavedSection> save(Statistics& statistics, Diagnostics& diagnostics);

 private:
  std::set<std::shared_ptr<Mergers>> all_mergers();
  CohortKey key_of(const partial::Section& section, Weight weight);

  const MergeOptions* options_;
  Families families_;
  FamilyContext context_;
  size_t lanes_;
  std::shared_ptr<Mergers> plain_;
  std::mutex mutex_;
  std::map<CohortKey, Cohort> cohorts_;
  std::set<BinaryIds> builds_;
  bool is_plain_taken_ = false;
  std::atomic<u64> waiting_bytes_ = 0;
  std::map<std::optional<Day>, partial::Manifest> waiting_files_;
};

}  // namespace profuse
