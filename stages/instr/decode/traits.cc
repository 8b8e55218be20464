#include "stages/instr/decode/traits.h"

namespace profuse::instr {

void add_traits(u64 flags, FileFacts& facts) {
  const auto trait = [&](u64 flag, std::string_view conflict, const char* with, const char* without) {
    facts.traits.push_back({conflict, (flags & flag) != 0 ? with : without});
  };
  trait(flag::ir, "cannot mix front-end and IR instrumentation", "is from IR instrumentation",
        "is from front-end instrumentation");
  trait(flag::byte_coverage, "cannot mix single-byte coverage with counts", "has single-byte coverage",
        "has counts");
  trait(flag::function_entry_only, "cannot mix function-entry coverage with block counters",
        "covers only function entries", "has block counters");
  if ((flags & flag::ir) == 0) return;
  trait(flag::entry_first, "cannot mix profiles with and without -pgo-instrument-entry", "was built with it",
        "was built without it");
  trait(flag::loop_entries, "cannot mix profiles with and without -pgo-instrument-loop-entries",
        "was built with it", "was built without it");
}

}  // namespace profuse::instr
