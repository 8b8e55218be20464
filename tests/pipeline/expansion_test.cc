// Small files whose contents expand to more than the memory allowed.
#include "stages/instr/options.h"
#include "stages/sample/options.h"
#include "tests/support/check.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

constexpr u64 limit = 10'000;

MergeOptions within_limit() {
  MergeOptions options = one_thread();
  options.limits.memory = limit;
  options.failure_policy.mode = FailureMode::all;
  return options;
}

// The file is sound, and under the limit it is skipped as any bad file is.
void check_is_too_large(const std::string& file, const std::string& other = "f\n1\n1\n1\n") {
  CHECK(file.size() < limit);
  CHECK(merge_files({file}).report.succeeded);
  const Outcome outcome = merge_files({file, other}, within_limit());
  CHECK(outcome.said == Has("expand to more than 10000 bytes"));
  CHECK(outcome.output == merge_files({other}).output);
}

std::string image_with_name_of(char letter, size_t size) {
  return raw_image({.functions = {{.name = std::string(size, letter)}}});
}

TEST_CASE("a raw file's names are charged over all its images, whether or not they are cached") {
  const std::string a = image_with_name_of('a', 6000);
  const std::string b = image_with_name_of('b', 6000);
  check_is_too_large(image_with_name_of('a', limit + 1));
  check_is_too_large(a + b);
  CHECK(merge_files({a, b, a + b}, within_limit()).report.statistics.manifest.merged == 2);
  CHECK(merge_files({a + a + a}, within_limit()).said.empty());
}

TEST_CASE("vtable names are charged, in raw and indexed files") {
  const std::string raw =
      raw_image({.functions = {{.name = "f"}}, .vtables = {{std::string(limit + 1, 'v')}}});
  MergeOptions keeping;
  keeping.of<instr::Options>().emit.keep_vtable_names = true;
  check_is_too_large(raw);
  check_is_too_large(merge_files({raw}, keeping).output);
}

TEST_CASE("counters that records share are charged for each") {
  ImageSpec image{.functions = {{.name = "f", .counts = Counts(200)}}};
  for (u64 hash = 2; hash < 10; ++hash)
    image.functions.push_back({.name = "f", .hash = hash, .counts = Counts(200), .counter_offset = 0});
  check_is_too_large(raw_image(image));
}

TEST_CASE("coverage bytes are charged as words, for each run in a file") {
  const std::string run =
      raw_image({.functions = {{.name = "f", .counts = Counts(1000)}}, .flags = instr::flag::byte_coverage});
  check_is_too_large(run + run, run);
}

TEST_CASE("compressed sample sections are charged together, and so are the records in them") {
  MergeOptions compressing;
  compressing.of<sample::Options>().emit.layout.compresses = true;
  const std::string other = "f:1:1\n";
  std::string positions = other;
  for (int line = 0; line < 500; ++line) positions += fmt::format(" {}: 1\n", line);
  check_is_too_large(merge_files({positions}, compressing).output, other);
  compressing.of<sample::Options>().emit.extra_symbols = {std::string(6000, 's')};
  check_is_too_large(merge_files({std::string(6000, 'f') + ":1:1\n"}, compressing).output, other);
}

std::string as_heap_section(const std::string& yaml) {
  MergeOptions options;
  options.of<instr::Options>().emit.heap.version = 4;
  return merge_files({"---\n" + yaml + "...\n"}, options).output;
}

TEST_CASE("frames that a heap section's stacks share are charged for each") {
  std::string outer;
  for (int i = 0; i < 30; ++i)
    outer += fmt::format(", {{Function: 0x1, LineOffset: {}, Column: 0, IsInlineFrame: false}}", i);
  std::string yaml = "HeapProfileRecords:\n- GUID: 0x1\n  AllocSites:\n";
  for (int i = 0; i < 20; ++i) {
    yaml += fmt::format(
        "  - Callstack: [{{Function: 0x1, LineOffset: 0, Column: {}, IsInlineFrame: false}}{}]\n"
        "    MemInfoBlock: {{AllocCount: 1}}\n",
        i + 1, outer);
  }
  check_is_too_large(as_heap_section(yaml));
}

TEST_CASE("a data access's file name is charged for each location") {
  std::string yaml =
      "DataAccessProfiles:\n  SampledRecords:\n  - Symbol: s\n    AccessCount: 1\n    Locations:\n";
  for (int line = 0; line < 20; ++line)
    yaml += fmt::format("    - {{FileName: {:x>1000}, Line: {}}}\n", "", line);
  check_is_too_large(as_heap_section(yaml));
}

}  // namespace
}  // namespace profuse::testing
