// The stages on sample profiles of 2,000 functions.
#include "bench/stages.h"
#include "stages/sample/family.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

template <sample::Encoding encoding>
std::string profile() {
  Random random(1);
  return SampledProgram({.functions = 3000}).file(random, encoding);
}

const bool gcov = StageBenchmarks<sample::Stages>::add("gcov", profile<sample::Encoding::gcov_3>);
const bool text = StageBenchmarks<sample::Stages>::add("sample_text", profile<sample::Encoding::text>);
const bool extbinary =
    StageBenchmarks<sample::Stages>::add("extbinary", profile<sample::Encoding::extbinary>);

}  // namespace
}  // namespace profuse::testing
