// What a program or a command says about itself. Its --help, the manual page and a shell's completion are all
// made from this and from its table of options.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stages/common/option_table.h"

namespace profuse::cli {

struct Help {
  // A command of profuse has a name, and then a short help beside the full one. A drop-in for another tool
  // has only a description, with its usage in it.
  std::string_view name{};
  std::vector<std::string_view> synopses{};  // what may follow the name
  std::string_view description{};
  std::vector<Example> examples{};           // the short help has the first few
  std::vector<std::string_view> families{};  // a summary of each, for the full help
};

// One section of the help.
struct OptionSection {
  std::string_view title;
  std::vector<const Option*> options;
};

// Returns each option once, with the sections in the order of their first options.
std::vector<OptionSection> sections_of(const OptionTable& table);

// Returns the command's own examples, and then those of the families for it.
std::vector<Example> examples_of(const Help& help);

// Returns the options that a partial merge leaves to the last merge, with their dashes and a space between.
std::string final_options_of(const OptionTable& table);

// Breaks the text at spaces into lines of at most `width` bytes, unless one word is longer. Each line starts
// with `indent` and ends with a newline.
std::string wrapped(std::string_view text, size_t width, std::string_view indent = "");

// The common options and a few examples, to fit one screen.
std::string short_help(const Help& help, const OptionTable& table);
std::string full_help(const Help& help, const OptionTable& table);

}  // namespace profuse::cli
