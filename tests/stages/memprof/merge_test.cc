#include "formats/instr/indexed.h"
#include "formats/memprof/section.h"
#include "stages/instr/options.h"
#include "tests/support/determinism.h"
#include "tests/support/heap_builder.h"

namespace profuse::testing {
namespace {

using namespace memprof;

MergeOptions writing_heap(u32 version, bool all_fields = true) {
  MergeOptions options;
  options.of<instr::Options>().emit.heap = {version, all_fields};
  return options;
}

Profile heap_in(const std::string& indexed) {
  instr::RecordList list;
  MemoryBudget budget;
  instr::read_indexed(indexed, {}, {}, budget, list);
  return read_section(indexed, list.heap_offset, budget).profile;
}

std::string one_site(const std::string& block) {
  return "---\nHeapProfileRecords:\n  - GUID: f\n    AllocSites:\n      - Callstack: [ { Function: f, "
         "LineOffset: 1, "
         "Column: 2, IsInlineFrame: false } ]\n        MemInfoBlock: { " +
         block + " }\n...\n";
}

u64 merged_field(const std::vector<Weighted>& files, std::string_view name) {
  const Profile profile = heap_in(merge_files(files, writing_heap(3)).output);
  REQUIRE(profile.stacks.size() == 1);
  const auto index = static_cast<size_t>(std::ranges::find(fields, name, &Field::name) - fields.begin());
  return static_cast<u64>(profile.stacks.front().second.allocations.at(md5_hash("f")).values.at(index));
}

TEST_CASE("every field has a rule that order cannot change") {
  const std::vector<Weighted> files = {
      {one_site("AllocCount: 2, MinSize: 8, MaxSize: 9, AllocTimestamp: 5, DeallocTimestamp: 6, "
                "NumMigratedCpu: 1"),
       3},
      one_site(
          "AllocCount: 1, MinSize: 4, MaxSize: 5, AllocTimestamp: 7, DeallocTimestamp: 9, NumMigratedCpu: 1"),
      merge_files({one_site("AllocCount: 1")}, writing_heap(3)).output};
  const std::map<std::string_view, u64> expected = {{"AllocCount", 8},       {"MinSize", 4},
                                                    {"MaxSize", 9},          {"AllocTimestamp", 5},
                                                    {"DeallocTimestamp", 9}, {"NumMigratedCpu", 4}};
  for (const auto& [name, value] : expected) CHECK(merged_field(files, name) == value);
}

TEST_CASE("sums that overflow are scaled together") {
  for (const u64 weight : {u64{1} << 31U, u64{1} << 50U, saturated}) {
    const std::vector<Weighted> files = {
        {one_site("AllocCount: 4, TotalSize: 4000, TotalLifetime: 0x4000000000"), weight}};
    const u64 count = merged_field(files, "AllocCount");
    CHECK(count > 1'000'000);
    CHECK(merged_field(files, "TotalSize") == count * 1000);
    CHECK(merged_field(files, "TotalLifetime") / count == 0x1000000000);
    CHECK(merge_files(files).said == Has("counter overflow in 1 allocation context"));
  }
}

TEST_CASE("heap profiles merge to the same bytes, whatever the order, threads and encodings") {
  Random random(1);
  std::vector<Weighted> files;
  files.reserve(5);
  for (u64 i = 0; i < 5; ++i) files.emplace_back(random_heap_yaml(random, 60), 1 + i);
  for (const u32 version : {2, 3, 4}) {
    const std::string flat = check_always_the_same(files, writing_heap(version));
    std::vector<Weighted> converted = files;
    for (Weighted& file : converted) file.bytes = merge_files({file.bytes}, writing_heap(version)).output;
    const bool is_same = merge_files(converted, writing_heap(version, false)).output == flat;
    CHECK(is_same);
  }
}

TEST_CASE("what a MemProf version or schema cannot hold is named") {
  Random random(1);
  const std::string yaml = random_heap_yaml(random, 1);
  const std::string said = merge_files({yaml}).said;
  for (const char* loss : {"callee GUIDs are dropped", "data accesses are dropped", "dropped 23 fields"})
    CHECK(said == Has(loss));
  const Outcome whole = merge_files({yaml, yaml}, writing_heap(4));
  CHECK(whole.said.empty());
  CHECK(heap_in(whole.output).data.sampled.at({"", 7}).count == 4);
}

}  // namespace
}  // namespace profuse::testing
