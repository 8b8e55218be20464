#include "stages/lcov/inspect.h"

#include "formats/common/text.h"
#include "stages/lcov/emit/conflicts.h"

namespace profuse::lcov {
namespace {

FunctionDigest digest_of(const Function& function, const Name& path, const InspectOptions& wanted) {
  FunctionDigest digest{std::string(function.name->text)};
  digest.add(path.hash, function.count, wanted);
  if (!wanted.details(digest.name)) return digest;
  std::string place(path.text);
  if (function.start) place += fmt::format(":{}", *function.start);
  if (function.end) place += fmt::format("-{}", *function.end);
  digest.detail = fmt::format("  {}: {}\n", place, plural(function.count, "call"));
  return digest;
}

}  // namespace

SummedTests::SummedTests(const MergedSource& source) {
  if (source.tests.size() == 1) {
    only_ = &source.tests.front().records;
    return;
  }
  SectionSum sum;
  for (const MergedSource::Test& test : source.tests) sum.add(test.records);
  sum_ = sum.take();
}

SourceCoverage coverage_of(const Name& path, const Section& records) {
  return {std::string(path.text),
          {{ratio_of(records.lines), ratio_of(records.functions), ratio_of(records.branches),
            ratio_of(records.conditions)}}};
}

Inspection inspect(Merged merged, const Options& options, const InspectOptions& wanted,
                   Diagnostics& diagnostics) {
  report_clashes(merged, OnClash::warn, diagnostics);
  report_left_out(merged, diagnostics);
  Inspection inspection{"source coverage"};
  Inspection lines{.unit = inspection.unit, .part = {"lines", "line"}};
  Coverage coverage{.left_out = std::move(merged.left_out)};
  for (MergedSource& source : merged.sources) {
    const SummedTests summed(source);
    const Section& records = summed.records();
    SourceCoverage& covered = coverage.sources.emplace_back(coverage_of(*source.path, records));
    for (const Function& function : records.functions)
      inspection.functions.push_back(digest_of(function, *source.path, wanted));
    FunctionDigest& digest = lines.functions.emplace_back(FunctionDigest{covered.path});
    for (const Line& line : records.lines) {
      digest.add(line.line, line.count, wanted);
      if (wanted.wants_counts && line.count > 0) covered.hit_lines.push_back(line.line);
    }
  }
  inspection.others.push_back(std::move(lines));
  inspection.shortfalls = find_shortfalls(coverage, options.minimum);
  inspection.coverage = std::move(coverage);
  return inspection;
}

}  // namespace profuse::lcov
