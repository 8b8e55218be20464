// The contract between a family of profiles and the rest of profuse: what a family gets, and what it
// provides.
//
// A family is a kind of profile whose files merge with one another. Its folder defines `Family family()`, and
// pipeline/families.cc names it on one line. docs/architecture.md has the recipe, and tests/toy a small
// example.
#pragma once

#include <algorithm>
#include <any>
#include <concepts>
#include <map>
#include <memory>
#include <span>
#include <typeindex>
#include <vector>

#include "formats/common/limits.h"
#include "stages/common/binaries.h"
#include "stages/common/diagnostics.h"
#include "stages/common/file_facts.h"
#include "stages/common/kernels.h"
#include "stages/common/option_table.h"
#include "stages/common/waits.h"
#include "stages/inspect/inspection.h"
#include "stages/inspect/tally.h"
#include "stages/merge/budget.h"
#include "stages/merge/current_build.h"
#include "stages/write/artefact.h"

namespace profuse {

// The part of a job's options that families can see.
class FamilySettings {
 public:
  // A family's own options, found by their type. They have their defaults until something sets them.
  template <class Options>
  Options& of() {
    std::any& stored = by_type_[typeid(Options)];
    return stored.has_value() ? std::any_cast<Options&>(stored) : stored.emplace<Options>();
  }
  template <class Options>
  [[nodiscard]] const Options& of() const {
    static const Options defaults{};
    const auto stored = by_type_.find(typeid(Options));
    return stored != by_type_.end() ? std::any_cast<const Options&>(stored->second) : defaults;
  }

  std::string_view only_family;  // if set, files of any other family are bad
  bool trusts_build_ids = false;
  const Kernels* kernels = &available_kernels().front();
  Budgets budgets;
  Limits limits;
  BinarySearch binaries;
  InspectOptions inspect;

 private:
  std::map<std::type_index, std::any> by_type_;
};

// What a family knows of its job.
struct FamilyContext {
  const FamilySettings* settings = nullptr;
  // Those of the settings, lowered to fit the job's memory.
  Budgets budgets = settings->budgets;
  Limits limits = settings->limits;
  WaitTimer waits{};
  // The sums are expected to become a profile as they are, and not to be saved or scaled.
  bool goes_straight_to_emit = false;
  // They will be a partial merge or a day of a store, so no option that acts on the result may touch them.
  bool is_stored = false;
  // Where files conflict and the family can choose among them, it may leave some out; see Outvoted.
  bool may_outvote = false;
};

// The stages that take files in. An object of the type holds what a job's threads share, and each thread has
// a Local of its own. decode and normalise may throw an Error, and must add nothing to the sums. A file that
// has passed both is added whole by accumulate. flush() has been called on every Local before shard_merge,
// which must collect any sums that a family keeps outside memory() and flush(). For `blame`, tally is called
// instead of accumulate, and lists the file's counts.
template <class S>
concept InputStages = std::constructible_from<S, const FamilyContext&> && Flushable<typename S::Local> &&
                      requires(S stages, typename S::Local local, std::span<typename S::Local* const> locals,
                               typename S::File file, InputFile content, FileFacts facts, u64 weight,
                               InputIndex input, Tally tally) {
                        { stages.make_local() } -> std::same_as<typename S::Local>;
                        { stages.decode(local, content, facts) } -> std::same_as<typename S::File>;
                        stages.normalise(local, file, facts);
                        stages.accumulate(local, file, weight, input);
                        stages.tally(local, file, tally);
                        { stages.shard_merge(locals) } -> std::same_as<typename S::Merged>;
                      };

struct AnyRevision {
  bool operator()(const FunctionId& /*function*/, const auto& /*for_each_count*/) const { return true; }
};

// The merge becomes a profile (emit), or the payload of a partial merge (save), which decode must take back.
//
// Before either, ageing and weights may change it. revise calls visit(id, for_each_count) for each function,
// and drops the function if that returns false. for_each_count(change) calls change(u64&) for each of the
// function's counts. A format that numbers its functions also has renumber(merged, current_build). One whose
// counts must add up exactly has note_rounding(merged), which is called if some were rounded.
template <class S>
concept MergeStages =
    InputStages<S> && requires(S stages, typename S::Merged merged, Diagnostics diagnostics) {
      S::revise(merged, AnyRevision());
      { stages.emit(std::move(merged), diagnostics) } -> std::same_as<Artefact>;
      { stages.save(std::move(merged), diagnostics) } -> std::same_as<PartialPayload>;
    };

// The merge becomes the description that `show` and `diff` print.
template <class S>
concept InspectStages =
    InputStages<S> && requires(S stages, typename S::Merged merged, Diagnostics diagnostics) {
      { stages.inspect(std::move(merged), diagnostics) } -> std::same_as<Inspection>;
    };

// How sure a format is that a file is its own, from weakest to strongest.
enum class Evidence : u8 {
  none,
  blank,   // it has only blank lines and comments, which counts only if the command names this family
  prefix,  // the first characters fit, but a name in another text format could start so too
  line,    // the first line has the format's syntax
  record,  // a keyword of the format, or its first few lines, fit
  magic,   // a magic number that no text starts with
};

// A file goes to the form with the strongest claim on it. If two are equally strong, the file is refused.
struct Claim {
  // What the guard must know of a file that an output would replace.
  enum class Kind : u8 {
    profile,
    raw_dump,  // only a running program writes this format
    listing,   // `show` writes this format too
  };

