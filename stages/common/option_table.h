// Command-line options as plain data, so that a family can declare its own without knowing the parser.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "stages/common/option_values.h"

namespace profuse {

using Text = const std::string&;

// When an option takes effect, which decides what it means for a partial merge.
enum class ActsOn : u8 {
  job,     // how the command runs, whatever it writes
  inputs,  // each input as it is read, so a partial merge has the effect in it
  result,  // the final profile, so a partial merge leaves it to the last merge
};

struct Option {
  enum class Kind : u8 {
    flag,
    value,       // if it is given twice, the last counts
    repeatable,  // every value counts
    list_file,   // its value names a file, and `take` gets each line that is not blank or a comment
  };
  using Take = std::function<void(Text)>;

  [[nodiscard]] std::string_view name() const { return names.substr(0, names.find(',')); }
  // Empty if it has no short name.
  [[nodiscard]] std::string_view letter() const {
    return names.substr(std::min(name().size() + 1, names.size()));
  }

  Kind kind = Kind::flag;
  std::string_view names;  // "long" or "long,s"
  const char* value_name = nullptr;
  Take take;  // may throw an Error, to which the option's name is added
  const char* help = "";
  std::string_view group;
  ActsOn acts_on = ActsOn::job;
  std::string_view family;  // empty if it is for all of them
  // For an option on the result: whether, with this value, it does something for a partial merge too.
  std::function<bool(Text)> serves_partial{};
  std::vector<std::string> choices{};  // the values that a shell offers
  // A common option has a few words for the short help, which lists no other.
  const char* brief = nullptr;
};

struct Example {
  std::string_view purpose;  // a sentence
  std::string_view command;
};

// Declares options that share a section of the help, and act on the same thing.
class OptionGroup {
 public:
  OptionGroup(std::deque<Option>& options, std::string_view title, ActsOn acts_on, std::string_view family)
      : options_(&options), title_(title), acts_on_(acts_on), family_(family) {}

  Option& flag(const char* names, bool& target, const char* help) {
    return flag(names, [&target](bool is_set) { target = is_set; }, help);
  }
  Option& flag(const char* names, std::function<void(bool)> take, const char* help) {
    return add(
        Option::Kind::flag, names, nullptr, [take = std::move(take)](Text text) { take(parse_bool(text)); },
        help);
  }
  Option& value(const char* names, const char* value_name, Option::Take take, const char* help) {
    return add(Option::Kind::value, names, value_name, std::move(take), help);
  }
  // Declares an option whose value is one of a few names.
  template <class Value>
  Option& choice(const char* names, const char* value_name, const Choices<Value>& choices,
                 std::function<void(Value)> take, const char* help) {
    Option& option = value(
        names, value_name,
        [choices, take = std::move(take)](Text text) { take(parse_choice(text, choices)); }, help);
    for (const auto& [name, meaning] : choices) option.choices.emplace_back(name);
    return option;
  }
  Option& repeatable(const char* names, const char* value_name, Option::Take take, const char* help) {
    return add(Option::Kind::repeatable, names, value_name, std::move(take), help);
  }
  void list_file(const char* names, Option::Take take_line, const char* help) {
    add(Option::Kind::list_file, names, "FILE", std::move(take_line), help);
  }

 private:
  Option& add(Option::Kind kind, const char* names, const char* value_name, Option::Take take,
              const char* help) {
    return options_->emplace_back(
        Option{kind, names, value_name, std::move(take), help, title_, acts_on_, family_});
  }

  std::deque<Option>* options_;
  std::string_view title_;
  ActsOn acts_on_;
  std::string_view family_;
};

// Several families may declare an option of one name. Each of them then gets its value, and the help shows
// the first declaration. Groups with one title are one section of the help.
struct OptionTable {
  OptionGroup group(std::string_view title, ActsOn acts_on) { return {options, title, acts_on, family}; }
  // Returns the first declaration of the option with this long or short name, or null if there is none.
  [[nodiscard]] const Option* find(std::string_view name) const {
    const auto found = std::ranges::find_if(options, [&](const Option& option) {
      return option.name() == name || (option.letter() == name && !name.empty());
    });
    return found != options.end() ? &*found : nullptr;
  }
  // Puts options that have been declared in the short help, each with a few words.
  void mark_common(std::initializer_list<std::pair<std::string_view, const char*>> briefs) {
    for (const auto& [name, brief] : briefs) {
      const auto found = std::ranges::find(options, name, &Option::name);
      if (found == options.end()) throw std::logic_error("a common option has not been declared");
      found->brief = brief;
    }
  }

  std::deque<Option> options;
  std::string_view family;                           // whose options are being declared
  std::vector<std::function<void()>> after_parsing;  // for a rule that must not depend on the options' order
};

// An option that the command line used.
struct GivenOption {
  std::string name;
  std::vector<std::string_view> families;  // that declare it; none if it is for all
  bool is_final = false;                   // it does nothing for a partial merge
};

}  // namespace profuse
