#include "pipeline/cli/drop_in/llvm/shadowed_tool.h"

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
#include "stages/common/file.h"
#include "stages/instr/options.h"
#include "stages/sample/options.h"

namespace profuse::cli {
namespace {

constexpr std::chrono::seconds version_timeout{5};
constexpr u32 first_with_our_extbinary = 14;

std::optional<FileIdentity> identity_of_program(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || ::access(path.c_str(), X_OK) != 0)
    return std::nullopt;
  return FileIdentity(status);
}

// Returns the other programs of this name on PATH, in order. Returns none unless the first on PATH is this
// program, because a caller who gave its full path may mean any toolchain.
std::vector<std::string> shadowed_programs(std::string_view name) {
  const char* search_path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  const std::optional<FileIdentity> self = identity_of_program("/proc/self/exe");
  std::vector<std::string> programs;
  bool has_met_self = false;
  for (const std::string_view directory : split(search_path != nullptr ? search_path : "", ":")) {
    std::string path = fmt::format("{}/{}", directory, name);
    const std::optional<FileIdentity> identity = identity_of_program(path);
    if (directory.empty() || !identity) continue;
    has_met_self |= identity == self;
    if (!has_met_self) break;
    if (identity != self) programs.push_back(std::move(path));
  }
  return programs;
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

std::optional<u32> shadowed_release() {
  constexpr std::string_view label = "LLVM version ";
  for (const std::string& program : shadowed_programs("llvm-profdata")) {
    const std::string text = version_text_of(program);
    if (text.starts_with("profuse ")) continue;
    const size_t start = text.find(label);
    if (start == std::string::npos) break;
    const std::string_view number = std::string_view(text).substr(start + label.size());
    return parse_number<u32>(number.substr(0, number.find_first_not_of("0123456789")));
  }
  return std::nullopt;
}

}  // namespace

void follow_shadowed_llvm_profdata(MergeOptions& options) {
  instr::EmitOptions& counts = options.of<instr::Options>().emit;
  sample::EmitOptions& samples = options.of<sample::Options>().emit;
  const std::optional<u32> named = counts.llvm_release;
  if (!named) counts.installed_release = shadowed_release;
  const auto is_old = [named] {
    static const std::optional<u32> release = named ? named : shadowed_release();
    return release && *release < first_with_our_extbinary;
  };
  samples.is_for_llvm_before_14 = is_old;
  if (samples.encoding) return;
  samples.encoding = named && is_old() ? sample::Encoding::raw_binary : sample::Encoding::extbinary;
  samples.is_encoding_default = !named;
}

}  // namespace profuse::cli
