#include "formats/instr/indexed.h"
#include "formats/instr/text.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("a text profile's value kind must be a known one") {
  const auto fault_with = [](u32 kind) {
    instr::RecordList list;
    return error_of([&] { instr::read_text(fmt::format("f\n1\n1\n1\n1\n{}\n0\n", kind), {}, list); });
  };
  CHECK(fault_with(instr::value_kinds - 1) == "no error");
  CHECK(fault_with(instr::value_kinds) == Has("line 6: "));
}

TEST_CASE("an indexed record with no counters is refused") {
  std::string bytes = merge_files({std::string(":ir\nonly\n1\n1\n0\n")}).output;
  store<u64>(&bytes.at(bytes.find("only") + 4 + sizeof(u64)), 0);
  instr::RecordList list;
  MemoryBudget budget;
  CHECK(error_of([&] { instr::read_indexed(bytes, {}, {}, budget, list); }) ==
        Has("the number of counters, before this point, is 0"));
}

}  // namespace
}  // namespace profuse::testing
