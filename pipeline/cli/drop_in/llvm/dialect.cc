#include "pipeline/cli/drop_in/llvm/dialect.h"

#include <fmt/format.h>

namespace profuse::cli {
namespace {

constexpr u32 imitated_release = 22;
constexpr std::string_view imitated_version = "22.1.8";

constexpr std::string_view overview =
    "OVERVIEW: LLVM profile data, merged and shown by profuse in the place of llvm-profdata\n\n";

// The options that llvm-profdata has from LLVM's libraries, and so takes after any subcommand. Each has a
// space on both sides, and = at its end if it needs a value. A test keeps them equal to that tool's help.
constexpr auto library_options = std::to_array<std::string_view>({
#include "pipeline/cli/drop_in/llvm/library_options.inc"
});

std::optional<Option::Kind> find_library_option(std::string_view name) {
  // This limits warnings of which profuse prints none.
  if (name == "max-debug-info-correlation-warnings") return Option::Kind::value;
  if (name.find(' ') != std::string_view::npos) return std::nullopt;
  const std::string as_flag = fmt::format(" {} ", name);
  const std::string as_value = fmt::format(" {}= ", name);
  for (const std::string_view line : library_options) {
    if (line.find(as_flag) != std::string_view::npos) return Option::Kind::flag;
    if (line.find(as_value) != std::string_view::npos) return Option::Kind::value;
  }
  return std::nullopt;
}

}  // namespace

OptionParser::Dialect llvm_dialect(std::string_view command, std::optional<u32> release) {
  return {
      .help_heading = fmt::format("{}USAGE: llvm-profdata {} [options], as follows\n\n", overview, command),
      .version_text = llvm_version_text(release),
      .may_be_empty = {{"function", "no-function", "input-files", "remapping-file", "prof-sym-list",
                        "supplement-instr-with-sample", "profiled-binary", "binary-file", "debug-info",
                        "debug-file-directory", "correlate"}},
      .alternatives = {"text", "binary", "extbinary"},
      .find_ignored = find_library_option};
}

std::string llvm_version_text(std::optional<u32> release) {
  const u32 major = release.value_or(imitated_release);
  return fmt::format("LLVM version {} compatible\n  This is not LLVM's llvm-profdata, but {}",
                     major == imitated_release ? std::string(imitated_version) : fmt::format("{}.0.0", major),
                     version_text());
}

std::string llvm_profdata_help() {
  return fmt::format(R"({}USAGE: llvm-profdata [subcommand] [options]

SUBCOMMANDS:

  merge   - Merges profiles into one
  order   - Orders functions for the linker, by temporal traces
  overlap - Reports how much two profiles have in common
  show    - Describes a profile

  Type "llvm-profdata <subcommand> --help" for its options

OPTIONS:

  --help    - Print this help
  --version - Print the version

What profuse does not support is handed to the next llvm-profdata on the path.
)",
                     overview);
}

std::string with_plain_help(std::string argument) {
  if (!argument.starts_with('-')) return argument;
  const std::string_view name = std::string_view(argument).substr(argument.starts_with("--") ? 2 : 1);
  for (const std::string_view help : {"h", "help", "help-hidden", "help-list", "help-list-hidden"}) {
    if (name == help) return "--help";
  }
  return argument;
}

}  // namespace profuse::cli