  static constexpr u64 dense_growth = 32;  // for a format of packed numbers

  Evidence evidence = Evidence::none;
  Kind kind = Kind::profile;
  bool may_be_pool = false;  // running programs add to such a file under a lock, which a reader must wait for
  bool is_doubtful = false;  // text that is no profile often looks so too
  bool may_be_skimmed = false;  // under --trust-build-id, the decoder reads the parts that it needs
  bool is_own_root = false;     // it holds files with their paths, as an archive does
  u64 growth = 6;  // about how many times its own size a file takes, with all that is made from it
};

class Merger;

// Formats that share their stages. Most families have one form; files of two forms do not merge. form_of, in
// stages/merge/merger.h, makes one from the stages' types.
struct Form {
  using MakeMerger = std::unique_ptr<Merger> (*)(std::string_view family, const FamilyContext& context,
                                                 size_t lanes);

  Claim (*claim)(std::string_view bytes) = nullptr;  // it may be given only the start of a file
  MakeMerger make_merger = nullptr;
  MakeMerger make_inspector = nullptr;
};

enum class Command : u8 { merge, show, diff, overlap, order };

using Environment = std::map<std::string, std::string>;

// Each child of a spool's folder of this name is a root.
inline constexpr std::string_view spooled_roots = "profuse-roots";

struct Family {
  // A flag that restricts a command to this family.
  struct Selector {
    const char* option = nullptr;
    const char* help = nullptr;
  };

  std::string_view name;     // in messages: "these profiles are from NAME"
  std::string_view summary;  // a line of `merge --help-all`
  std::vector<Form> forms;
  bool writes_tree = false;  // its output may be a directory that exists
  // If this is set, a directory or an archive with files whose names end so is a root, such as a build tree,
  // and its other files are passed over. pipeline/job_roots.cc has the rules. Only one family may set it.
  std::string_view suffix_in_roots{};
  Selector selector{};
  // What to call one of its files, such as "a tracefile", if they often lie among other profiles by accident.
  // A job that skips bad files then skips them there. Such a family needs a selector.
  std::string_view stray{};
  const Diagnostic* stray_diagnostic = nullptr;
  // How its files are usually named. Only where content cannot tell, as for an empty file or an output, does
  // such a name show what a job is about.
  std::vector<std::string_view> suffixes{};
  void (*declare_options)(OptionTable& table, FamilySettings& settings, Command command) = nullptr;
  // Returns the variables that make programs write their profiles into the directory, if the family's runtime
  // has any. Throws an Error if the runtime cannot take that path.
  Environment (*point_at_spool)(const std::string& directory) = nullptr;
  std::vector<Example> examples{};  // each is in the help of the command that it runs
};

using Families = std::span<const Family>;

}  // namespace profuse
