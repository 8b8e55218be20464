#include "pipeline/cli/option_parser.h"

#include <algorithm>
#include <set>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "pipeline/cli/boost_options.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/hints.h"
#include "pipeline/cli/suggestion.h"

namespace profuse::cli {
namespace {

namespace po = boost::program_options;

const po::option_description* find_in(const po::options_description& options, const std::string& name) {
  return options.find_nothrow(name.size() == 1 ? "-" + name : name, false);
}

bool has_flag(const po::options_description& options, const std::string& long_name) {
  const po::option_description* flag = options.find_nothrow(long_name, false);
  return flag != nullptr && flag->long_name() == long_name && flag->semantic()->max_tokens() == 0;
}

// Returns the option with this name, or null if there is none.
const po::option_description* find_spelt(const po::options_description& options, const std::string& name) {
  return name.empty() || name.front() == '-' ? nullptr : find_in(options, name);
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
    const po::option_description* letter = find_in(options, name.substr(0, 1));
    if (letter != nullptr && letter->semantic()->max_tokens() > 0) {
      guess = fmt::format("; did you mean '-{} {}'?", name.front(), argument.substr(2));
    }
  }
  std::vector<std::string_view> names;
  for (const auto& option : options.options()) names.emplace_back(option->long_name());
  if (const auto nearest = nearest_name(name, names)) guess = fmt::format("; did you mean '--{}'?", *nearest);
  if (name.starts_with("no")) {
    const std::string flag = name.substr(name.starts_with("no-") ? 3 : 2);
    if (has_flag(options, flag)) guess = fmt::format("; did you mean '--{}=false'?", flag);
  }
  throw Error(diag::unknown_option, "unknown option '{}'{}", argument, guess).about(argument);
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
    if (last[use.first] == &use || find(use.first)->kind == Option::Kind::repeatable)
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
  if (option == nullptr && accepts_no_prefix_ && name.starts_with("no") &&
      has_flag(known, argument.substr(name_start + 2))) {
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
  const Option::Kind kind = find(name)->kind;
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

void OptionParser::declare_help_options(const Help& help) {
  OptionGroup asking = group("Help", ActsOn::job);
  if (help.name.empty() || !dialect.help_heading.empty()) {
    asking.flag("help,h", wants_full_help_, "print this help");
  } else {
    asking.flag("help,h", wants_short_help_, "print the common options");
    asking.flag("help-all", wants_full_help_, "print every option");
  }
  asking.flag("version", wants_version_, "print the version");
}

std::optional<Arguments> OptionParser::parse_or_explain(const Arguments& arguments, const Help& help) {
  declare_help_options(help);
  std::set<std::string> spellings;
  for (const Option& option : options) {
    for (const std::string_view spelling : split(option.names, ",")) spellings.emplace(spelling);
  }
  limit_hints_to(std::move(spellings), dialect.way_past_faults);
  Arguments others = parse(arguments);
  if (wants_full_help_) {
    print_output(dialect.help_heading + full_help(help, *this));
  } else if (wants_short_help_) {
    print_output(short_help(help, *this));
  } else if (wants_version_) {
    print_output(dialect.version_text.empty() ? version_text() : dialect.version_text);
  } else {
    return others;
  }
  return std::nullopt;
}

std::string version_text() { return "profuse " PROFUSE_VERSION "\n"; }

}  // namespace profuse::cli
