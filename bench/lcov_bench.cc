// The stages on a tracefile of 10,000 functions.
#include "bench/stages.h"
#include "stages/lcov/family.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

std::string tracefile() {
  Random random(1);
  return random_tracefile(random, 100, 100);
}

const bool lcov_stages = StageBenchmarks<lcov::Stages>::add("lcov", tracefile);

}  // namespace
}  // namespace profuse::testing
