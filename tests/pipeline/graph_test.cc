#include <algorithm>
#include <map>

#include "stages/instr/options.h"
#include "tests/support/determinism.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

// Runs of programs that share some functions, some of them two to a file.
std::vector<Weighted> random_corpus(Random& random, std::vector<std::pair<ImageSpec, u64>>* runs = nullptr) {
  const std::array programs = {random_program("app", 700), random_program("app", 300, 11),
                               random_program("lib", 40, 7), random_program("tool", 1, 9)};
  std::vector<Weighted> files;
  for (int i = 0; i < 40; ++i) {
    Weighted& file = files.emplace_back("", 1 + random() % 3);
    for (u64 images = 1 + random() % 2; images > 0; --images) {
      ImageSpec run = random_run(programs.at(random() % programs.size()), random);
      run.order = random() % 4 == 0 ? std::endian::big : std::endian::little;
      file.bytes += raw_image(run);
      if (runs != nullptr) runs->emplace_back(std::move(run), file.weight);
    }
  }
  return files;
}

using Key = std::tuple<std::string, int, size_t, u64>;  // function, kind or -1 for counters, index, value

void add_plainly(const ImageSpec& run, u64 weight, std::map<Key, u64>& sums) {
  std::map<u64, u64> names;
  for (const FunctionSpec& function : run.functions) names[function.address] = md5_hash(function.name);
  for (const VtableSpec& table : run.vtables) names[table.address + 16] = md5_hash(table.name);
  const auto add_sites = [&](const std::string& function, ValueKind kind, const Sites& sites) {
    for (size_t site = 0; site < sites.size(); ++site) {
      for (const auto& [value, count] : sites[site]) {
        sums[{function, kind, site, kind == memory_size ? value : names.at(value)}] += weight * count;
      }
    }
  };
  for (const FunctionSpec& function : run.functions) {
    for (size_t i = 0; i < function.counts.size(); ++i)
      sums[{function.name, -1, i, 0}] += weight * function.counts[i];
    add_sites(function.name, indirect_call, function.calls);
    add_sites(function.name, memory_size, function.sizes);
    add_sites(function.name, vtable, function.vtables);
  }
}

TEST_CASE("the merge equals plain sums of what the runs counted") {
  Random random(1);
  std::vector<std::pair<ImageSpec, u64>> runs;
  const InstrMerge merge(random_corpus(random, &runs));

  std::map<Key, u64> expected;
  for (const auto& [run, weight] : runs) add_plainly(run, weight, expected);
  std::map<Key, u64> merged;
  for (const Record* record : merge.records()) {
    const std::string name(record->name->text);
    for (size_t i = 0; i < record->counts.size(); ++i) merged[{name, -1, i, 0}] = record->counts[i];
    for (const SiteValue& value : record->values)
      merged[{name, value.site.kind, value.site.index, value.value}] = value.count;
  }
  CHECK(merged.size() > 5000);
  CHECK(merged == expected);
}

TEST_CASE("order, threads, compression, kernels and budgets never change the bytes") {
  Random random(2);
  const std::vector<Weighted> files = random_corpus(random);
  MergeOptions options;
  options.of<instr::Options>().emit.keep_vtable_names = true;
  const std::string expected = merge_files(files, options).output;
  REQUIRE(expected.size() > 50'000);
  for (const Kernels& kernels : available_kernels()) {
    INFO(kernels.name);
    options.kernels = &kernels;
    const bool is_same = check_always_the_same(files, options) == expected;
    CHECK(is_same);
  }
}

TEST_CASE("many programs that share a cache key all merge") {
  ImageSpec image = random_program("f", 200);
  std::vector<Weighted> files;
  for (u64 i = 0; i < 60; ++i) {
    image.functions[101] = {.name = "edited", .hash = i % 20};
    files.emplace_back(raw_image(image));
  }
  const InstrMerge merge(files);
  CHECK(merge.records().size() == 219);
  for (const Record* record : merge.records()) {
    if (record->name->text == "edited") CHECK(record->counts == Counts{3});
  }
}

TEST_CASE("bad files fail the run, and are reported in input order whatever the threads") {
  const std::string good = raw_image(random_program("f", 300));
  std::string bad_names = good;
  bad_names[bad_names.find("\x78\x9c") + 20] ^= 1;
  std::vector<Weighted> files(40, good);
  for (size_t i = 3; i < files.size(); i += 4) files[i].bytes = bad_names;
  MergeOptions options;
  options.threads = 16;
  const Outcome outcome = merge_files(files, options);
  CHECK_FALSE(outcome.report.succeeded);
  CHECK(outcome.output.empty());
  const DiagnosticGroup& group = outcome.report.diagnostics.front();
  CHECK(group.count == 10);
  Counts inputs;
  for (const DiagnosticEntry& entry : group.examples) inputs.push_back(file_of(entry.input));
  CHECK(inputs == Counts{3, 7, 11, 15, 19});
}

TEST_CASE("kinds whose counters mean different things are refused, naming a file of each") {
  const auto of_kind = [](u64 flags) { return raw_image({.functions = {{.name = "f"}}, .flags = flags}); };
  for (const u64 other : {u64{0}, flag::ir | flag::entry_first, flag::ir | flag::loop_entries,
                          flag::ir | flag::byte_coverage, flag::ir | flag::function_entry_only}) {
    const Outcome outcome = merge_files({of_kind(flag::ir), of_kind(flag::ir), of_kind(other)});
    CHECK_FALSE(outcome.report.succeeded);
    CHECK(outcome.said == Has("cannot mix"));
    CHECK(outcome.report.diagnostics.at(0).examples.at(0).input == 0);
    CHECK(outcome.report.diagnostics.at(0).examples.at(0).other_input == input_index(2));
    CHECK_FALSE(merge_files({of_kind(flag::ir) + of_kind(other)}).report.succeeded);
  }
  CHECK(merge_files({of_kind(flag::ir), of_kind(flag::ir | flag::context_sensitive)}).report.succeeded);
}

TEST_CASE("full value sites are one warning") {
  Values low;
  for (u64 value = 0; value < 255; ++value) low.emplace_back(value, 1);
  const Outcome outcome =
      merge_files({raw_image({.functions = {{.name = "f", .sizes = {low, low}}}}),
                   raw_image({.functions = {{.name = "f", .sizes = {{{300, 1}}, {{301, 1}}}}}})});
  REQUIRE(outcome.report.diagnostics.size() == 1);
  CHECK(outcome.report.diagnostics[0].severity == Severity::warning);
  CHECK(outcome.report.diagnostics[0].count == 2);
  CHECK(outcome.report.diagnostics[0].examples.size() == 1);
}

TEST_CASE("an empty file is passed over, but some input must have a record") {
  const std::string good = raw_image({.functions = {{.name = "f"}}});
  const Outcome mixed = merge_files({std::string(), good});
  CHECK(mixed.output == merge_files({good}).output);
  CHECK(mixed.said == Has("the file is empty"));
  const Outcome nothing = merge_files({std::string(), raw_image({})});
  CHECK_FALSE(nothing.report.succeeded);
  CHECK(nothing.said == Has("no input has a record"));
}

}  // namespace
}  // namespace profuse::testing
