#include "formats/bolt/yaml.h"

#include "tests/support/bolt_builder.h"
#include "tests/support/determinism.h"

namespace profuse::testing {
namespace {

using namespace bolt;

YamlProfile merged(const std::vector<Weighted>& files) { return read_yaml(check_always_the_same(files)); }

Counts all_counts(Function function) {
  Counts counts;
  for_each_count(function, [&](u64 count) { counts.push_back(count); });
  return counts;
}

u64 grand_total(const YamlProfile& profile) {
  u64 total = 0;
  for (const Function& function : profile.functions) {
    for (const u64 count : all_counts(function)) total += count;
  }
  return total;
}

TEST_CASE("YAML keeps every count, whatever the order, threads and budgets") {
  Random random(1);
  std::vector<Weighted> files;
  u64 total = 0;
  for (u64 i = 0; i < 10; ++i) {
    const Weighted& file = files.emplace_back(random_bolt_yaml(random, 150), 1 + i % 3);
    total += file.weight * grand_total(read_yaml(file.bytes));
  }
  const YamlProfile profile = merged(files);
  CHECK(profile.functions.size() == 150);
  CHECK(grand_total(profile) == total);
}

TEST_CASE("every target of an indirect call, repeated successors and external entries add up") {
  const std::string first = function_with(
      "        calls: [ { off: 0x4, fid: 7, cnt: 10 }, { off: 0x4, fid: 8, cnt: 20, mis: 1 } ]\n"
      "        succ: [ { bid: 2, cnt: 5 }, { bid: 1, cnt: 0 } ]\n",
      "    extern: 3\n");
  const std::string second = function_with(
      "        calls: [ { off: 0x4, fid: 8, cnt: 100, mis: 2 }, { off: 0x4, fid: 8, disc: 1, cnt: 6 } ]\n"
      "        succ: [ { bid: 2, cnt: 1 }, { bid: 2, cnt: 2, mis: 1 } ]\n",
      "    extern: 4\n");
  CHECK(all_counts(merged({bolt_yaml(first), bolt_yaml(second)}).functions.at(0)) ==
        Counts{4, 7, 0, 0, 10, 0, 120, 3, 6, 0, 0, 0, 8, 1});
}

TEST_CASE("profiles of different binaries are refused, naming both files") {
  const std::string good = bolt_yaml(function_with(""));
  const std::vector<std::array<const char*, 3>> changes = {
      {"hash: 0xA", "hash: 0xC", "f: hash mismatch: 0xA against 0xC"},
      {"fid: 1", "fid: 2", "f: fid mismatch"},
      {"nblocks: 3", "nblocks: 4", "f: nblocks mismatch"},
      {"insns: 4", "insns: 5", "f: block 0: insns mismatch"},
      {"hash: 0xB", "hash: 0xC", "f: block 0: hash mismatch"},
      {"name: f", "name: g", "fid 1 is both f and g"},
      {"[ lbr ]", "[ sample ]", "cannot mix lbr and sample"},
      {"[ lbr ]", "[ lbr ]\n  dfs-order: false", "dfs-order differs"},
      {"[ lbr ]", "[ lbr ]\n  hash-func: xxh3", "hash-func differs"}};
  for (const auto& change : changes) {
    const Outcome outcome = merge_files({good, good, replaced(good, change[0], change[1])});
    CHECK(outcome.output.empty());
    CHECK(outcome.said == Has(change[2]));
    CHECK(outcome.report.diagnostics.at(0).examples.at(0).input == 0);
    CHECK(outcome.report.diagnostics.at(0).examples.at(0).other_input == input_index(2));
  }
}

TEST_CASE("header fields combine in a way that llvm-bolt reads") {
  const std::string f = function_with("");
  const std::vector<Weighted> files = {
      bolt_yaml(f, "  profile-origin: b\n  profile-events: y\n  binary-build-id: '<unknown>'\n"),
      replaced(bolt_yaml(f, "  profile-origin: b; a\n  profile-events: x\n  binary-build-id: ff\n"), "lbr",
               "lbr, memevent")};
  const YamlHeader header = merged(files).header;
  CHECK(header.origin == "a; b");
  CHECK(header.events == "x");
  CHECK(header.build_id == "ff");
  CHECK(header.has_memory_events);
  CHECK(merge_files(files).said == Has("different sampled events"));
}

TEST_CASE("probes are kept once, and inline trees follow their GUIDs into a united table") {
  const auto with_table = [](std::string_view tree, std::string_view table) {
    return bolt_yaml(
        function_with("        probes: [ { blk: [ 1, 2 ] } ]\n", fmt::format("    inline_tree: {}\n", tree)),
        "", fmt::format("pseudo_probe_desc: {}\n", table));
  };
  const std::string first =
      with_table("[ { g: 1 }, { g: 0, cs: 2 } ]", "{ gs: [ 0x30, 0x20 ], gh: [ 0, 1 ], hs: [ 3, 2 ] }");
  const std::string second =
      with_table("[ { }, { g: 2, cs: 2 } ]", "{ gs: [ 0x20, 0x10, 0x30 ], gh: [ 0, 0, 1 ], hs: [ 2, 3 ] }");
  YamlProfile profile = merged({first, second});
  Function& function = profile.functions.at(0);
  CHECK(function.blocks.at(0).probes == Has("[ { blk: [ 1, 2 ] } ]"));
  CHECK(profile.probes == ProbeTable{{0x10, 0x20, 0x30}, {0, 0, 1}, {2, 3}});
  resolve_inline_tree(function, profile.probes);
  CHECK(function.inline_tree == std::vector<InlineNode>{{0x20, 0, 0}, {0x30, 0, 2}});

  CHECK(merged({first, first}).probes.guids == std::vector<u64>{0x30, 0x20});
  CHECK(merge_files({first, replaced(first, "[ 3, 2 ]", "[ 4, 2 ]")}).said ==
        Has("GUID 0x30: hash mismatch"));
  CHECK(merge_files({replaced(first, "g: 1", "g: 2")}).said == Has("refers to GUID 2"));
}

TEST_CASE("what cannot be kept is a warning") {
  CHECK(merge_files({bolt_yaml(function_with("        colour: red\n"))}).said == Has("unknown key 'colour'"));
  CHECK(merge_files({bolt_yaml(function_with("", "    inline_tree: [ { g: 1 } ]\n"))}).said ==
        Has("inline trees are dropped"));
  const Outcome outcome = merge_files({{bolt_yaml(function_with("")), u64{1} << 63U}});
  CHECK(read_yaml(outcome.output).functions.at(0).executions == (u64{1} << 63U) - 1);
  CHECK(outcome.said == Has("counter overflow"));
}

TEST_CASE("weights of one YAML text that add up past 64 bits saturate") {
  const Weighted heavy(bolt_yaml(function_with("")), u64{1} << 63U);
  CHECK(read_yaml(merge_files({heavy, heavy}, one_thread()).output).functions.at(0).executions ==
        (u64{1} << 63U) - 1);
}

TEST_CASE("probes and an inline tree that only one file has are kept, whichever comes first") {
  const std::string table = "pseudo_probe_desc: { gs: [ 0x30 ], gh: [ 0 ], hs: [ 3 ] }\n";
  const std::string with = bolt_yaml(
      function_with("        probes: [ { blk: [ 1 ] } ]\n", "    inline_tree: [ { cs: 2 } ]\n"), "", table);
  const std::string without = bolt_yaml(function_with(""), "", table);
  MergeOptions options = one_thread();
  options.budgets = {0, 0};  // so that the shards get the files in their order
  for (const std::vector<Weighted>& files : {std::vector<Weighted>{with, without}, {without, with}}) {
    const Function function = read_yaml(merge_files(files, options).output).functions.at(0);
    CHECK(function.inline_tree.size() == 1);
    CHECK(function.blocks.at(0).probes == Has("blk: [ 1 ]"));
  }
}

}  // namespace
}  // namespace profuse::testing
