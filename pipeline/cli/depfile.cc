#include "pipeline/cli/depfile.h"

#include <cctype>
#include <optional>
#include <set>

namespace profuse::diag {
constexpr Diagnostic unspellable_output{"unspellable-output", "choose a plainer name"};
constexpr Diagnostic unspellable_dependency{"unspellable-dependency"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

std::optional<std::string> escaped(const std::string& path) {
  using namespace std::string_view_literals;
  std::string text;
  for (const char c : path) {
    if (c == '$') {
      text += '$';
    } else if (" #:"sv.find(c) != std::string_view::npos) {
      text += '\\';
    } else if (std::isalnum(static_cast<u8>(c)) == 0 && static_cast<u8>(c) < 0x80 &&
               "+,/_.@-~!{}()"sv.find(c) == std::string_view::npos) {
      return std::nullopt;
    }
    text += c;
  }
  // To Make, NAME(MEMBER) is a member of a library; to Ninja, a last colon ends a target.
  if (path.starts_with('~') || path.ends_with(')') || path.ends_with(':')) return std::nullopt;
  return text;
}

}  // namespace

std::string depfile_text(const std::string& output, std::span<const std::string> dependencies,
                         std::vector<Message>& warnings) {
  const std::optional<std::string> target = escaped(output);
  if (!target) throw Error(diag::unspellable_output, "{}: a depfile cannot spell this output's name", output);
  std::set<std::string> spelt;
  for (const std::string& path : dependencies) {
    if (path == output) continue;
    const std::optional<std::string> text = escaped(path);
    if (spelt.insert(text.value_or("profuse-always-out-of-date")).second && !text) {
      warnings.push_back(
          Message(diag::unspellable_dependency,
                  "{}: a depfile cannot spell this path, so the output will be rebuilt every time", path));
    }
  }
  std::string rule = *target + ":";
  std::string targets;
  for (const std::string& path : spelt) {
    rule += " \\\n  " + path;
    targets += path + ":\n";
  }
  return rule + "\n" + targets;
}

}  // namespace profuse::cli
