#include "stages/inspect/coverage.h"

#include <algorithm>
#include <cmath>

namespace profuse::diag {
constexpr Diagnostic low_coverage{"low-coverage"};
}  // namespace profuse::diag

namespace profuse {
namespace {

// In whole numbers, so that 999 of 1000 is not below 99.9%.
bool reaches(Ratio ratio, double percent) {
  constexpr u64 parts = 1'000'000;
  const auto wanted = static_cast<u64>(std::llround(percent * parts));
  return ratio.found > 0 ? u128{ratio.hit} * 100 * parts >= u128{ratio.found} * wanted : percent == 0;
}

}  // namespace

std::string_view name_of(Metric metric) {
  return ByMetric<std::string_view>{{"lines", "functions", "branches", "conditions"}}[metric];
}

std::string percentage(Ratio ratio) {
  const double exact =
      100 * static_cast<double>(ratio.hit) / static_cast<double>(std::max<u64>(ratio.found, 1));
  return fmt::format("{:.1f}",
                     std::clamp(exact, ratio.hit > 0 ? 0.1 : 0, ratio.hit < ratio.found ? 99.9 : 100));
}

ByMetric<Ratio> Coverage::total() const {
  ByMetric<Ratio> sum;
  for (const SourceCoverage& source : sources) {
    for (const Metric metric : metrics) {
      sum[metric].hit += source.ratios[metric].hit;
      sum[metric].found += source.ratios[metric].found;
    }
  }
  return sum;
}

std::vector<const SourceCoverage*> least_covered(const Coverage& coverage) {
  std::vector<const SourceCoverage*> found;
  for (const SourceCoverage& source : coverage.sources) {
    if (std::ranges::any_of(source.ratios.values, [](Ratio ratio) { return ratio.hit < ratio.found; }))
      found.push_back(&source);
  }
  std::ranges::sort(found, {}, [](const SourceCoverage* source) {
    const auto [hit, all] = source->ratios[Metric::lines];
    return std::tuple(all > 0 ? static_cast<double>(hit) / static_cast<double>(all) : 1, ~(all - hit),
                      source);
  });
  return found;
}

std::vector<SourceLines> hit_only_in(const Coverage& coverage, const Coverage& other) {
  std::vector<SourceLines> found;
  for (const SourceCoverage& source : coverage.sources) {
    const auto same = std::ranges::lower_bound(other.sources, source.path, {}, &SourceCoverage::path);
    std::span<const u32> shared;
    if (same != other.sources.end() && same->path == source.path) shared = same->hit_lines;
    std::vector<u32> lines;
    std::ranges::set_difference(source.hit_lines, shared, std::back_inserter(lines));
    if (!lines.empty()) found.push_back({source.path, std::move(lines)});
  }
  std::ranges::sort(found, {},
                    [](const SourceLines& source) { return std::pair(~source.lines.size(), source.path); });
  return found;
}

std::string spell_ranges(std::span<const u32> lines) {
  std::string text;
  for (size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    while (last + 1 < lines.size() && lines[last + 1] == lines[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? ", " : "", lines[first]);
    if (last > first) text += fmt::format("-{}", lines[last]);
  }
  return text;
}

void declare_minimum_coverage(OptionGroup& group, MinimumCoverage& minimum) {
  const auto declare = [&](const char* name, Metric metric, const char* help) {
    group.value(name, "P", [&minimum, metric](Text text) { minimum[metric] = parse_percentage(text); }, help);
  };
  declare("fail-under-lines", Metric::lines,
          "exit with 1, after writing the output, if less than P percent of the lines are hit");
  declare("fail-under-functions", Metric::functions,
          "exit with 1 if less than P percent of the functions are hit");
  declare("fail-under-branches", Metric::branches,
          "exit with 1 if less than P percent of the branches are hit");
  declare("fail-under-conditions", Metric::conditions,
          "exit with 1 if less than P percent of the MC/DC conditions are hit");
}

std::vector<Message> find_shortfalls(const Coverage& coverage, const MinimumCoverage& minimum) {
  std::vector<Message> shortfalls;
  const ByMetric<Ratio> total = coverage.total();
  for (const Metric metric : metrics) {
    const Ratio ratio = total[metric];
    if (reaches(ratio, minimum[metric])) continue;
    const std::string found = ratio.found == 0 ? fmt::format("there are no {}", name_of(metric))
                                               : fmt::format("{} of {} {} are hit ({}%)", ratio.hit,
                                                             ratio.found, name_of(metric), percentage(ratio));
    shortfalls.push_back(Message(diag::low_coverage, "{}, but --fail-under-{} asks for {}%", found,
                                 name_of(metric), minimum[metric]));
  }
  return shortfalls;
}

}  // namespace profuse
