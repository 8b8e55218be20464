// The stages on BOLT profiles of 10,000 functions.
#include "bench/stages.h"
#include "stages/bolt/family/fdata.h"
#include "stages/bolt/family/yaml.h"
#include "tests/support/bolt_builder.h"

namespace profuse::testing {
namespace {

template <std::string (*make)(Random&, size_t)>
std::string profile() {
  Random random(1);
  return make(random, 10'000);
}

const bool fdata = StageBenchmarks<bolt::FdataStages>::add("fdata", profile<random_fdata>);
const bool yaml = StageBenchmarks<bolt::YamlStages>::add("bolt_yaml", profile<random_bolt_yaml>);

}  // namespace
}  // namespace profuse::testing
