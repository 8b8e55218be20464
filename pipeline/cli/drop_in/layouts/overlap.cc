#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {
namespace {

void put_heading(std::string& out, OverlapPaths paths) {
  put(out, "Profile overlap information for base_profile: {} and test_profile: {}\nProgram level:\n",
      paths.base, paths.test);
}

void put_kinds(std::string& out, const instr::KindOverlaps& kinds, bool has_mismatches,
               bool has_new_functions) {
  constexpr std::array<std::string_view, instr::count_kinds> names = {"Edge", "IndirectCall", "MemOP",
                                                                      "VTable"};
  for (size_t i = 0; i < kinds.size(); ++i) {
    const instr::KindOverlap& kind = kinds[i];
    if (kind.base_sum == 0 && kind.test_sum == 0) continue;
    put(out, "  {} profile overlap: {:.3f}%\n", names[i], kind.shared * 100);
    if (has_mismatches)
      put(out, "  Mismatched count percentage ({}): {:.3f}%\n", names[i], kind.mismatched * 100);
    if (has_new_functions)
      put(out, "  Percentage of {} profile only in test_profile: {:.3f}%\n", names[i],
          kind.only_in_test * 100);
    put(out, "  {0} profile base count sum: {1}\n  {0} profile test count sum: {2}\n", names[i],
        kind.base_sum, kind.test_sum);
  }
}

// The share of those in either that are in both, or `if_none` if neither has any.
double common_percent(const sample::Venn& venn, double if_none) {
  const u64 either = saturating_add(venn.base, venn.test - std::min(venn.both, venn.test));
  return either == 0 ? if_none : static_cast<double>(venn.both) / static_cast<double>(either) * 100;
}

void put_venn(std::string& out, std::string_view title, std::string_view things, const sample::Venn& venn) {
  put(out, "  {} overlap: {:.3f}%\n    overlap {}: {}\n", title, common_percent(venn, 100), things,
      venn.both);
  put(out, "    {0} unique in base profile: {1}\n    {0} unique in test profile: {2}\n", things,
      venn.base - venn.both, venn.test - venn.both);
}

void put_function_table(std::string& out, const sample::Overlap& overlap) {
  constexpr std::array<size_t, 8> columns = {15, 30, 43, 53, 67, 81, 96, 111};
  const auto cell = [](double percentage) { return fmt::format("{:.2f}%", percentage); };
  out += "Function-level details:\n";
  put_row(out, columns,
          {"Base weight", "Test weight", "Similarity", "Overlap", "Base unique", "Test unique",
           "Base samples", "Test samples", "Function name"});
  for (const auto& [name, units, similarity] : overlap.reported) {
    const sample::Venn& samples = units.samples;
    put_row(out, columns,
            {cell(percent(samples.base, overlap.units.samples.base)),
             cell(percent(samples.test, overlap.units.samples.test)), cell(similarity * 100),
             cell(common_percent(samples, 0)), cell(percent(units.only_in_base, samples.base)),
             cell(percent(units.only_in_test, samples.test)), std::to_string(samples.base),
             std::to_string(samples.test), name});
  }
}

}  // namespace

std::string list_overlap(const instr::Overlap& overlap, const instr::Description& test, OverlapPaths paths) {
  std::string out;
  for (const instr::FunctionOverlap& function : overlap.functions) {
    const instr::PackedRecord record = test.records[function.record];
    put(out, "Function level:\n  Function: {} (Hash={})\n  # of edge counters overlap: {}\n", record.name,
        record.hash, record.counts.size());
    put_kinds(out, function.kinds, false, false);
  }
  put_heading(out, paths);
  put(out, "  # of functions overlap: {}\n", overlap.overlapping);
  if (overlap.mismatched > 0) put(out, "  # of functions mismatch: {}\n", overlap.mismatched);
  if (overlap.only_in_test > 0) put(out, "  # of functions only in test_profile: {}\n", overlap.only_in_test);
  put_kinds(out, overlap.kinds, overlap.mismatched > 0, overlap.only_in_test > 0);
  return out;
}

std::string list_overlap(const sample::Overlap& overlap, OverlapPaths paths) {
  const sample::UnitSums& units = overlap.units;
  std::string out;
  for (const auto& [sum, path] :
       {std::pair(units.samples.base, paths.base), {units.samples.test, paths.test}}) {
    if (sum == 0) put(out, "Sum of sample counts for profile {} is 0.\n", path);
  }
  if (!out.empty()) return out;
  put_heading(out, paths);
  put(out, "  Whole program profile similarity: {:.3f}%\n  Whole program sample overlap: {:.3f}%\n",
      overlap.similarity * 100, common_percent(units.samples, 0));
  put(out, "    percentage of samples unique in base profile: {:.3f}%\n",
      percent(units.only_in_base, units.samples.base));
  put(out, "    percentage of samples unique in test profile: {:.3f}%\n",
      percent(units.only_in_test, units.samples.test));
  put(out, "    total samples in base profile: {}\n    total samples in test profile: {}\n",
      units.samples.base, units.samples.test);
  put_venn(out, "Function", "functions", overlap.functions);
  put_venn(out, "Hot-function", "hot functions", overlap.hot_functions);
  put_venn(out, "Hot-block", "hot blocks", units.hot_blocks);
  if (!overlap.reported.empty()) put_function_table(out, overlap);
  return out;
}

}  // namespace profuse::cli
