#include "pipeline/cli/option_parser.h"

#include <algorithm>
#include <set>
#include <sstream>

#include <boost/program_options.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/hints.h"
#include "pipeline/cli/suggestion.h"

namespace profuse::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;
constexpr unsigned description_width = 62;

const po::option_description* find(const po::options_description& options, const std::string& name) {
  return options.find_nothrow(name.size() == 1 ? "-" + name : name, false);
}

bool is_negated_flag(const po::options_description& options, const std::string& word) {
  const po::option_description* flag =
      word.starts_with("no") ? options.find_nothrow(word.substr(2), false) : nullptr;
  return flag != nullptr && flag->long_name() == word.substr(2) && flag->semantic()->max_tokens() == 0;
}

// Returns the option with this name, or null if there is none.
const po::option_description* find_spelt(const po::options_description& options, const std::string& name) {
  return name.empty() || name.front() == '-' ? nullptr : find(options, name);
}

// "-j8" becomes "-j=8". No other value may be joined to its option, since "-outptu" would then name a file.
std::string with_thread_count_apart(const std::string& argument) {
  return argument.starts_with("-j") && parse_number(argument.substr(2)) ? "-j=" + argument.substr(2)
                                                                        : argument;
}

[[noreturn]] void fail_unknown(const po::options_description& options, const std::string& argument,
                               const std::string& name) {
  std::string guess;
  if (name.size() > 1 && !argument.starts_with("--")) {
    const po::option_description* letter = find(options, name.substr(0, 1));
    if (letter != nullptr && letter->semantic()->max_tokens() > 0) {
      guess = fmt::format("; did you mean '-{} {}'?", name.front(), argument.substr(2));
    }
  }
  std::vector<std::string_view> names;
  for (const auto& option : options.options()) names.emplace_back(option->long_name());
  if (const auto nearest = nearest_name(name, names)) guess = fmt::format("; did you mean '--{}'?", *nearest);
  throw Error(diag::unknown_option, "unknown option '{}'{}", argument, guess).about(argument);
}

const Option& first_declaration(const OptionTable& table, std::string_view name) {
  return *std::ranges::find(table.options, name, &Option::name);
}

bool is_first_declaration(const OptionTable& table, const Option& option) {
  return &first_declaration(table, option.name()) == &option;
}

std::string describe_final(const OptionTable& table) {
  std::string text;
  for (const Option& option : table.options) {
    if (option.acts_on != ActsOn::result || !is_first_declaration(table, option)) continue;
    if (text.empty()) text = "\nThese act on the result, so --partial leaves them to the last merge:\n ";
    if (text.size() - text.rfind('\n') + option.name().size() + 3 > help_width) text += "\n ";
    text += fmt::format(" --{}", option.name());
  }
  return text.empty() ? text : text + '\n';
}

// Converts the table for Boost. The help's sections are in the order of their first options.
po::options_description describe_to_boost(const OptionTable& table) {
  po::options_description all(help_width, description_width);
  for (std::set<std::string_view> titles; const Option& first : table.options) {
    if (!titles.insert(first.group).second) continue;
    po::options_description section(std::string(first.group), help_width, description_width);
    for (const Option& option : table.options) {
      if (option.group != first.group || !is_first_declaration(table, option)) continue;
      auto* value = po::value<std::string>();
      section.add_options()(
          std::string(option.names).c_str(),
          option.kind == Option::Kind::flag ? value->zero_tokens() : value->value_name(option.value_name),
          option.help);
    }
    all.add(section);
  }
  return all;
}

}  // namespace

void OptionParser::lacks(const char* tool, std::vector<std::string> names) {
  lacking_tool_ = tool;
  lacking_names_ = std::move(names);
}

void OptionParser::apply(const std::string& name, const std::string& value) try {
  GivenOption& given = given_.emplace_back(GivenOption{name, {}});
  std::vector<Option::Take> line_takers;
  for (const Option& option : options) {
    if (option.name() != name) continue;
    if (!option.family.empty()) given.families.push_back(option.family);
    given.is_final =
        option.acts_on == ActsOn::result && !(option.serves_partial && option.serves_partial(value));
    if (option.kind == Option::Kind::list_file) {
      line_takers.push_back(option.take);
    } else {
      option.take(value);
    }
  }
  if (line_takers.empty()) return;
  // The file may be a pipe, so it is read once for all the families.
  list_files_.push_back({value, [line_takers](Text line) {
                           for (const Option::Take& take : line_takers) take(line);
                         }});
} catch (const Error& error) {
  throw error.within(fmt::format("--{}", name)).in_part(option_value);
}

