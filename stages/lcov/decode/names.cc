#include "stages/lcov/decode/names.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include "formats/common/text.h"

namespace profuse::lcov {
namespace {

// As in lcov, a bracket stands for itself. Web frameworks put them in the names of files.
std::vector<std::string> without_classes(std::vector<std::string> patterns) {
  for (std::string& pattern : patterns) pattern = fmt::to_string(fmt::join(split(pattern, "["), "[[]"));
  return patterns;
}

bool matches_any(std::span<const std::string> patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), path.c_str(), FNM_NOESCAPE) == 0;
  });
}

}  // namespace

Namer::Namer(const Naming& naming, bool is_stored, NamePool& pool)
    : naming_(&naming),
      is_stored_(is_stored),
      pool_(&pool),
      includes_(without_classes(naming.includes)),
      excludes_(without_classes(naming.excludes)) {}

SourceName Namer::source(std::string_view path, bool is_from_partial) const {
  std::string mapped(path);
  if (!is_from_partial) {
    mapped = map_path(naming_->rewrite_path ? naming_->rewrite_path(path) : mapped, naming_->path_prefixes);
    if (trim(mapped).empty() || mapped.find('\n') != std::string::npos)
      throw Error(diag::invalid_value,
                  "the options turn the path {} into '{}', which a tracefile cannot hold", path, mapped)
          .fatal();
  }
  const bool is_included = includes_.empty() || matches_any(includes_, mapped);
  return {pooled(mapped), !is_stored_ && (!is_included || matches_any(excludes_, mapped))};
}

const Name* Namer::test(std::string_view name, bool is_from_partial) const {
  static constexpr Name none{};
  if (name.empty() || (naming_->forgets_test_names && !(is_stored_ && is_from_partial))) return &none;
  if (!naming_->rewrite_test_name || is_from_partial) return pooled(name);
  const std::string rewritten = naming_->rewrite_test_name(name);
  return rewritten.empty() ? &none : pooled(rewritten);
}

}  // namespace profuse::lcov
