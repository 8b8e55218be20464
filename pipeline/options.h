// The options of a merge.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stages/common/file.h"
#include "stages/family.h"
#include "stages/read/decompress.h"
#include "stages/read/inputs.h"

namespace profuse::diag {
inline constexpr Diagnostic no_inputs{"no-inputs", "name files or directories, or - for standard input"};
}  // namespace profuse::diag

namespace profuse {

struct Report;

enum class FailureMode : u8 { any, all, warn };

// How many bad inputs a job may skip.
struct FailurePolicy {
  // Whether the job goes on without a bad file.
  [[nodiscard]] bool skips() const { return mode ? mode != FailureMode::any : max_files || max_percent; }

  // The same for a file that is sound, but conflicts with others. The last merge of a tree may have a limit
  // and yet not skip a bad partial merge.
  [[nodiscard]] bool skips_conflicts() const { return skips() || max_files || max_percent; }

  std::optional<FailureMode> mode{};
  std::optional<u64> max_files{};
  std::optional<double> max_percent{};
};

// The ways in which a drop-in command differs from `profuse merge` for the sake of the tool's callers.
struct Policy {
  bool reads_output_in_directory = false;  // an output that an input directory holds is an input too
  bool bad_files_are_warnings = false;     // they still fail the job, with one error at the end
  bool empty_files_are_silent = false;
  bool allows_empty_result = false;  // unless every input is bad
  bool spares_old_output = true;     // when the result is empty
  // Skipped files with these diagnostic ids do not fail the job even if there is no other input.
  std::span<const std::string_view> excused_faults{};
  bool foreign_options_are_warnings = false;  // options that the inputs' family has no use for
  // If bad files are skipped and any input is of this family, the inputs of other families count as bad
  // files.
  std::string_view preferred_family{};
  Weights weights = Weights::decimal;
  Diagnostics::Test lists_every = nullptr;  // whether all messages of a kind are shown, and not just a few
};

enum class Product : u8 {
  profile,
  partial,
  // The others go into the report, and not to an output.
  inspection,
  sections,   // those of a store's day
  functions,  // for another job's --current
  verdict,    // the inputs are only checked, and tallied if there is a TallySink
};

constexpr bool has_output(Product product) {
  return product == Product::profile || product == Product::partial;
}

// How the inputs' days count in a profile.
struct Ageing {
  [[nodiscard]] bool is_set() const { return half_life || window || as_of || !current.empty(); }

  std::optional<std::chrono::hours> half_life{};
  std::optional<std::chrono::days> window{};
  std::optional<Day> as_of{};
  std::vector<Input> current{};  // profiles of today's build
};

// For Product::sections, which adds files to one day of a store.
struct Filing {
  Day day{};
  size_t stored_days = 0;           // how many of the first inputs are files of a store
  std::vector<BinaryIds> builds{};  // that the day already keeps apart
  // Turns a file as it waits in its batch into the bytes to merge. They last until the lane's next file.
  std::function<std::string_view(size_t lane, std::string_view bytes)> expand{};
  Traits traits{};  // of the store; a file that differs in one is skipped
};

// Gets the counts of each file, on any thread. Only one thread at a time uses a lane.
struct TallySink {
  std::string function{};  // as in Tally
  std::function<void(size_t lane, InputIndex input, const Tally& tally)> take{};
};

struct MergeOptions : FamilySettings {
  std::vector<Input> inputs;  // files, directories and archives
  Selection selection;
  FailurePolicy failure_policy;
  Policy policy;
  BinaryIds binary_ids;  // if there are any, an input must have one of them
  Ageing ageing;
  Filing filing;
  TallySink tallies;

  std::string output{standard_stream};
  std::vector<std::string> side_files;  // reports and lists, which are skipped in input directories
  Product product = Product::profile;
  bool writes_output = true;
  bool wants_timeline = false;
  bool lists_merged_files = false;

  unsigned threads = 0;  // 0 for as many as the process may use
  std::optional<u64> max_memory;
  // Ends the process as soon as an allocation would pass the limit. If it is null, memory is checked only
  // between files and stages, and the job fails in the ordinary way.
  void (*abort_for_memory)(const Message& reason, Report so_far) = nullptr;
  u64 expansion_limit = SizeLimit().expanded;
  std::vector<GivenOption> given;  // on the command line, to be checked against the inputs' family
};

}  // namespace profuse
