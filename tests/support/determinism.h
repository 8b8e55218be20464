// The promise that every family keeps: the same inputs give the same bytes.
#pragma once

#include <algorithm>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

namespace profuse::testing {

// Merges the files in many orders, with many thread counts and budgets, and more and more of them compressed.
// Returns the one result.
inline std::string check_always_the_same(std::vector<Weighted> files, MergeOptions options = {}) {
  Random random(2);
  options.threads = 1;
  const Outcome expected = merge_files(files, options);
  REQUIRE_MESSAGE(expected.report.succeeded, expected.said);
  for (const unsigned threads : {1, 2, 16}) {
    for (const Budgets budgets : {Budgets{}, Budgets{0, 0}, Budgets{150'000, 10'000}}) {
      INFO("threads ", threads, " cache ", budgets.shared_cache);
      std::ranges::shuffle(files, random);
      if (compression_of(files[0].bytes) == Compression::none) {
        files[0].bytes = compress(compressions.at(random() % compressions.size()), files[0].bytes);
      }
      options.threads = threads;
      options.budgets = budgets;
      const bool is_same = merge_files(files, options).output == expected.output;
      CHECK(is_same);
    }
  }
  return expected.output;
}

}  // namespace profuse::testing
