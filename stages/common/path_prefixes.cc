#include "stages/common/path_prefixes.h"

#include <algorithm>
#include <ranges>

#include "formats/common/error.h"

namespace profuse {
namespace {

std::pair<std::string, std::string> parse_prefix_rule(Text text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    throw Error(diag::invalid_value, "'{}' is not OLD=NEW", text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

bool is_separator(char c) { return c == '/' || c == '\\'; }

std::string_view without_last_slashes(std::string_view path) {
  while (!path.empty() && is_separator(path.back())) path.remove_suffix(1);
  return path;
}

}  // namespace

void declare_path_prefixes(OptionTable& table, PathPrefixes& prefixes) {
  table.group("Source files", ActsOn::inputs)
      .repeatable(
          "path-prefix-map", "OLD=NEW", [&](Text text) { prefixes.push_back(parse_prefix_rule(text)); },
          "take source files under the directory OLD to be under NEW");
}

std::string map_path(std::string_view path, const PathPrefixes& prefixes) {
  for (const auto& [from, to] : std::views::reverse(prefixes)) {
    if (path == from) return to;
    const std::string_view prefix = without_last_slashes(from);
    if (path.size() == prefix.size() || !path.starts_with(prefix) || !is_separator(path[prefix.size()]))
      continue;
    std::string rest(path.substr(prefix.size()));
    if (rest.front() == '\\' && to.find('\\') == std::string::npos) std::ranges::replace(rest, '\\', '/');
    return std::string(without_last_slashes(to)).append(rest, to.empty() ? 1 : 0);
  }
  return std::string(path);
}

}  // namespace profuse
