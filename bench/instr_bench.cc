// The stages on a raw profile of 20,000 functions, of which one in fifty ran.
#include "bench/stages.h"
#include "stages/instr/family.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

template <std::endian order>
std::string raw_profile() {
  Random random(1);
  ImageSpec run = random_run(random_program("function", 20'000), random, 50);
  run.order = order;
  return raw_image(run);
}

const bool little = StageBenchmarks<instr::Stages>::add("raw", raw_profile<std::endian::little>);
const bool big = StageBenchmarks<instr::Stages>::add("raw_big_endian", raw_profile<std::endian::big>);

}  // namespace
}  // namespace profuse::testing
