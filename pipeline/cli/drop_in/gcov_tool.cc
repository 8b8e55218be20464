// The drop-in for GCC's gcov-tool.
#include <cstdlib>
#include <filesystem>

#include <sys/mman.h>

#include "pipeline/cli/commands.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/gcov_tool/command_line.h"
#include "pipeline/cli/drop_in/real_tool.h"
#include "pipeline/cli/hints.h"
#include "pipeline/cli/run.h"
#include "pipeline/memory.h"
#include "stages/gcda/decode.h"
#include "stages/read/loader.h"

namespace profuse::diag {
constexpr Diagnostic no_real_gcov_tool{
    "no-real-gcov-tool", "put GCC's gcov-tool on PATH after the drop-in; `profuse diff` compares two trees"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

constexpr const char* gcov_tool_usage = R"(Usage: gcov-tool merge [-v] [-o DIR] [-w W1,W2...] DIR...
       gcov-tool merge-stream [-v] [-w W1,W2] [FILE]
       gcov-tool rewrite [-v] [-o DIR] [-s SCALE | -n MAX] DIR

This is profuse, standing in for gcov-tool. Other commands go to the next gcov-tool on PATH. For bad
files, reports and threads, see `profuse merge --help`.

  merge                 add up any number of trees of .gcda files
  merge-stream          add a stream, by default standard input, to the files that it names
  rewrite               scale one tree

  -o, --output DIR      where to write (default: merged_profile, or rewrite_profile)
  -w, --weight W1,W2    a weight for each tree, or for the files and the stream, such as 3 or 0.25
  -s, --scale SCALE     multiply the counts by a number such as 1.5 or 2/3
  -n, --normalize MAX   scale the counts so that the largest count of an arc is MAX
  -v, --verbose         print sizes and times
)";

// The stream has been read once already, and a pipe cannot be read again.
void make_standard_input(std::string_view bytes) {
  const Descriptor copy(::memfd_create("stream", MFD_CLOEXEC));
  if (!copy.is_open() || !write_all(copy.number(), bytes) || ::lseek(copy.number(), 0, SEEK_SET) != 0 ||
      ::dup2(copy.number(), STDIN_FILENO) < 0)
    throw Error(diag::system_error, "the stream cannot be kept in memory: {}", describe_errno(errno));
}

// The inputs are the stream and those of its files that exist, in the root of the whole file system. There
// are none if the stream is empty.
void plan_stream_merge(const GcovToolRequest& request, std::span<const Weight> weights,
                       MergeOptions& options) {
  auto& own = options.of<gcda::Options>();
  own.stream_directory = std::filesystem::current_path();
  options.output = "/";
  std::string stream = request.operands.empty() ? std::string(standard_stream) : request.operands.front();
  Loader loader(MemoryPlan(options).file_limit);
  std::string_view bytes;
  std::set<std::string> paths;
  try {
    bytes = loader.load(stream).bytes;
    gcda::read_stream(bytes,
                      [&](const gcda::StreamEntry& entry) { paths.insert(gcda::path_in_tree(entry, own)); });
  } catch (const Error& error) {
    throw error.within(stream == standard_stream ? "standard input" : stream);
  }
  if (paths.empty()) return;
  for (const std::string& path : paths) {
    const Input file{"/./" + path, weights[0]};
    if (status_of(file.path, STDIN_FILENO) || errno != ENOENT) options.inputs.push_back(file);
  }
  if (std::error_code ignored;
      stream == standard_stream || !std::filesystem::is_regular_file(stream, ignored)) {
    make_standard_input(bytes);
    stream = standard_stream;
  }
  options.inputs.push_back({stream, weights[1]});
}

int run_gcov_tool(const GcovToolRequest& request, MergeOptions options) {
  options.only_family = gcda::family_name;
  options.policy.allows_empty_result = true;
  options.of<gcda::Options>() = request.scaling;
  std::vector<Weight> weights = request.weights;
  weights.resize(std::max<size_t>(request.operands.size(), 2));
  if (request.action == GcovToolRequest::Action::merge_stream) {
    plan_stream_merge(request, weights, options);
    if (options.inputs.empty()) return EXIT_SUCCESS;
  } else {
    options.output = std::filesystem::path(request.output) / "";
    options.selection.includes = {fmt::format("*{}", gcda::suffix)};
    options.selection.enters_found_archives = false;
    for (const std::string& tree : request.operands)
      options.inputs.push_back({tree, weights[options.inputs.size()]});
  }
  SideFiles side{.wants_statistics = request.is_verbose};
  return exit_status(run_job(options, side, {}));
}

}  // namespace

int gcov_tool_command(std::string_view name, const Invocation& invocation) {
  limit_hints_to({"help", "output", "o"});
  GcovToolRequest request;
  try {
    request = parse_gcov_tool_command_line(invocation.arguments);
  } catch (const Error& error) {
    if (error.message().diagnostic != diag::unknown_command) throw;
    hand_over(name, invocation.arguments, std::nullopt);
    throw Error(diag::no_real_gcov_tool, "{}, and there is no other {} on PATH", error.what(), name);
  }
  if (request.action == GcovToolRequest::Action::help) {
    print_output(gcov_tool_usage);
  } else if (request.action == GcovToolRequest::Action::version) {
    print_output(version_text());
  } else {
    return run_gcov_tool(request, invocation.defaults);
  }
  return EXIT_SUCCESS;
}

}  // namespace profuse::cli
