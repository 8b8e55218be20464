#include "pipeline/cli/hints.h"

#include <algorithm>
#include <optional>

#include <fmt/ranges.h>

#include "formats/common/text.h"

namespace profuse::cli {
namespace {

std::string_view& way_past() {
  static std::string_view clause;
  return clause;
}

std::set<std::string>& known_options() {
  static std::set<std::string> options;
  return options;
}

// Returns the clause with each option spelt as the command spells it, or nothing if the command lacks one.
std::optional<std::string> in_known_options(std::string clause) {
  bool is_quoted = false;
  for (size_t i = 0; i < clause.size(); ++i) {
    if (clause[i] == '`') is_quoted = !is_quoted;
    if (is_quoted || clause[i] != '-' || (i > 0 && clause[i - 1] != ' ')) continue;
    const size_t start = std::min(clause.find_first_not_of('-', i), clause.size());
    std::string name = clause.substr(
        start, clause.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_", start) - start);
    if (name.empty() || known_options().contains(name)) continue;
    std::ranges::replace(name, '-', '_');  // as in profile_merger
    if (!known_options().contains(name)) return std::nullopt;
    clause.replace(start, name.size(), name);
  }
  return clause;
}

}  // namespace

void limit_hints_to(std::set<std::string> options, std::string_view instead) {
  known_options() = std::move(options);
  way_past() =
      instead.empty() ? "`profuse merge` has options to get past this, which this command lacks" : instead;
}

std::string hint_of(const Diagnostic& diagnostic) {
  if (known_options().empty()) return std::string(diagnostic.hint);
  const std::vector<std::string_view> clauses = split(diagnostic.hint, "; ");
  std::vector<std::string> kept;
  for (const std::string_view clause : clauses) {
    if (std::optional<std::string> text = in_known_options(std::string(clause)))
      kept.push_back(std::move(*text));
  }
  if (kept.size() < clauses.size()) kept.emplace_back(way_past());
  return fmt::to_string(fmt::join(kept, "; "));
}

}  // namespace profuse::cli
