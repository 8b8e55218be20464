// Indexed inputs, of which a thread reads only the entries that it does not know to be blank.
#include "stages/instr/family.h"
#include "stages/instr/options.h"
#include "tests/support/determinism.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

std::string indexed(const ImageSpec& run, std::optional<u32> release = std::nullopt) {
  MergeOptions options = one_thread();
  options.of<instr::Options>().emit.llvm_release = release;
  return merge_files({raw_image(run)}, options).output;
}

TEST_CASE("indexed runs in which little ran merge to the bytes of the raw runs") {
  Random random(1);
  const std::array programs = {random_program("app", 400), random_program("app", 150)};
  std::vector<Weighted> raw;
  std::vector<Weighted> converted;
  for (u64 i = 0; i < 16; ++i) {
    ImageSpec run = random_run(programs.at(i % 2), random, 10);
    run.functions.push_back({.name = run.functions[i].name, .hash = 77, .counts = {i % 3}});
    raw.emplace_back(raw_image(run), 1 + i % 3);
    converted.emplace_back(indexed(run, i % 4 == 0 ? 23 : 19), 1 + i % 3);
  }
  MergeOptions options;
  options.of<instr::Options>().emit.llvm_release = 23;
  const bool is_same = check_always_the_same(converted, options) == merge_files(raw, options).output;
  CHECK(is_same);
}

TEST_CASE("threads share the blank entries that there is room for") {
  ImageSpec run;
  for (int i = 0; i < 100; ++i) run.functions.push_back({.name = fmt::format("{:x>1000}", i), .counts = {0}});
  const std::string file = indexed(run);
  MergeOptions options;
  options.budgets.shared_cache = file.size() / 8;
  instr::Stages family({&options});
  std::array locals = {family.make_local(), family.make_local()};
  for (const InputIndex input : {0, 1}) {
    instr::Stages::Local& local = locals.at(input);
    FileFacts facts;
    instr::Stages::File decoded = family.decode(local, {file}, facts);
    instr::Stages::normalise(local, decoded, facts);
    instr::Stages::accumulate(local, decoded, 1, input);
  }
  const instr::Stages::Local& local = locals.back();
  CHECK(local.listed.known.placements.size() == 100);
  CHECK(local.listed.list.blanks.size() == 12);
  CHECK(local.listed.list.records.size() == 88);
}

TEST_CASE("a file of nothing but known blank entries still has records") {
  const std::string file = indexed({.functions = {{.name = "cold", .counts = {0, 0}}}});
  const Outcome twice = merge_files({file, file}, one_thread());
  CHECK(twice.report.statistics.manifest.merged == 2);
  CHECK(twice.output == file);
}

TEST_CASE("a blank entry that was met in a bad file counts only once a good one has it") {
  const ImageSpec program{.functions = {{.name = "cold", .counts = {0}}, {.name = "hot", .counts = {5}}}};
  const std::string good = indexed(program);
  const std::string other = indexed({.functions = {{.name = "other"}}});
  MergeOptions options = one_thread();
  options.failure_policy.mode = FailureMode::all;
  // Whichever name is stored second, the first has been cached by the time that its damage is found.
  for (const char* name : {"cold", "hot"}) {
    std::string bad = good;
    bad[bad.find(name)] = 'x';
    CHECK(merge_files({bad, other}, options).output == other);
    CHECK(merge_files({bad, good}, options).output == good);
    CHECK(merge_files({good, bad}, options).output == good);
  }
}

TEST_CASE("known blank entries show which hashes a file has") {
  ImageSpec narrow{.flags = 0};
  for (u64 i = 1; i <= 6; ++i)
    narrow.functions.push_back(
        {.name = std::to_string(i), .hash = 0x0fedcba987654321 * i >> 4U, .counts = {0}});
  ImageSpec mixed = narrow;
  mixed.functions.push_back({.name = "wide", .hash = saturated, .counts = {0}});
  MergeOptions options = one_thread();
  options.of<instr::Options>().emit.llvm_release = 21;
  CHECK(merge_files({indexed(mixed, 22)}, options).said.empty());
  CHECK(merge_files({indexed(mixed, 22), indexed(narrow, 22)}, options).said ==
        Has("from clang 22 or later"));
}

}  // namespace
}  // namespace profuse::testing
