#include "formats/partial/envelope.h"
#include "stages/instr/options.h"
#include "stages/lcov/options.h"
#include "stages/sample/options.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/determinism.h"
#include "tests/support/gcda_builder.h"
#include "tests/support/heap_builder.h"
#include "tests/support/raw_builder.h"
#include "tests/support/sample_builder.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

MergeOptions as_partial(MergeOptions options = {}) {
  options.product = Product::partial;
  return options;
}

// Puts a random share of the files, perhaps none, into a partial merge, some levels deep. A common factor of
// their weights moves to the partial merge.
std::vector<Weighted> random_tree(std::vector<Weighted> files, const MergeOptions& options, Random& random) {
  for (int round = 0; round < 6; ++round) {
    std::ranges::shuffle(files, random);
    const auto first = files.end() - static_cast<i64>(random() % (files.size() / 2 + 1));
    std::vector<Weighted> part(first, files.end());
    files.erase(first, files.end());
    const u64 factor =
        std::ranges::all_of(part, [](const Weighted& file) { return file.weight % 2 == 0; }) ? 2 : 1;
    for (Weighted& file : part) file.weight /= factor;
    const Outcome outcome = merge_files(part, as_partial(options));
    REQUIRE_MESSAGE(outcome.report.succeeded, outcome.said);
    files.emplace_back(outcome.output, factor);
  }
  return files;
}

// Every level is given every option, and each must act at its own level alone.
void check_any_tree_is_flat(std::vector<Weighted> files, MergeOptions options,
                            const std::vector<std::string>& expected_messages) {
  Random random(files.size());
  for (Weighted& file : files) file.weight *= 1 + random() % 4;
  check_always_the_same(files, as_partial(options));
  files.insert(files.end(), {files[0].bytes.substr(0, 11), std::string()});
  options.failure_policy.max_files = 2;
  const Outcome flat = merge_files(files, options);
  REQUIRE_MESSAGE(flat.report.succeeded, flat.said);
  for (const std::string& message : expected_messages) CHECK(flat.said == Has(message));
  for (int tree = 0; tree < 4; ++tree) {
    const std::vector<Weighted> tops = random_tree(files, options, random);
    const Outcome outcome = merge_files(tops, options);
    const bool is_same = outcome.output == flat.output;
    CHECK_MESSAGE(is_same, outcome.said);
    CHECK(outcome.report.statistics.manifest.formats == flat.report.statistics.manifest.formats);
    MergeOptions stricter = options;
    stricter.failure_policy.max_files = 1;
    CHECK(merge_files(tops, stricter).said == Has("too many inputs were skipped: 2 files"));
  }
}

TEST_CASE("any tree of partial merges of instrumentation and heap profiles gives the flat merge") {
  Random random(1);
  std::vector<Weighted> files;
  for (u64 i = 0; i < 8; ++i) {
    ImageSpec run = random_run(random_program("f", 20, i % 2 == 0 ? 10 : 9), random);
    Values sizes;
    for (u64 value = 0; value < 100; ++value) sizes.emplace_back(60 * i + value, 1 + random() % 9);
    run.functions.push_back({.name = "busy", .sizes = {sizes}});
    run.functions.push_back({.name = "changed", .counts = Counts(1 + i % 3, 5 + i)});
    files.emplace_back(raw_image(run));
    files.emplace_back(
        raw_image({.functions = {{.name = "a", .counts = {1 + i % 3, 1}}, {.name = "b", .counts = {2, 1}}},
                   .flags = instr::flag::ir | instr::flag::temporal}));
    if (i < 4) files.emplace_back(random_heap_yaml(random, 8), i == 0 ? u64{1} << 40U : 1);
  }
  files.emplace_back(":ir\nhuge\n1\n1\n9223372036854775807\n\nmarked\n1\n1\n18446744073709551615\n", 3);
  MergeOptions options;
  options.of<instr::Options>().remapping = {{"a", "b"}, {"b", "c"}};
  options.of<instr::Options>().emit.sparse = true;
  options.of<instr::Options>().emit.traces.traces = 3;
  options.of<instr::Options>().emit.heap = {4, true};
  check_any_tree_is_flat(
      files, options,
      {"counter mismatch", "hottest 255", "huge: counter overflow", "scaled down", "sample of 3"});
}

