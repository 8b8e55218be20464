#include "pipeline/cli/coverage_listing.h"

#include "pipeline/cli/console.h"

namespace profuse::cli {
namespace {

Json ratios_as_json(const ByMetric<Ratio>& ratios, Json object) {
  for (const Metric metric : metrics)
    object[std::string(name_of(metric))] = {{"hit", ratios[metric].hit}, {"found", ratios[metric].found}};
  return object;
}

std::string heading_of(Metric metric) {
  std::string name(name_of(metric));
  name.front() = static_cast<char>(name.front() - 'a' + 'A');
  return name;
}

std::string spell_ratio(Ratio ratio) {
  return ratio.found == 0 ? "none" : fmt::format("{}% ({} of {})", percentage(ratio), ratio.hit, ratio.found);
}

// Few profiles have MC/DC, so it gets no line of its own unless one does.
std::vector<Metric> metrics_to_list(u64 conditions) {
  return {metrics.begin(), metrics.end() - (conditions > 0 ? 0 : 1)};
}

std::string unlisted(size_t count) {
  return count > 0 ? fmt::format("  and {}; --topn lists more\n", plural(count, "more file")) : "";
}

std::string least_covered_table(const Coverage& coverage, std::span<const Metric> columns,
                                const InspectRequest& request) {
  const std::vector<const SourceCoverage*> sources = least_covered(coverage);
  if (sources.empty()) return "";
  const size_t shown = request.rows(sources.size());
  std::vector<std::string> rows(1 + shown);
  for (const Metric metric : columns) {
    std::vector<std::string> cells = {heading_of(metric)};
    for (const SourceCoverage* source : std::span(sources).first(shown))
      cells.push_back(spell_ratio(source->ratios[metric]));
    const size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (size_t i = 0; i < rows.size(); ++i) rows[i] += fmt::format("  {:<{}}", cells[i], width);
  }
  std::string text = fmt::format("\nLeast covered files:\n{}  File\n", rows.front());
  for (size_t i = 0; i < shown; ++i)
    text += fmt::format("{}  {}\n", rows[1 + i], escape_controls(sources[i]->path));
  return text + unlisted(sources.size() - shown);
}

std::string list_lines(std::string_view verb, std::span<const SourceLines> sources,
                       const InspectRequest& request) {
  if (sources.empty()) return "";
  size_t count = 0;
  for (const SourceLines& source : sources) count += source.lines.size();
  std::string text = fmt::format("\nLines that {} coverage ({}):\n", verb, count);
  const size_t shown = request.rows(sources.size());
  for (const auto& [path, lines] : sources.first(shown))
    text += fmt::format("  {}: {}\n", escape_controls(path), spell_ranges(lines));
  return text + unlisted(sources.size() - shown);
}

Json lines_as_json(std::span<const SourceLines> sources, const InspectRequest& request) {
  Json list = Json::array();
  for (const auto& [path, lines] : sources.first(request.rows_if_limited(sources.size())))
    list.push_back({{"path", path}, {"lines", lines}});
  return list;
}

}  // namespace

Json totals_as_json(const Coverage& coverage) {
  return ratios_as_json(coverage.total(), {{"source_files", coverage.sources.size()}});
}

std::string coverage_as_text(const Coverage& coverage, const InspectRequest& request) {
  const ByMetric<Ratio> total = coverage.total();
  const std::vector<Metric> listed = metrics_to_list(total[Metric::conditions].found);
  std::string text = labelled("Source files", std::to_string(coverage.sources.size()));
  for (const Metric metric : listed) text += labelled(heading_of(metric), spell_ratio(total[metric]));
  return text + least_covered_table(coverage, listed, request);
}

Json coverage_as_json(const Coverage& coverage, const InspectRequest& request) {
  Json json = totals_as_json(coverage);
  Json& list = json["least_covered"] = Json::array();
  const std::vector<const SourceCoverage*> sources = least_covered(coverage);
  for (const SourceCoverage* source : std::span(sources).first(request.rows(sources.size())))
    list.push_back(ratios_as_json(source->ratios, {{"path", source->path}}));
  return json;
}

std::string change_as_text(const Coverage& before, const Coverage& after, const InspectRequest& request) {
  const ByMetric<Ratio> was = before.total();
  const ByMetric<Ratio> is = after.total();
  std::string text;
  for (const Metric metric : metrics_to_list(was[Metric::conditions].found + is[Metric::conditions].found))
    text += labelled(heading_of(metric),
                     fmt::format("{} -> {}", spell_ratio(was[metric]), spell_ratio(is[metric])));
  return text + list_lines("gained", hit_only_in(after, before), request) +
         list_lines("lost", hit_only_in(before, after), request);
}

Json change_as_json(const Coverage& before, const Coverage& after, const InspectRequest& request) {
  return {{"old", totals_as_json(before)},
          {"new", totals_as_json(after)},
          {"gained", lines_as_json(hit_only_in(after, before), request)},
          {"lost", lines_as_json(hit_only_in(before, after), request)}};
}

}  // namespace profuse::cli
