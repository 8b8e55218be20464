#include "pipeline/cli/completion.h"

#include "pipeline/cli/commands.h"

namespace profuse::cli {
namespace {

// The words that start with what was typed.
class Candidates {
 public:
  explicit Candidates(std::string_view typed) : typed_(typed) {}

  void add(std::string_view word, std::string_view description = "") {
    if (word.starts_with(typed_))
      answer_ += fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
  }
  [[nodiscard]] const std::string& answer() const { return answer_; }

 private:
  std::string_view typed_;
  std::string answer_ = "words\n";
};

bool is_option(std::string_view word) { return word.starts_with('-'); }

// Returns null unless the word names an option.
const Option* option_of(const OptionTable& table, std::string_view word) {
  if (!is_option(word)) return nullptr;
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return table.find(word.substr(0, word.find('=')));
}

std::string complete_command(std::string_view typed) {
  Candidates candidates(typed);
  for (const Subcommand& command : subcommands()) candidates.add(command.name, command.summary);
  candidates.add("help", "list the commands, or the common options of one");
  if (is_option(typed)) {
    candidates.add("--help", "list the commands");
    candidates.add("--version", "print the version");
  }
  return candidates.answer();
}

std::string complete_option(const OptionTable& table, std::string_view typed) {
  const std::string_view dashes = typed.size() > 1 && typed[1] != '-' ? "-" : "--";
  Candidates candidates(typed);
  for (const OptionSection& section : sections_of(table)) {
    for (const Option* option : section.options) {
      if (typed.size() == 2 && typed.substr(1) == option->letter()) candidates.add(typed, option->help);
      candidates.add(
          fmt::format("{}{}{}", dashes, option->name(), option->kind == Option::Kind::flag ? "" : "="),
          option->brief != nullptr ? option->brief : option->help);
    }
  }
  return candidates.answer();
}

std::string complete_value(const Option& option, std::string_view typed) {
  Candidates candidates(typed);
  if (option.kind == Option::Kind::flag) {
    for (const char* value : {"true", "false"}) candidates.add(value);
    return candidates.answer();
  }
  const std::string_view value_name = option.value_name;
  if (value_name == "FILE" || value_name == "LIST" || value_name == "PROFILE") return "files\n";
  if (value_name == "W,FILE") return "weighted-files\n";
  // The weight is optional, and an archive may stand for the directory.
  if (value_name == "[W,]DIR")
    return typed.find(',') != std::string_view::npos ? "weighted-files\n" : "files\n";
  if (value_name == "DIR") return "directories\n";
  for (const std::string& choice : option.choices) candidates.add(choice);
  return candidates.answer();
}

std::string complete_argument(const OptionTable& table, const Arguments& words) {
  const std::string& typed = words.back();
  for (size_t i = 1; i + 1 < words.size(); ++i) {
    if (words[i] == "--") return words.front() == "collect" ? fmt::format("command {}\n", i + 2) : "files\n";
    const Option* option = option_of(table, words[i]);
    if (option == nullptr || option->kind == Option::Kind::flag || words[i].find('=') != std::string::npos)
      continue;
    if (++i + 1 == words.size()) return complete_value(*option, typed);
  }
  if (!is_option(typed)) return "files\n";
  const size_t equals = typed.find('=');
  if (equals == std::string::npos) return complete_option(table, typed);
  const Option* option = option_of(table, typed);
  return option != nullptr ? complete_value(*option, std::string_view(typed).substr(equals + 1)) : "words\n";
}

}  // namespace

std::string complete(const Arguments& words) {
  if (words.size() <= 1 || (words.size() == 2 && words.front() == "help"))
    return complete_command(words.empty() ? "" : words.back());
  std::string answer = "files\n";
  if (const Subcommand* command = find_subcommand(words.front()))
    describe(*command, [&](const Help& /*help*/, const OptionTable& table) {
      answer = complete_argument(table, words);
    });
  return answer;
}

}  // namespace profuse::cli
