// Describes merged tracefiles.
#pragma once

#include "stages/lcov/merge.h"

namespace profuse::lcov {

// A source file's records under all its test names. The source must outlive this.
class SummedTests {
 public:
  explicit SummedTests(const MergedSource& source);

  [[nodiscard]] const Section& records() const { return only_ != nullptr ? *only_ : sum_; }

 private:
  const Section* only_ = nullptr;
  Section sum_;
};

SourceCoverage coverage_of(const Name& path, const Section& records);

// The functions have their calls as counts. The part `lines` has the counts of the lines, by source file.
Inspection inspect(Merged merged, const Options& options, const InspectOptions& wanted,
                   Diagnostics& diagnostics);

}  // namespace profuse::lcov
