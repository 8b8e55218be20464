#include "pipeline/cli/drop_in/real_tool.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "stages/common/file.h"

namespace profuse::cli {
namespace {

constexpr std::chrono::seconds version_timeout{5};

std::optional<FileIdentity> identity_of_program(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || ::access(path.c_str(), X_OK) != 0)
    return std::nullopt;
  return FileIdentity(status);
}

// The other programs of one name on PATH, in order.
struct Namesakes {
  std::vector<std::string> before_us;  // all of them, if this program is not on PATH
  std::optional<std::vector<std::string>> after_us;
};

Namesakes find_namesakes(std::string_view name) {
  const char* search_path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  const std::optional<FileIdentity> self = identity_of_program("/proc/self/exe");
  Namesakes found;
  for (const std::string_view directory : split(search_path != nullptr ? search_path : "", ":")) {
    std::string path = fmt::format("{}/{}", directory, name);
    const std::optional<FileIdentity> identity = identity_of_program(path);
    if (directory.empty() || !identity) continue;
    if (identity != self) {
      (found.after_us ? *found.after_us : found.before_us).push_back(std::move(path));
    } else if (!found.after_us) {
      found.after_us.emplace();
    }
  }
  return found;
}

// Old releases answer --version only after a command.
std::optional<pid_t> start_version_query(std::string program, const Descriptor& output) {
  std::string command = "merge";
  std::string option = "--version";
  const std::array<char*, 4> arguments = {program.data(), command.data(), option.data(), nullptr};
  posix_spawn_file_actions_t actions;
  if (::posix_spawn_file_actions_init(&actions) != 0) return std::nullopt;
  pid_t child = 0;
  const bool has_started =
      ::posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO) == 0 &&
      ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
      ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
      ::posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environ) == 0;
  ::posix_spawn_file_actions_destroy(&actions);
  return has_started ? std::optional(child) : std::nullopt;
}

// Returns up to 1 KiB of what arrives before the end of the stream or the timeout.
std::string read_answer(const Descriptor& input) {
  const auto deadline = std::chrono::steady_clock::now() + version_timeout;
  std::string text(1024, '\0');
  size_t size = 0;
  while (size < text.size()) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    pollfd waited{input.number(), POLLIN, 0};
    const int ready = left.count() > 0 ? ::poll(&waited, 1, static_cast<int>(left.count())) : 0;
    if (ready < 0 && errno == EINTR) continue;
    const ssize_t count = ready > 0 ? read_some(input.number(), &text[size], text.size() - size) : 0;
    if (count <= 0) break;
    size += static_cast<size_t>(count);
  }
  text.resize(size);
  return text;
}

// Returns the program's version text, or an empty string if it cannot be run.
std::string version_text_of(const std::string& program) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  const Descriptor input(ends[0]);
  const std::optional<pid_t> child = start_version_query(program, Descriptor(ends[1]));
  if (!child) return {};
  std::string text = read_answer(input);
  if (::waitpid(*child, nullptr, WNOHANG) == 0) {
    ::kill(*child, SIGKILL);
    ::waitpid(*child, nullptr, 0);
  }
  return text;
}

// Another copy of profuse may be among the programs, or a script that runs one.
std::optional<RealTool> first_real_tool(std::span<const std::string> programs) {
  for (const std::string& program : programs) {
    std::string text = version_text_of(program);
    if (text.find("profuse ") == std::string::npos) return RealTool{program, std::move(text)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<u32> RealTool::number_after(std::string_view label) const {
  const size_t start = version_text.find(label);
  if (start == std::string::npos) return std::nullopt;
  return parse_number<u32>(leading_digits(std::string_view(version_text).substr(start + label.size())));
}

std::optional<RealTool> find_real_tool(std::string_view name, Search search) {
  const Namesakes found = find_namesakes(name);
  if (search == Search::only_if_shadowed && !found.before_us.empty()) return std::nullopt;
  return first_real_tool(found.after_us.value_or(found.before_us));
}

// The variable stops a loop through a wrapper that passes for the real tool and then calls the drop-in. No
// other thread runs yet.
void hand_over(std::string_view name, Arguments arguments, const std::optional<Message>& reason) {
  constexpr const char* marker = "PROFUSE_HANDED_OVER";
  if (std::getenv(marker) != nullptr) return;  // NOLINT(concurrency-mt-unsafe)
  ::setenv(marker, "1", 1);                    // NOLINT(concurrency-mt-unsafe)
  const std::optional<RealTool> tool = find_real_tool(name, Search::anywhere);
  if (!tool) return;
  if (reason) say("note", fmt::format("handing over to {}: {}", tool->path, reason->text()));
  arguments.insert(arguments.begin(), tool->path);
  for (const int ignored : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(ignored, SIG_DFL));
  ::execv(tool->path.c_str(), pointers_to(arguments).data());
  throw Error(diag::system_error, "{}: {}", tool->path, describe_errno(errno));
}

}  // namespace profuse::cli
