#include "pipeline/cli/help.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "formats/common/text.h"
#include "pipeline/cli/boost_options.h"
#include "pipeline/families.h"

namespace profuse::cli {
namespace {

constexpr unsigned screen_width = 80;
constexpr size_t few_examples = 3;

std::string heading_of(const Help& help) {
  if (help.name.empty()) return std::string(help.description);
  std::string text;
  for (const std::string_view synopsis : help.synopses)
    text += fmt::format("{:7}profuse {} {}\n", text.empty() ? "Usage:" : "", help.name, synopsis);
  return fmt::format("{}\n{}", text, wrapped(help.description, screen_width));
}

// Boost leaves a space at the end of each line that it breaks.
std::string list_options(const OptionTable& table) {
  std::ostringstream listing;
  listing << describe_to_boost(table);
  const std::string padded = listing.str();
  std::string text;
  for (std::string_view rest = padded; !rest.empty();) text += fmt::format("{}\n", trim_end(take_line(rest)));
  return text;
}

}  // namespace

std::vector<OptionSection> sections_of(const OptionTable& table) {
  std::vector<OptionSection> sections;
  for (std::set<std::string_view> names; const Option& option : table.options) {
    if (!names.insert(option.name()).second) continue;
    auto section = std::ranges::find(sections, option.group, &OptionSection::title);
    if (section == sections.end()) section = sections.insert(section, {option.group, {}});
    section->options.push_back(&option);
  }
  return sections;
}

std::vector<Example> examples_of(const Help& help) {
  std::vector<Example> examples = help.examples;
  const std::string start = fmt::format("profuse {} ", help.name);
  for (const Family& family : all_families()) {
    std::ranges::copy_if(family.examples, std::back_inserter(examples),
                         [&](const Example& example) { return example.command.starts_with(start); });
  }
  return examples;
}

std::string final_options_of(const OptionTable& table) {
  std::string names;
  std::string on_both;
  for (const OptionSection& section : sections_of(table)) {
    for (const Option* option : section.options) {
      if (option->acts_on != ActsOn::result) continue;
      names += fmt::format("{}--{}", names.empty() ? "" : " ", option->name());
      if (option->serves_partial) on_both += fmt::format(" --{}", option->name());
    }
  }
  return on_both.empty() ? names : fmt::format("{}. Some can act on a partial merge too:{}", names, on_both);
}

std::string wrapped(std::string_view text, size_t width, std::string_view indent) {
  std::string lines;
  std::string line;
  for (const std::string_view word : split(text, " ")) {
    if (!line.empty() && line.size() + 1 + word.size() > width) lines += std::exchange(line, {}) + '\n';
    line.append(line.empty() ? indent : " ").append(word);
  }
  return lines + line + '\n';
}

std::string short_help(const Help& help, const OptionTable& table) {
  OptionTable common;
  for (const Option& option : table.options) {
    if (option.brief != nullptr) common.options.emplace_back(option).help = option.brief;
  }
  std::string text = heading_of(help) + list_options(common) + "\nExamples:\n";
  const std::vector<Example> examples = examples_of(help);
  for (const Example& example : std::span(examples).first(std::min(examples.size(), few_examples)))
    text += fmt::format("  {}\n", example.command);
  return text + fmt::format("\nFor every option, see `profuse {} --help-all` or `man profuse`.\n", help.name);
}

std::string full_help(const Help& help, const OptionTable& table) {
  std::string text = heading_of(help);
  if (!help.families.empty()) text += "\nFamilies of profiles:\n";
  for (const std::string_view family : help.families) text += fmt::format("  {}\n", family);
  text += list_options(table);
  if (help.name.empty()) return text;
  if (const std::string names = final_options_of(table); !names.empty()) {
    text += "\nThese act on the result, so --partial leaves them to the last merge:\n" +
            wrapped(names, screen_width, "  ");
  }
  text += "\nExamples:\n";
  for (const Example& example : examples_of(help))
    text += fmt::format("  # {}\n  {}\n", example.purpose, example.command);
  return text;
}

}  // namespace profuse::cli
