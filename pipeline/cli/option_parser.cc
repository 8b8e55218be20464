#include "pipeline/cli/option_parser.h"

#include <algorithm>
#include <numeric>
#include <sstream>

#include <boost/program_options/value_semantic.hpp>

#include "formats/common/error.h"
#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/hints.h"

namespace profuse::diag {
constexpr Diagnostic unknown_option{
    "unknown-option", "--help lists the options; put -- before a file whose name starts with a dash"};
constexpr Diagnostic unsupported_option{"unsupported-option", "use that tool itself for this"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;
constexpr unsigned description_width = 62;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = std::exchange(diagonal, row[j]) + (letter == b[j - 1] ? 0 : 1);
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

const po::option_description* find(const po::options_description& options, const std::string& name) {
  return options.find_nothrow(name.size() == 1 ? "-" + name : name, false);
}

bool is_negated_flag(const po::options_description& options, const std::string& word) {
  const po::option_description* flag =
      word.starts_with("no") ? options.find_nothrow(word.substr(2), false) : nullptr;
  return flag != nullptr && flag->long_name() == word.substr(2) && flag->semantic()->max_tokens() == 0;
}

// Null if there is no such option.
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
  size_t nearest = name.size() / 3 + 1;
  for (const auto& option : options.options()) {
    const std::string& known = option->long_name();
    const size_t distance = name.size() > 2 && known.starts_with(name) ? 1 : edit_distance(name, known);
    if (distance < nearest) {
      nearest = distance;
      guess = fmt::format("; did you mean '--{}'?", known);
    }
  }
  throw Error(diag::unknown_option, "unknown option '{}'{}", argument, guess);
}

std::string describe_final(const std::vector<std::string>& names) {
  if (names.empty()) return "";
  std::string text = "\nThese act on the result, so --partial leaves them to the last merge:\n ";
  for (const std::string& name : names) {
    if (text.size() - text.rfind('\n') + name.size() + 3 > help_width) text += "\n ";
    text += " --" + name;
  }
  return text + '\n';
}

}  // namespace

void OptionParser::group(const std::string& title, Take given) {
  groups_.emplace_back(title, help_width, description_width);
  given_ = std::move(given);
}

void OptionParser::flag(const char* names, bool& target, const char* help) {
  flag(names, [&target](bool value) { target = value; }, help);
}

void OptionParser::flag(const char* names, std::function<void(bool)> take, const char* help) {
  declare(
      names, nullptr, false, [take = std::move(take)](const std::string& text) { take(parse_bool(text)); },
      help);
}

void OptionParser::mark_final() { final_names_.push_back(groups_.back().options().back()->long_name()); }

void OptionParser::lacks(const char* tool, std::vector<std::string> names) {
  lacking_tool_ = tool;
  lacking_names_ = std::move(names);
}

std::vector<std::string> OptionParser::final_options_given() const {
  std::vector<std::string> names = final_names_;
  std::erase_if(names, [&](const std::string& name) { return !given_names_.contains(name); });
  return names;
}

void OptionParser::value(const char* names, const char* value_name, Take take, const char* help) {
  declare(names, value_name, false, std::move(take), help);
}

void OptionParser::repeatable(const char* names, const char* value_name, Take take, const char* help) {
  declare(names, value_name, true, std::move(take), help);
}

void OptionParser::declare(const char* names, const char* value_name, bool takes_all, Take take,
                           const char* help) {
  const std::string_view all_names = names;
  const std::string name(all_names.substr(0, all_names.find(',')));
  for (const std::string_view spelling : split(all_names, ",")) names_.emplace(spelling);
  if (takes_all) repeatable_names_.insert(name);
  auto apply = [name, given = given_, take = std::move(take)](const std::string& value) {
    if (given) given(name);
    try {
      take(value);
    } catch (const Error& error) {
      throw error.within(fmt::format("--{}", name));
    }
  };
  auto* semantic = po::value<std::string>()->notifier(std::move(apply));
  groups_.back().add_options()(
      names, value_name != nullptr ? semantic->value_name(value_name) : semantic->zero_tokens(), help);
}

// Boost would notify them in the order of their names.
void OptionParser::apply_in_order(const std::vector<Given>& given) {
  std::map<const po::option_description*, const Given*> last;
  for (const Given& use : given) last[use.option] = &use;
  for (const Given& use : given) {
    if (last[use.option] != &use && !repeatable_names_.contains(use.option->long_name())) continue;
    use.option->semantic()->notify(use.value);
    given_names_.insert(use.option->long_name());
  }
}

po::options_description OptionParser::all() const {
  po::options_description all(help_width, description_width);
  for (const po::options_description& group : groups_) all.add(group);
  return all;
}

Arguments OptionParser::parse(const Arguments& arguments) {
  const po::options_description options = all();
  std::vector<Given> given;
  Arguments others;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string argument = with_thread_count_apart(*next++);
    if (argument == "--") {
      others.insert(others.end(), next, arguments.end());
      break;
    }
    if (argument.size() < 2 || argument.front() != '-') {
      others.push_back(argument);
      continue;
    }
    const size_t name_start = argument[1] == '-' ? 2 : 1;
    const size_t equals = argument.find('=');
    const std::string name = argument.substr(name_start, equals - name_start);
    const po::option_description* option = find_spelt(options, name);
    if (option == nullptr && accepts_no_prefix_ && is_negated_flag(options, argument.substr(name_start))) {
      given.push_back({find(options, name.substr(2)), "false"});
      continue;
    }
    if (std::ranges::find(lacking_names_, name) != lacking_names_.end()) {
      throw Error(diag::unsupported_option, "profuse does not support {}'s --{}", lacking_tool_, name);
    }
    if (option == nullptr) fail_unknown(options, *std::prev(next), name);

    std::string value = "true";
    if (equals != std::string::npos) {
      value = argument.substr(equals + 1);
    } else if (option->semantic()->max_tokens() > 0) {
      value = next == arguments.end() || next->starts_with("--") ? "" : *next++;
    }
    if (value.empty()) throw Error(diag::invalid_value, "{} needs a value", argument.substr(0, equals));
    given.push_back({option, std::move(value)});
  }
  apply_in_order(given);
  return others;
}

std::optional<Arguments> OptionParser::parse_or_explain(const Arguments& arguments, std::string_view usage,
                                                        std::string_view examples) {
  group("Help");
  flag("help,h", wants_help_, "print this help");
  flag("version", wants_version_, "print the version");
  limit_hints_to(names_);
  Arguments others = parse(arguments);
  if (wants_help_) {
    std::ostringstream options;
    options << all();
    print_output(fmt::format("{}{}{}{}", usage, options.str(), describe_final(final_names_), examples));
  } else if (wants_version_) {
    print_version();
  } else {
    return others;
  }
  return std::nullopt;
}

void print_version() { print_output("profuse " PROFUSE_VERSION "\n"); }

}  // namespace profuse::cli
