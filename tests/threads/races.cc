// Whole merges on several threads, with inputs large enough for every parallel branch. `scripts/test
// --threads` runs them under ThreadSanitizer.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN

#include <atomic>
#include <thread>

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "pipeline/blame.h"
#include "pipeline/store/collector.h"
#include "stages/instr/inspect/overlap.h"
#include "stages/instr/order.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/check.h"
#include "tests/support/gcda_builder.h"
#include "tests/support/heap_builder.h"
#include "tests/support/null_family.h"
#include "tests/support/raw_builder.h"
#include "tests/support/sample_builder.h"
#include "tests/support/specimens.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

constexpr unsigned many_threads = 4;

// With no budget, every file is flushed into the shards and every layout is evicted.
void check_same_on_many_threads(const std::vector<Weighted>& files,
                                MergeOptions options = with_heap_program()) {
  options.threads = 1;
  const Outcome expected = merge_files(files, options);
  REQUIRE_MESSAGE(expected.report.succeeded, expected.said);
  options.threads = many_threads;
  for (const Budgets budgets : {Budgets{}, Budgets{0, 0}}) {
    options.budgets = budgets;
    const bool is_same = merge_files(files, options).output == expected.output;
    CHECK(is_same);
  }
}

template <class Make>
std::vector<Weighted> files_from(size_t count, const Make& make) {
  std::vector<Weighted> files;
  files.reserve(count);
  for (size_t i = 0; i < count; ++i) files.emplace_back(make(i));
  return files;
}

TEST_CASE("many small files of each format") {
  for (const Specimen& specimen : specimens()) {
    INFO(specimen.name);
    check_same_on_many_threads(std::vector<Weighted>(12, compress(Compression::zstd, specimen.bytes)),
                               specimen.options());
  }
}

TEST_CASE("large instrumentation profiles, raw, indexed and partial") {
  Random random(1);
  const std::array programs = {random_program("app", 3000), random_program("lib", 1500)};
  std::vector<Weighted> files =
      files_from(6, [&](size_t i) { return raw_image(random_run(programs.at(i % 2), random)); });
  MergeOptions partial = one_thread();
  partial.product = Product::partial;
  files.emplace_back(merge_files({files[0]}, partial).output);
  files.emplace_back(merge_files({files[1]}, one_thread()).output);
  check_same_on_many_threads(files);
}

TEST_CASE("tracefiles with many sections and several test names") {
  Random random(1);
  check_same_on_many_threads(
      files_from(12, [&](size_t i) { return random_tracefile(random, 30, 30, i % 4 == 0 ? "slow" : ""); }));
}

TEST_CASE("trees of .gcda files, with other files among them") {
  Random random(1);
  const Scratch scratch;
  for (int i = 0; i < 120; ++i) {
    scratch.write(fmt::format("runs/{}/{}/{}.gcda", i % 6, i % 11, i / 30), random_gcda(random, 20));
    scratch.write(fmt::format("runs/{}/{}.log", i % 6, i),
                  i % 2 == 0 ? "passed" : random_tracefile(random, 1, 1));
  }
  MergeOptions options;
  options.inputs = {{.path = scratch.path("runs"), .has_roots = true}};
  options.output = scratch.path("out/");
  options.threads = many_threads;
  for (const Budgets budgets : {Budgets{}, Budgets{0, 0}}) {
    options.budgets = budgets;
    CHECK(run_merge(options).statistics.manifest.merged == 120);
  }
  options.only_family = "gcov instrumentation";
  CHECK(blame(options, "").inputs.size() == 6);
}

TEST_CASE("days, builds and blame") {
  Random random(1);
  const ImageSpec program = random_program("app", 500);
  const std::vector<Weighted> days =
      files_from(12, [&](size_t i) { return on_day(i % 3, raw_image(random_run(program, random))); });
  MergeOptions options;
  options.ageing.half_life = std::chrono::days(2);
  check_same_on_many_threads(days, options);

  const Scratch scratch;
  for (size_t i = 0; i < 24; ++i) {
    ImageSpec run = random_run(program, random);
    run.binary_ids = {fmt::format("build {}", i % 3)};
    options.inputs.push_back({scratch.write(std::to_string(i), raw_image(run))});
  }
  options.threads = many_threads;
  options.budgets = {0, 0};
  CHECK(blame(options, "app1").report.succeeded);
  options.product = Product::sections;
  CHECK(run_merge(options).sections.size() == 3);
}

