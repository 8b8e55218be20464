#include "stages/lcov/tally.h"

#include "stages/lcov/merge.h"

namespace profuse::lcov {

// Keys have the hashes of names and not their addresses, which differ from one pass to the next. The test
// name is no part of them, or no two tests would overlap.
void tally(const DecodedFile& sections, Tally& tally) {
  for (const DecodedSection& section : sections) {
    LayoutSum sum(section);
    sum.add(section, 1, no_input);
    const Section records = sum.records();
    const auto add = [&, path = section.source.path->hash](Metric metric, const auto& key, u64 count,
                                                           bool is_wanted) {
      if (count > 0) tally.add(absl::HashOf(path, metric, key), count, is_wanted);
    };
    for (const Function& function : records.functions) {
      if (function.count > 0)
        add(Metric::functions, function.name->hash, function.count, tally.wants(function.name->text));
    }
    for (const Branch& branch : records.branches) {
      const u64 label = branch.label != nullptr ? branch.label->hash : branch.number;
      add(Metric::branches, std::tuple(branch.line, branch.block, label), branch.count, false);
    }
    for (const Condition& condition : records.conditions)
      add(Metric::conditions, condition.key(), condition.count, false);
    for (const Line& line : records.lines) add(Metric::lines, line.line, line.count, false);
  }
}

}  // namespace profuse::lcov
