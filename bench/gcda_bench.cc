// The stages on a .gcda file of 10,000 functions, with every kind of counter.
#include "bench/stages.h"
#include "stages/gcda/family.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {
namespace {

std::string gcda_file() {
  Random random(1);
  return random_gcda(random, 10'000);
}

const bool gcda_stages = StageBenchmarks<gcda::Stages>::add("gcda", gcda_file);

}  // namespace
}  // namespace profuse::testing
