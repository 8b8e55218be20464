#include "pipeline/cli/drop_in/gcov_tool/command_line.h"

#include <array>

#include <getopt.h>

#include "formats/common/text.h"
#include "pipeline/cli/commands.h"

namespace profuse::cli {
namespace {

using GcovAction = GcovToolRequest::Action;

struct GcovSubcommand {
  std::string_view name;
  GcovAction action;
  const char* letters;  // for getopt
  const char* output;
};

constexpr auto gcov_subcommands = std::to_array<GcovSubcommand>({
    {"merge", GcovAction::merge, ":vo:w:", "merged_profile"},
    {"merge-stream", GcovAction::merge_stream, ":vw:", ""},
    {"rewrite", GcovAction::rewrite, ":vo:s:n:", "rewrite_profile"},
});

constexpr auto gcov_long_options = std::to_array<option>({
    {"verbose", no_argument, nullptr, 'v'},
    {"output", required_argument, nullptr, 'o'},
    {"weight", required_argument, nullptr, 'w'},
    {"scale", required_argument, nullptr, 's'},
    {"normalize", required_argument, nullptr, 'n'},
});

Weight parse_factor(std::string_view text) {
  if (const std::optional<Weight> weight = parse_weight(trim(text))) return *weight;
  throw Error(diag::invalid_value, "'{}' is not a number above zero, such as 3 or 0.25", text);
}

Scale parse_gcov_scale(std::string_view text) {
  const size_t slash = text.find('/');
  const Weight above = parse_factor(text.substr(0, slash));
  const Weight below = slash == std::string_view::npos ? Weight() : parse_factor(text.substr(slash + 1));
  return {saturating_multiply(above.numerator, below.denominator), u128{above.denominator} * below.numerator};
}

void take_gcov_option(int letter, const std::string& value, GcovToolRequest& request) {
  if (letter == 'v') request.is_verbose = true;
  if (letter == 'o') request.output = value;
  if (letter == 's') request.scaling.scale = parse_gcov_scale(value);
  if (letter == 'n') request.scaling.largest_arc_count = parse_in_range(value, 1, saturated / 2);
  if (letter != 'w') return;
  request.weights.clear();
  for (const std::string_view part : split(value, ",")) request.weights.push_back(parse_factor(part));
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet
void read_gcov_options(const GcovSubcommand& subcommand, Arguments& arguments, GcovToolRequest& request) {
  std::vector<option> known;
  std::ranges::copy_if(gcov_long_options, std::back_inserter(known), [&](const option& one) {
    return std::string_view(subcommand.letters).find(static_cast<char>(one.val)) != std::string_view::npos;
  });
  known.push_back({});
  std::vector<char*> words = pointers_to(arguments);
  const auto count = static_cast<int>(arguments.size());
  optind = 0;
  for (int letter = 0;
       (letter = ::getopt_long(count, words.data(), subcommand.letters, known.data(), nullptr)) >= 0;) {
    if (letter == ':') throw Error(diag::usage, "{} needs a value", words[optind - 1]);
    if (letter == '?') {
      throw Error(diag::unknown_option, "{} has no option {}", subcommand.name,
                  optopt != 0 ? fmt::format("-{:c}", optopt) : words[optind - 1]);
    }
    take_gcov_option(letter, optarg != nullptr ? optarg : "", request);
  }
  request.operands.assign(words.begin() + optind, words.end() - 1);
}
// NOLINTEND(concurrency-mt-unsafe)

void check_gcov_request(const GcovToolRequest& request) {
  const auto require = [](bool holds, const char* cause) {
    if (!holds) throw Error(diag::usage, "{}", cause);
  };
  const size_t operands = request.operands.size();
  const bool is_stream = request.action == GcovAction::merge_stream;
  require(is_stream || operands > 0, "no directory is named");
  require(request.action == GcovAction::merge || operands <= 1, "only one input may be named");
  require(request.weights.size() <= (is_stream ? 2 : operands), "there are more weights than inputs");
  require(!request.scaling.scale || !request.scaling.largest_arc_count,
          "--scale and --normalize exclude each other");
  require(is_stream || !request.output.empty(), "the name of the output is empty");
}

}  // namespace

GcovToolRequest parse_gcov_tool_command_line(Arguments arguments) {
  if (arguments.empty()) throw Error(diag::usage, "no command given; --help lists them");
  const std::span<const std::string> options(arguments.begin(), std::ranges::find(arguments, "--"));
  const std::string command = arguments.front();
  if (command == "-h" || std::ranges::count(options, "--help") > 0) return {GcovAction::help};
  if (command == "-v" || std::ranges::count(options, "--version") > 0) return {GcovAction::version};
  const auto* const subcommand = std::ranges::find(gcov_subcommands, command, &GcovSubcommand::name);
  if (subcommand == gcov_subcommands.end())
    throw Error(diag::unknown_command, "profuse does not stand in for `gcov-tool {}`", command);
  GcovToolRequest request{.action = subcommand->action, .output = subcommand->output};
  read_gcov_options(*subcommand, arguments, request);
  check_gcov_request(request);
  return request;
}

}  // namespace profuse::cli
