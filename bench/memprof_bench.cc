// The stages on a symbolised heap profile of 10,000 functions. Raw dumps need a binary: see scripts/compare.
#include "bench/stages.h"
#include "stages/instr/family.h"
#include "tests/support/heap_builder.h"

namespace profuse::testing {
namespace {

std::string indexed_heap() {
  Random random(1);
  return merge_files({random_heap_yaml(random, 10'000)}).output;
}

const bool heap = StageBenchmarks<instr::Stages>::add("memprof", indexed_heap);

}  // namespace
}  // namespace profuse::testing
