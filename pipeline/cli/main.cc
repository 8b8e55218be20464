
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <malloc.h>

#include "pipeline/cli/abort_handler.h"
#include "pipeline/cli/commands.h"
#include "pipeline/cli/completion.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/llvm_profdata.h"

namespace profuse::cli {
namespace {

std::string program_help() {
  std::string text = R"(Usage: profuse COMMAND [options] ...

profuse merges compiler profiles and coverage data, fast and deterministically.

Commands:
)";
  for (const Subcommand& command : subcommands())
    text += fmt::format("  {:9}{}\n", command.name, command.summary);
  return text + R"(
Examples:
  profuse merge -o app.profdata profiles/
  profuse show app.profdata

Started as llvm-profdata, merge-fdata, profile_merger, lcov or gcov-tool, it
takes that tool's arguments. It is also a report generator for bazel coverage.

For more, see `profuse help COMMAND`, `profuse COMMAND --help` or `man profuse`.
)";
}

// Returns whether the program is named `tool`, possibly with a suffix such as -22, as Debian names its tools.
bool is_named(std::string_view program, std::string_view tool) {
  program.remove_prefix(program.rfind('/') + 1);
  return program.starts_with(tool) && (program.size() == tool.size() || program[tool.size()] == '-');
}

// Gives the invocation its arguments, with response files expanded. The words of the command that collect
// runs are not ours to expand, and are taken out of `words`.
Invocation& with_arguments(Arguments& words, Invocation& invocation) {
  if (const auto dashes = std::ranges::find(words, "--");
      dashes != words.end() && words.front() == "collect") {
    invocation.command.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  invocation.arguments = expand_response_files(words, invocation.response_files);
  return invocation;
}

// Runs the command that the first argument names.
int run_own_command(Invocation& invocation) {
  Arguments& arguments = invocation.arguments;
  const std::string command = arguments.front();
  arguments.erase(arguments.begin());
  if (command == "help" && !arguments.empty() && !arguments.front().starts_with('-') &&
      arguments.front() != "help") {
    const Arguments topics = std::exchange(arguments, {"--help"});
    return run_command(topics.front(), invocation);
  }
  if (command == "help" || command == "--help" || command == "--help-all" || command == "-help" ||
      command == "-h") {
    print_output(program_help());
  } else if (command == "--version" || command == "-version") {
    print_output(version_text());
  } else {
    return run_command(command, invocation);
  }
  return EXIT_SUCCESS;
}

int run(std::string_view program, Arguments words) {
  Invocation invocation;
  invocation.defaults.abort_for_memory = AbortHandler::on_memory_limit;
  // lcov has no response files, and a pattern may start with @.
  if (is_named(program, "lcov")) {
    invocation.arguments = std::move(words);
    return lcov_command(invocation);
  }
  // A cross compiler's tools have its target before their names.
  if (const std::string_view name = program.substr(program.rfind('/') + 1);
      is_named(name, "gcov-tool") || name.find("-gcov-tool") != std::string_view::npos) {
    invocation.arguments = std::move(words);
    return gcov_tool_command(name, invocation);
  }
  if (is_named(program, "merge-fdata")) return merge_fdata_command(with_arguments(words, invocation));
  if (is_named(program, "profile_merger")) return profile_merger_command(with_arguments(words, invocation));
  if (is_named(program, "llvm-profdata")) {
    with_arguments(words, invocation);
    return llvm_profdata_command(program, words, invocation);
  }
  if (!words.empty() && words.front() == "__complete") {
    print_output(complete({words.begin() + 1, words.end()}));
    return EXIT_SUCCESS;
  }
  const Arguments& arguments = with_arguments(words, invocation).arguments;
  if (is_bazel_generator_call(arguments)) return bazel_generator_command(invocation);
  if (arguments.empty()) throw Error(diag::unknown_command, "no command given");
  return run_own_command(invocation);
}

// Fills any standard descriptor that the caller closed, so that one of profuse's own files cannot get its
// number. Reading or writing the placeholder fails just as it would on a closed descriptor.
void occupy_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(number, F_GETFD) < 0) ::open("/", O_PATH);
  }
}

}  // namespace
}  // namespace profuse::cli

int main(int argc, char** argv) {
  using namespace profuse;
  cli::occupy_standard_descriptors();
  // Turn a closed pipe or a file size limit into a failed write, which prints a message and cleans up.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
#ifdef __GLIBC__
  // Make malloc ask the kernel less often and for more, because each request stalls every thread's page
  // faults.
  constexpr int step = 4 << 20;
  for (const int setting : {M_TOP_PAD, M_MMAP_THRESHOLD})
    ::mallopt(setting, step);  // NOLINT(concurrency-mt-unsafe)
#endif
  std::set_terminate(cli::AbortHandler::on_terminate);
  try {
    return cli::run(argv[0], {argv + 1, argv + argc});
  } catch (...) {
    cli::print_error(message_of_current_exception());
    return EXIT_FAILURE;
  }
}