void OptionParser::apply_in_order(const std::vector<Use>& uses) {
  std::map<std::string_view, const Use*> last;
  for (const Use& use : uses) last[use.first] = &use;
  for (const Use& use : uses) {
    if (last[use.first] == &use || first_declaration(*this, use.first).kind == Option::Kind::repeatable)
      apply(use.first, use.second);
  }
  for (const std::function<void()>& finish : after_parsing) finish();
}

bool OptionParser::was_given(std::string_view name) const {
  return std::ranges::find(given_, name, &GivenOption::name) != given_.end();
}

void OptionParser::take_option(const po::options_description& known, Arguments::const_iterator& next,
                               Arguments::const_iterator end, std::vector<Use>& uses) const {
  const std::string& typed = *next++;
  const std::string argument = with_thread_count_apart(typed);
  const size_t name_start = argument[1] == '-' ? 2 : 1;
  const size_t equals = argument.find('=');
  std::string name = argument.substr(name_start, equals - name_start);
  if (dialect.complete) name = dialect.complete(name);
  const po::option_description* option = find_spelt(known, name);
  if (option == nullptr && accepts_no_prefix_ && is_negated_flag(known, argument.substr(name_start))) {
    uses.emplace_back(name.substr(2), "false");
    return;
  }
  if (option == nullptr && std::ranges::find(lacking_names_, name) != lacking_names_.end())
    throw Error(diag::unsupported_option, "profuse does not support {}'s --{}", lacking_tool_, name);
  const std::optional<Option::Kind> ignored =
      option == nullptr && dialect.find_ignored != nullptr ? dialect.find_ignored(name) : std::nullopt;
  if (option == nullptr && !ignored) fail_unknown(known, typed, name);

  const bool is_flag =
      option != nullptr ? option->semantic()->max_tokens() == 0 : ignored == Option::Kind::flag;
  const auto missing_value = [&] {
    return Error(diag::invalid_value, "{} needs a value", argument.substr(0, equals));
  };
  std::string value = "true";
  if (equals != std::string::npos) {
    value = argument.substr(equals + 1);
  } else if (!is_flag) {
    if (next == end || next->starts_with("--")) throw missing_value();
    value = *next++;
  }
  if (option != nullptr && !add_use({option->long_name(), std::move(value)}, uses)) throw missing_value();
}

bool OptionParser::add_use(Use use, std::vector<Use>& uses) const {
  const std::string name = use.first;
  const Option::Kind kind = first_declaration(*this, name).kind;
  if (use.second.empty() && kind == Option::Kind::flag && dialect.may_be_empty) use.second = "true";
  if (use.second.empty()) {
    if (!dialect.may_be_empty || std::ranges::count(*dialect.may_be_empty, name) == 0) return false;
    if (kind != Option::Kind::repeatable)
      std::erase_if(uses, [&](const Use& other) { return other.first == name; });
    return true;
  }
  const auto is_alternative = [&](const Use& any) {
    return std::ranges::count(dialect.alternatives, any.first) > 0;
  };
  if (is_alternative(use) && use.second == "true") std::erase_if(uses, is_alternative);
  uses.push_back(std::move(use));
  return true;
}

Arguments OptionParser::parse(const Arguments& arguments) {
  const po::options_description known = describe_to_boost(*this);
  std::vector<Use> uses;
  Arguments others;
  for (auto next = arguments.begin(); next != arguments.end();) {
    if (*next == "--") {
      others.insert(others.end(), next + 1, arguments.end());
      break;
    }
    if (next->size() < 2 || next->front() != '-') {
      others.push_back(*next++);
    } else {
      take_option(known, next, arguments.end(), uses);
    }
  }
  apply_in_order(uses);
  return others;
}

std::optional<Arguments> OptionParser::parse_or_explain(const Arguments& arguments, std::string_view usage,
                                                        std::string_view examples) {
  OptionGroup help = group("Help", ActsOn::job);
  help.flag("help,h", wants_help_, "print this help");
  help.flag("version", wants_version_, "print the version");
  std::set<std::string> spellings;
  for (const Option& option : options) {
    for (const std::string_view spelling : split(option.names, ",")) spellings.emplace(spelling);
  }
  limit_hints_to(std::move(spellings), dialect.way_past_faults);
  Arguments others = parse(arguments);
  if (wants_help_) {
    std::ostringstream sections;
    sections << describe_to_boost(*this);
    print_output(fmt::format("{}{}{}{}{}", dialect.help_heading, usage, sections.str(), describe_final(*this),
                             examples));
  } else if (wants_version_) {
    print_output(dialect.version_text.empty() ? version_text() : dialect.version_text);
  } else {
    return others;
  }
  return std::nullopt;
}

std::string version_text() { return "profuse " PROFUSE_VERSION "\n"; }

}  // namespace profuse::cli
