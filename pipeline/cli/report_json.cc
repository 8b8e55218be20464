#include "pipeline/cli/report_json.h"

#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/coverage_listing.h"
#include "pipeline/cli/hints.h"
#include "pipeline/cli/json.h"

namespace profuse::cli {
namespace {

template <class Wanted>
Json groups_where(const Report& report, const Wanted& is_wanted) {
  Json groups = Json::array();
  for (const DiagnosticGroup& group : report.diagnostics) {
    const Message& first = group.examples.front().message;
    if (!is_wanted(group.severity, first.diagnostic.topic)) continue;
    Json examples = Json::array();
    for (const DiagnosticEntry& entry : group.examples) {
      Json paths = Json::array();
      for (const InputIndex input : {entry.input, entry.other_input}) {
        if (input != no_input) paths.push_back(report.inputs[input]);
      }
      examples.push_back({{"message", entry.message.text_with_lines()}, {"paths", paths}});
    }
    groups.push_back({{"id", first.diagnostic.id},
                      {"count", group.count},
                      {"examples", examples},
                      {"hint", hint_of(first.diagnostic)}});
  }
  return groups;
}

Json groups_about(const Report& report, Topic wanted) {
  return groups_where(report, [&](Severity /*severity*/, Topic topic) { return topic == wanted; });
}

template <size_t count>
Json times(const std::array<std::string_view, count>& names,
           const std::array<Clock::duration, count>& lengths) {
  Json object = Json::object();
  for (size_t i = 0; i < count; ++i) object[std::string(names[i])] = seconds(lengths[i]);
  return object;
}

}  // namespace

std::string report_as_json(const Report& report) {
  const Statistics& statistics = report.statistics;
  Json skipped = Json::array();
  for (const partial::Skipped& file : statistics.manifest.skipped) {
    skipped.push_back({{"path", file.path},
                       {"id", file.id.empty() ? Json() : Json(file.id)},
                       {"reason", file.reason},
                       {"bytes", file.bytes},
                       {"empty", file.kind == SkipKind::empty}});
  }
  const Json output = {{"format", report.output.format},
                       {"functions", report.output.functions},
                       {"bytes", report.output_bytes}};

  const bool falls_short = report.has_result && !report.output.shortfalls.empty();

  Json json = {
      {"schema_version", 1},
      {"status", report.succeeded ? "ok" : "failed"},
      {"merged", statistics.manifest.merged},
      {"skipped", skipped},
      {"excluded", statistics.manifest.excluded},
      {"inputs",
       {{"formats", statistics.manifest.formats},
        {"in_other_shards", report.in_other_shards},
        {"own_files", report.own_files},
        {"merged_bytes", statistics.manifest.merged_bytes},
        {"read_bytes", statistics.stored_bytes}}},
      {"output", report.succeeded || falls_short ? output : Json()},
      {"binary_ids", in_hex(report.output.binary_ids)},
      {"conflicts", groups_about(report, Topic::conflict)},
      {"saturations", groups_about(report, Topic::saturation)},
      {"dropped", groups_about(report, Topic::loss)},
      {"warnings", groups_where(report, [](Severity severity,
                                           Topic /*topic*/) { return severity == Severity::warning; })},
      {"errors",
       groups_where(report, [](Severity severity, Topic /*topic*/) { return severity == Severity::error; })},
      {"threads", report.threads},
      {"peak_memory", report.peak_memory},
      {"timings",
       {{"wall", seconds(report.elapsed)},
        {"cpu", seconds(report.processor_time)},
        {"stages", times(stage_names, statistics.times)},
        {"waits", times(wait_names, report.waits)}}},
  };
  if (report.output.coverage) json["coverage"] = totals_as_json(*report.output.coverage);
  for (const auto& [input, file] : statistics.merged) {
    json["merged_inputs"].push_back(
        {{"path", report.inputs[input]},
         {"weight", Json::parse(spell(report.inputs.files[file_of(input)].weight))},
         {"format", file.format},
         {"bytes", file.bytes},
         {"binary_ids", in_hex(file.binary_ids)}});
  }
  return to_text(json);
}

std::string timeline_as_json(const Report& report) {
  constexpr double microseconds = 1e6;
  Json events = Json::array();
  for (unsigned thread = 0; thread < report.threads; ++thread) {
    events.push_back({{"name", "thread_name"},
                      {"ph", "M"},
                      {"pid", 1},
                      {"tid", thread + 1},
                      {"args", {{"name", fmt::format("thread {}", thread + 1)}}}});
  }
  for (const Span& span : report.statistics.timeline.value_or(std::vector<Span>())) {
    Json& event = events.emplace_back(Json{{"name", stage_names.at(static_cast<size_t>(span.stage))},
                                           {"ph", "X"},
                                           {"pid", 1},
                                           {"tid", span.thread + 1},
                                           {"ts", seconds(span.start - report.start) * microseconds},
                                           {"dur", seconds(span.length) * microseconds}});
    if (span.input != no_input) event["args"] = {{"file", report.inputs[span.input]}};
  }
  return to_text({{"traceEvents", events}, {"displayTimeUnit", "ms"}}, -1);
}

}  // namespace profuse::cli