TEST_CASE("a command's spool, whose next batch is filled while one is merged") {
  Random random(1);
  const std::string dump = raw_image(random_run(random_program("app", 3000), random));
  const Scratch scratch;
  scratch.write("spool/0", dump);
  std::filesystem::resize_file(scratch.write("spool/fills the batch", "no profile"), u64{64} << 20U);
  const std::array spools = {collect::Spool{.directory = scratch.path("spool"), .is_private = true}};
  // The second dump arrives after the first batch has been claimed.
  std::once_flag once;
  const auto print = [&](const Report& report) {
    if (!report.succeeded) return;
    std::call_once(once, [&] {
      const std::string late = scratch.write("spool/1", dump);
      while (std::filesystem::exists(late)) std::this_thread::yield();
    });
  };
  collect::Collector collector{{scratch.path("store")}, {{}, scratch.path("rejected"), print}};
  collector.collect(spools, {.only_makes_room = true});
  CHECK(collector.context.merged == 1);
  collector.collect_last(spools);
  CHECK(collector.context.merged == 2);
}

TEST_CASE("large heap profiles") {
  Random random(1);
  check_same_on_many_threads(files_from(3, [&](size_t) { return random_heap_yaml(random, 600); }));
}

TEST_CASE("large sample profiles") {
  Random random(1);
  const SampledProgram program({.functions = 900, .has_files = true});
  for (const sample::Encoding encoding : {sample::Encoding::gcov_3, sample::Encoding::extbinary})
    check_same_on_many_threads(files_from(3, [&](size_t) { return program.file(random, encoding); }));
}

TEST_CASE("BOLT profiles that are split among the threads") {
  Random random(1);
  std::string fdata = random_fdata(random, 300);
  while (fdata.size() < size_t{2} << 20U) fdata += fdata;
  check_same_on_many_threads({fdata});
  check_same_on_many_threads(files_from(2, [&](size_t) { return random_bolt_yaml(random, 800); }));
}

TEST_CASE("describing, overlapping and ordering") {
  Random random(1);
  const std::string raw = raw_image(random_run(random_program("app", 5000), random));
  const Inspection base = describe_file(raw, Contents::description, many_threads).report.inspection;
  const Inspection test =
      describe_file(merge_files({raw}).output, Contents::description, many_threads).report.inspection;
  std::vector<instr::Trace> traces(100);
  for (instr::Trace& trace : traces) {
    for (u64 i = 1; i < 1000; ++i) trace.functions.push_back(random() % (3 * i));
  }
  std::vector<u64> expected;
  tbb::task_arena(1).execute([&] { expected = instr::order_functions(traces); });

  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, many_threads);
  tbb::task_arena(many_threads).execute([&] {
    const instr::Description& indexed = *test.described_as<instr::Description>();
    CHECK(instr::overlap(*base.described_as<instr::Description>(), indexed, {}).overlapping == 5000);
    CHECK_FALSE(indexed.directory().names.empty());
    CHECK(instr::order_functions(traces) == expected);
  });
}

TEST_CASE("bad files among good ones") {
  const std::string good = raw_image(random_program("f", 300));
  MergeOptions options;
  options.failure_policy.mode = FailureMode::all;
  options.wants_timeline = true;
  check_same_on_many_threads(
      files_from(16, [&](size_t i) { return good.substr(0, good.size() - i % 2 * 300); }), options);
}

// Two threads meet, with no ordering between them, and both write one variable.
class Race {
 public:
  void run() {
    arrived_.fetch_add(1, std::memory_order_relaxed);
    while (arrived_.load(std::memory_order_relaxed) < 2) std::this_thread::yield();
    ++unguarded_;
    left_.fetch_add(1, std::memory_order_relaxed);
    while (left_.load(std::memory_order_relaxed) < 2) std::this_thread::yield();
  }

 private:
  std::atomic<int> arrived_ = 0;
  std::atomic<int> left_ = 0;
  u64 unguarded_ = 0;
};

struct RacingStages : NullStages {
  using NullStages::NullStages;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): nothing calls it through the base
  void accumulate(Local& /*local*/, File& /*file*/, u64 /*weight*/, InputIndex /*input*/) { race.run(); }

  Race race;
};

// These two run only on request, and pass if ThreadSanitizer reports the race. They show that the annotations
// for oneTBB hide nothing.
TEST_CASE("planted in a loop" * doctest::skip()) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 2);
  Race race;
  tbb::task_arena(2).execute([&] { parallel_for(2, [&](size_t) { race.run(); }); });
}

TEST_CASE("planted in the graph" * doctest::skip()) {
  const Scratch scratch;
  const Family racing = family_for_any_file<RacingStages>();
  MergeOptions options;
  options.inputs.assign(2, {scratch.write("input", "x")});
  options.writes_output = false;
  options.threads = 2;
  run_merge(options, {&racing, 1});
}

}  // namespace
}  // namespace profuse::testing
