// Writes the manual page: `profuse_manual_page TEMPLATE OUTPUT`. Each line of the template that is a word
// between percent signs becomes what the commands say about themselves, so the page cannot disagree with
// them.
#include <fstream>
#include <iostream>
#include <map>
#include <regex>
#include <set>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"

namespace profuse::cli {
namespace {

std::string replace_all(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

// A plain dash in roff is a hyphen, which a shell would not take when it is pasted.
std::string literal(std::string_view text) {
  return replace_all(replace_all(std::string(text), R"(\\)", R"(\e)"), "-", R"(\-)");
}

// Placeholders such as FILE are set in italics.
std::string with_placeholders(std::string_view text) {
  return replace_all(literal(text), "[A-Z]+", R"(\fI$&\fR)");
}

// Options and quoted commands are set in bold. No line may start with a control character.
std::string paragraph(std::string_view text) {
  constexpr size_t width = 76;
  std::string roff = replace_all(literal(text), R"((^| )(\\-\\-[a-z](?:[a-z0-9]|\\-)*))", R"($1\fB$2\fR)");
  roff = replace_all(roff, "`([^`]*)`", R"(\fB$1\fR)");
  return replace_all(wrapped(roff, width), R"((^|\n)([.']))", R"($1\&$2)");
}

std::string sentence(std::string_view text) {
  return paragraph(fmt::format("{}{}.", in_upper_case(text.substr(0, 1)), text.substr(1)));
}

std::string entry_of(const Option& option) {
  std::string names = fmt::format(R"(\fB\-\-{}\fR)", literal(option.name()));
  if (!option.letter().empty()) names = fmt::format(R"(\fB\-{}\fR, {})", option.letter(), names);
  if (option.kind != Option::Kind::flag) names += "=" + with_placeholders(option.value_name);
  // A help text that starts with a value keeps its spelling.
  const std::string_view help = option.help;
  const bool starts_with_value = std::ranges::any_of(
      option.choices, [&](const std::string& choice) { return help.starts_with(choice); });
  return fmt::format(".TP\n{}\n{}{}", names,
                     starts_with_value ? paragraph(fmt::format("{}.", help)) : sentence(help),
                     option.kind == Option::Kind::repeatable ? "It may be given several times.\n" : "");
}

class Page {
 public:
  void add(const Subcommand& command, const Help& help, const OptionTable& table) {
    for (const std::string_view synopsis : help.synopses) {
      std::string& text = parts_["%SYNOPSIS%"];
      text += fmt::format("{}.B profuse {}\n{}\n", text.empty() ? "" : ".br\n", command.name,
                          with_placeholders(synopsis));
    }
    parts_["%COMMANDS%"] += fmt::format(".TP\n.B {}\n{}", command.name, paragraph(help.description));
    for (const std::string_view family : help.families)
      parts_["%FAMILIES%"] += ".IP \\(bu 2\n" + paragraph(family);
    add_options(command.name, table);
    for (const Example& example : examples_of(help)) {
      std::string& text = parts_["%EXAMPLES%"];
      text += fmt::format("{}{}.PP\n.RS 2\n.EX\n{}\n.EE\n.RE\n", text.empty() ? "" : ".PP\n",
                          paragraph(fmt::format("{}:", example.purpose)), literal(example.command));
    }
  }

  [[nodiscard]] std::string fill(const std::string& line) const {
    return line.starts_with('%') ? parts_.at(line) : line + '\n';
  }

 private:
  // An option that an earlier command has, with the same meaning, is only named.
  void add_options(std::string_view command, const OptionTable& table) {
    std::string& text = parts_["%OPTIONS%"];
    text += fmt::format(".SH OPTIONS OF {}\n", in_upper_case(command));
    std::string shared;
    for (const OptionSection& section : sections_of(table)) {
      std::string entries;
      for (const Option* option : section.options) {
        const auto [entry, is_new] = described_.insert(entry_of(*option));
        if (is_new) entries += *entry;
        if (!is_new) shared += fmt::format(" --{}", option->name());
      }
      if (!entries.empty()) text += fmt::format(".SS {}\n{}", section.title, entries);
    }
    if (const std::string names = final_options_of(table); !names.empty()) {
      text +=
          ".SS Partial merges\n" +
          paragraph("These options act on the result, so --partial leaves them to the last merge: " + names);
    }
    if (!shared.empty()) text += ".SS Also\n" + paragraph("These are described above:" + shared);
  }

  std::map<std::string, std::string> parts_;
  std::set<std::string> described_;
};

}  // namespace
}  // namespace profuse::cli

int main(int argc, char** argv) try {
  using namespace profuse::cli;
  if (argc != 3) throw std::invalid_argument("usage: profuse_manual_page TEMPLATE OUTPUT");
  Page page;
  for (const Subcommand& command : subcommands())
    describe(command,
             [&](const Help& help, const profuse::OptionTable& table) { page.add(command, help, table); });
  std::ifstream in(argv[1]);
  std::ofstream out(argv[2]);
  for (std::string line; std::getline(in, line);) out << page.fill(line);
  if (!in.eof() || !out.flush()) throw std::runtime_error("the manual page could not be made");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