TEST_CASE("any tree of partial merges of BOLT profiles gives the flat merge") {
  Random random(1);
  std::vector<Weighted> lines;
  std::vector<Weighted> documents;
  for (u64 i = 0; i < 8; ++i) {
    lines.emplace_back(random_fdata(random, 40), i == 1 ? u64{1} << 60U : 1);
    std::string yaml = random_bolt_yaml(random, 40);
    yaml.insert(yaml.find("functions:"),
                fmt::format("  profile-origin: host {}\n  profile-events: e{}\n", i % 3, i % 2));
    documents.emplace_back(yaml, i == 1 ? u64{1} << 60U : 1);
  }
  check_any_tree_is_flat(lines, {}, {"counter overflow"});
  check_any_tree_is_flat(documents, {}, {"counter overflow", "different sampled events"});
}

TEST_CASE("any tree of partial merges of sample profiles gives the flat merge") {
  Random random(1);
  std::vector<Weighted> files;
  MergeOptions options;
  options.of<sample::Options>().remapping = {{"a", "b"}, {"b", "c"}};
  options.of<sample::Options>().emit.max_functions = 15;
  SUBCASE("for GCC") {
    const SampledProgram program({.has_files = true, .has_copies = true});
    for (u64 i = 0; i < 8; ++i)
      files.emplace_back(program.file(random, Encoding::gcov_3), i == 1 ? u64{1} << 60U : 1);
    options.of<sample::Options>().path_prefixes = {{"src", "src/src"}};
    options.of<sample::Options>().scales_discriminators = true;
    options.of<sample::Options>().emit.wrap_counts = true;
    check_any_tree_is_flat(files, options, {"wraps", "scaling", "hottest 15"});
  }
  SUBCASE("for LLVM") {
    const SampledProgram program(
        {.traits = sample::trait::probes | sample::trait::contexts, .has_vtables = true});
    for (u64 i = 0; i < 8; ++i) {
      files.emplace_back(encode(program.run(random), Encoding::extbinary, {.hashes_names = i % 2 == 0}));
      files.emplace_back(fmt::format("[a]:{}:1\n 1: 5 b:2\n !CFGChecksum: {}\n", u64{1} << (55 + i), i % 3));
    }
    check_any_tree_is_flat(files, options, {"hash mismatch", "hottest 15"});
  }
}

TEST_CASE("any tree of partial merges of .gcda files gives the flat merge") {
  Random random(1);
  std::vector<Weighted> files;
  for (u64 i = 0; i < 12; ++i) {
    const std::string file = random_gcda(random, 10, i % 3 != 2);
    files.emplace_back(i % 3 != 2 ? file : in_stream("/object.gcda", file), i == 1 ? u64{1} << 60U : 1);
  }
  check_any_tree_is_flat(files, for_gcda(), {"capped at 2^63-1", "capped at 2^32-1"});
}

TEST_CASE("any tree of partial merges of tracefiles gives the flat merge") {
  Random random(1);
  std::vector<Weighted> files;
  for (u64 i = 0; i < 8; ++i) {
    files.emplace_back(random_tracefile(random, 5, 10, i % 2 == 0 ? "even" : ""), i == 1 ? u64{1} << 60U : 1);
    files.emplace_back(section_with(fmt::format("FN:{0},f;DA:1,1,sum{0}", i % 3)));
  }
  MergeOptions options;
  options.of<lcov::Options>().naming = {.path_prefixes = {{"src", "src/src"}}, .excludes = {"*/3.c"}};
  options.of<lcov::Options>().emit = {.is_version_1 = true, .allows_changed_sources = true};
  check_any_tree_is_flat(files, options, {"counter overflow", "two checksums", "several lines", "MC/DC"});
}

TEST_CASE("a partial merge keeps its inputs' kinds and versions apart") {
  Random random(1);
  const auto partial_of = [](const std::string& bytes) { return merge_files({bytes}, as_partial()).output; };
  const SampledProgram program({});
  CHECK(merge_files({partial_of(program.file(random, Encoding::gcov_1)),
                     partial_of(program.file(random, Encoding::gcov_2))})
            .said == Has("versions differ"));
  CHECK(merge_files({partial_of(":ir\nf\n1\n1\n1\n"), partial_of("f\n1\n1\n1\n")}).said ==
        Has("cannot mix front-end and IR"));
}

TEST_CASE("a partial merge of a later version is refused by name") {
  std::string bytes = merge_files({}, as_partial()).output;
  bytes[8] = partial::newest_version + 1;
  CHECK(merge_files({bytes}).said == Has("a partial merge of version 5"));
}

}  // namespace
}  // namespace profuse::testing
