// Parses a command's options, in LLVM's syntax: one dash or two, "=VALUE" or a separate word, "-flag=false",
// and options anywhere among the inputs. Only a dialect abbreviates names. Options apply in the order given.
// If an option that is not repeatable is given twice, only the last use counts.
//
// Boost.Program_options looks the names up and prints the help. Its own parser would read -output=x as "-o
// utput=x", and takes quadratic time over 100,000 inputs, so this class parses the arguments itself.
#pragma once

#include <optional>
#include <string>

#include "formats/common/diagnostic.h"
#include "pipeline/cli/help.h"
#include "pipeline/cli/response_files.h"
#include "stages/common/option_table.h"

namespace boost::program_options {
class options_description;  // NOLINT(readability-identifier-naming)
}  // namespace boost::program_options

namespace profuse::diag {
inline constexpr Diagnostic unknown_option{
    "unknown-option", "see --help for the options; put -- before a file whose name starts with a dash"};
inline constexpr Diagnostic unsupported_option{"unsupported-option", "use that tool itself for this"};
}  // namespace profuse::diag

namespace profuse::cli {

// The `part` of a message about a value that an option does not take.
inline constexpr std::string_view option_value = "option value";

class OptionParser : public OptionTable {
 public:
  // A file that an option of the kind list_file named. The command reads it, not the parser, because reading
  // it needs the command's guard and size limits.
  struct ListFile {
    std::string path;
    Option::Take take_line;
  };

  // As in gflags, --noFLAG then means --FLAG=false.
  void accept_no_prefix() { accepts_no_prefix_ = true; }
  // Declares options that `tool` has and profuse does not, so that using one fails with a message that says
  // so.
  void lacks(const char* tool, std::vector<std::string> names);

  // This makes the parser take a command line as another tool does.
  struct Dialect {
    std::string help_heading{};  // with one, --help lists every option
    std::string version_text{};
    // An empty value then sets a flag, and cancels one of the options that are named here.
    std::optional<std::vector<std::string_view>> may_be_empty{};
    // Of these flags only the last that is given counts.
    std::vector<std::string_view> alternatives{};
    // Returns the kind of an option that is accepted and has no effect, or nothing for any other name.
    std::optional<Option::Kind> (*find_ignored)(std::string_view name) = nullptr;
    // Returns the whole name of an option that was typed as `name`.
    std::function<std::string(const std::string& name)> complete{};
    std::string_view way_past_faults{};  // a literal, for hints that name an option which the tool lacks
  };
  Dialect dialect;

  // Applies the options, and returns the other arguments.
  [[nodiscard]] Arguments parse(const Arguments& arguments);
  // The same, with --help and --version added. If either is given, prints the answer and returns nothing.
  std::optional<Arguments> parse_or_explain(const Arguments& arguments, const Help& help);
  // Adds --help and --version, as parse_or_explain does.
  void declare_help_options(const Help& help);

  // What the last parse found.
  [[nodiscard]] const std::vector<GivenOption>& given() const { return given_; }
  [[nodiscard]] bool was_given(std::string_view name) const;
  [[nodiscard]] const std::vector<ListFile>& list_files() const { return list_files_; }

 private:
  // An option's long name, and its value.
  using Use = std::pair<std::string, std::string>;

  // Takes the option at `next` with its value, and moves past them.
  void take_option(const boost::program_options::options_description& known, Arguments::const_iterator& next,
                   Arguments::const_iterator end, std::vector<Use>& uses) const;
  // Returns false if the value is empty and may not be.
  bool add_use(Use use, std::vector<Use>& uses) const;
  void apply_in_order(const std::vector<Use>& uses);
  void apply(const std::string& name, const std::string& value);

  std::vector<GivenOption> given_;
  std::vector<ListFile> list_files_;
  std::string lacking_tool_;
  std::vector<std::string> lacking_names_;
  bool accepts_no_prefix_ = false;
  bool wants_short_help_ = false;
  bool wants_full_help_ = false;
  bool wants_version_ = false;
};

std::string version_text();

}  // namespace profuse::cli
