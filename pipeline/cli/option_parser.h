// A command's options, in LLVM's syntax: one dash or two, "=VALUE" or a separate word, "-flag=false", and
// options anywhere among the inputs. Nothing is guessed from a prefix. Options apply in the order given, and
// of a repeated one only the last.
//
// Boost.Program_options holds the declarations, passes on the values and prints the help. Its own parser
// would read -output=x as "-o utput=x", and takes quadratic time over 100,000 inputs, so the words are sorted
// here.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include <boost/program_options/options_description.hpp>

#include "formats/common/integers.h"
#include "pipeline/cli/response_files.h"
#include "stages/common/option_values.h"

namespace profuse::cli {

using Text = const std::string&;

class OptionParser {
 public:
  using Take = std::function<void(const std::string&)>;

  // Starts a section of the help. given(name) is called for each of its options that is used.
  void group(const std::string& title, Take given = {});

  // As in gflags, --noFLAG then means --FLAG=false.
  void accept_no_prefix() { accepts_no_prefix_ = true; }

  // `names` is "long" or "long,s". `take` may throw an Error, to which the option's name is added.
  void flag(const char* names, bool& target, const char* help);
  void flag(const char* names, std::function<void(bool)> take, const char* help);
  void value(const char* names, const char* value_name, Take take, const char* help);
  void repeatable(const char* names, const char* value_name, Take take, const char* help);

  // The last option declared acts only when a profile is written, and so not on a partial merge.
  void mark_final();
  // Options of `tool` that are refused by name.
  void lacks(const char* tool, std::vector<std::string> names);

  [[nodiscard]] std::vector<std::string> final_options_given() const;

  // Applies the options, and returns the other arguments.
  [[nodiscard]] Arguments parse(const Arguments& arguments);

  // The same, with --help and --version added. If either is given, prints the answer and returns nothing.
  std::optional<Arguments> parse_or_explain(const Arguments& arguments, std::string_view usage,
                                            std::string_view examples = "");

 private:
  struct Given {
    const boost::program_options::option_description* option;
    std::string value;
  };

  void apply_in_order(const std::vector<Given>& given);
  void declare(const char* names, const char* value_name, bool takes_all, Take take, const char* help);
  [[nodiscard]] boost::program_options::options_description all() const;

  std::vector<boost::program_options::options_description> groups_;
  Take given_;
  std::vector<std::string> final_names_;
  std::set<std::string> names_;
  std::set<std::string> repeatable_names_;
  std::set<std::string> given_names_;
  std::string lacking_tool_;
  std::vector<std::string> lacking_names_;
  bool accepts_no_prefix_ = false;
  bool wants_help_ = false;
  bool wants_version_ = false;
};

void print_version();

}  // namespace profuse::cli
