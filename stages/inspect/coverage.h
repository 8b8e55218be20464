// How much of each source file a profile covers, for the families that know source lines.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "formats/common/error.h"
#include "formats/common/ratio.h"
#include "stages/common/option_table.h"

namespace profuse {

// What coverage is measured in. The conditions are those of MC/DC.
enum class Metric : u8 { lines, functions, branches, conditions };
inline constexpr std::array metrics = {Metric::lines, Metric::functions, Metric::branches,
                                       Metric::conditions};

std::string_view name_of(Metric metric);

template <class Value>
struct ByMetric {
  Value& operator[](Metric metric) { return values.at(static_cast<size_t>(metric)); }
  const Value& operator[](Metric metric) const { return values.at(static_cast<size_t>(metric)); }

  std::array<Value, metrics.size()> values{};
};

// With one decimal. It is 0.0 only if nothing was hit, and 100.0 only if all was.
std::string percentage(Ratio ratio);

// Summed over the test names.
struct SourceCoverage {
  std::string path;
  ByMetric<Ratio> ratios{};
  std::vector<u32> hit_lines{};  // sorted; only for a comparison
};

struct Coverage {
  [[nodiscard]] ByMetric<Ratio> total() const;

  std::vector<SourceCoverage> sources{};  // by path
  std::vector<std::string> left_out{};    // the sources that a filter dropped, by path
};

// Returns the sources that miss something, those with the smallest share of their lines hit first.
std::vector<const SourceCoverage*> least_covered(const Coverage& coverage);

struct SourceLines {
  std::string_view path;
  std::vector<u32> lines;
};

// Returns the lines that are hit in `coverage` and not in `other`, the source with the most of them first.
std::vector<SourceLines> hit_only_in(const Coverage& coverage, const Coverage& other);

// "3-5, 9" for sorted lines.
std::string spell_ranges(std::span<const u32> lines);

// In percent.
using MinimumCoverage = ByMetric<double>;

void declare_minimum_coverage(OptionGroup& group, MinimumCoverage& minimum);

// Returns a message for each minimum that is not reached. One above 0 is not reached if nothing is found.
std::vector<Message> find_shortfalls(const Coverage& coverage, const MinimumCoverage& minimum);

}  // namespace profuse
