#include "stages/instr/options.h"
#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

std::string file_of(FunctionSpec function) { return raw_image({.functions = {std::move(function)}}); }

// Checks the merge of `files` in every order.
template <class Check>
void in_every_order(const std::vector<Weighted>& files, const Check& check) {
  std::vector<size_t> order(files.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    std::vector<Weighted> reordered;
    reordered.reserve(files.size());
    for (const size_t i : order) reordered.push_back(files[i]);
    check(InstrMerge(reordered));
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("weights multiply counts and every value, and leave bitmaps alone") {
  in_every_order(
      {file_of({.name = "f", .counts = {1, 2}, .sizes = {{{8, 1}}}, .bitmap = {0x01}}),
       {file_of({.name = "f", .counts = {3, 0}, .sizes = {{{8, 2}, {64, 3}}}, .bitmap = {0x10}}), 10}},
      [](const InstrMerge& merge) {
        CHECK(merge["f"].counts == Counts{31, 2});
        CHECK(values_at(merge["f"], memory_size) == Values{{64, 30}, {8, 21}});
        CHECK(merge["f"].bitmap == std::vector<u8>{0x11});
        CHECK(merge.said.empty());
      });
}

TEST_CASE("one name with two hashes stays two records, in hash order") {
  in_every_order({file_of({.name = "f", .hash = 9}), file_of({.name = "f", .hash = 2})},
                 [](const InstrMerge& merge) {
                   REQUIRE(merge.records().size() == 2);
                   CHECK(merge.records()[0]->hash == 2);
                   CHECK(merge.records()[1]->hash == 9);
                 });
}

TEST_CASE("a weak function's two records count once") {
  const FunctionSpec weak{.name = "weak", .counts = {2}, .sizes = {{{8, 2}}}};
  FunctionSpec repeat = weak;
  repeat.counter_offset = 0;
  const FunctionSpec between{.name = "between"};

  const InstrMerge shared_values({raw_image({.functions = {weak, between, repeat}})});
  CHECK(shared_values["weak"].counts == Counts{2});
  CHECK(values_at(shared_values["weak"], memory_size) == Values{{8, 2}});

  FunctionSpec silent = weak;
  silent.sizes = {{}};
  const InstrMerge own_values({raw_image({.functions = {silent, between, repeat}})});
  CHECK(values_at(own_values["weak"], memory_size) == Values{{8, 2}});

  CHECK(InstrMerge({raw_image({.functions = {weak, weak}})})["weak"].counts == Counts{4});
}

TEST_CASE("unknown targets and repeated values add up to one pair") {
  const std::string file =
      file_of({.name = "f", .calls = {{{0x10, 8}, {0x20, 2}, {0x30, 1}}}, .sizes = {{{4, 1}, {4, 2}}}});
  const InstrMerge merge({file, file});
  CHECK(values_at(merge["f"], indirect_call) == Values{{0, 22}});
  CHECK(values_at(merge["f"], memory_size) == Values{{4, 6}});
}

TEST_CASE("a site is cut to 255 values once, at the end, with ties by value") {
  Values crowd;
  for (u64 value = 0; value < 255; ++value) crowd.emplace_back(value, 5);
  const std::string late_bloomer = file_of({.name = "f", .sizes = {{{1000, 3}}}});
  in_every_order({file_of({.name = "f", .sizes = {crowd}}), late_bloomer, late_bloomer},
                 [&](const InstrMerge& merge) {
                   Values expected = {{1000, 6}};
                   expected.insert(expected.end(), crowd.begin(), crowd.end() - 1);
                   CHECK(values_at(merge["f"], memory_size) == expected);
                   CHECK(merge.said == Has("f: a value site saw 256 values"));
                 });
}

TEST_CASE("sums saturate below the counts that mark a function hot or warm") {
  const std::string file =
      file_of({.name = "f", .counts = {u64{1} << 56U, 1}, .sizes = {{{8, u64{1} << 56U}}}});
  for (const std::vector<Weighted>& files :
       {std::vector<Weighted>{{file, 256}}, {{file, 128}, {file, 128}}}) {
    const InstrMerge merge(files);
    CHECK(merge["f"].counts == Counts{saturated - 2, 256});
    CHECK(values_at(merge["f"], memory_size) == Values{{8, saturated}});
    CHECK(merge.said == Has("f: counter overflow"));
  }
  CHECK(InstrMerge({{file, 255}}).said.empty());
}

TEST_CASE("of two numbers of counters the larger total wins, then the longer") {
  const std::string three = file_of({.name = "f", .counts = {2, 2, 2}, .sizes = {{{8, 1}}}});
  const std::string two = file_of({.name = "f", .counts = {2, 1}, .sizes = {{{16, 1}}}});
  in_every_order({three, two, {two, 2}}, [](const InstrMerge& merge) {
    CHECK(merge["f"].counts == Counts{6, 3});
    CHECK(values_at(merge["f"], memory_size) == Values{{16, 3}});
    CHECK(merge.said == Has("f: function basic block count change detected (counter mismatch)"));
  });
  in_every_order({three, two, two},
                 [](const InstrMerge& merge) { CHECK(merge["f"].counts == Counts{2, 2, 2}); });
}

TEST_CASE("a conflict over bitmaps or one kind of site costs nothing else") {
  in_every_order(
      {file_of({.name = "f", .counts = {1}, .calls = {{{1, 9}}}, .sizes = {{{8, 1}}}, .bitmap = {7}}),
       file_of({.name = "f", .counts = {2}, .calls = {{{1, 3}}, {}}, .sizes = {{{8, 2}}}, .bitmap = {1, 0}})},
      [](const InstrMerge& merge) {
        CHECK(merge["f"].counts == Counts{3});
        CHECK(merge["f"].bitmap == std::vector<u8>{7});
        CHECK(merge["f"].sites == SiteCounts{1, 1, 0});
        CHECK(values_at(merge["f"], indirect_call) == Values{{0, 9}});
        CHECK(values_at(merge["f"], memory_size) == Values{{8, 3}});
        CHECK(merge.said == Has("bitmap size change detected (bitmap size mismatch)"));
        CHECK(merge.said == Has("value site count change detected (counter mismatch)"));
      });
}

TEST_CASE("sparse drops a name only when none of its records ran") {
  MergeOptions options;
  options.of<instr::Options>().emit.sparse = true;
  const InstrMerge merge({raw_image({.functions = {{.name = "cold", .counts = {0, 0}, .sizes = {{{8, 1}}}},
                                                   {.name = "bits", .counts = {0}, .bitmap = {1}},
                                                   {.name = "half", .hash = 1, .counts = {0}},
                                                   {.name = "half", .hash = 2, .counts = {0, 1}}}})},
                         options);
  std::multiset<std::string_view> names;
  for (const Record* record : merge.records()) names.insert(record->name->text);
  CHECK(names == std::multiset<std::string_view>{"bits", "half", "half"});
}

TEST_CASE("the values of a text profile take its weight, and saturate") {
  const auto text = [](u64 count) { return fmt::format(":ir\nf\n1\n1\n1\n1\n1\n1\n1\n8:{}\n", count); };
  CHECK(values_at(InstrMerge({{text(2), 5}})["f"], memory_size) == Values{{8, 10}});
  const Values sum = values_at(InstrMerge({text(u64{1} << 63U), text(u64{1} << 63U)})["f"], memory_size);
  CHECK(sum.at(0).second >= largest_count);
}

TEST_CASE("uniform counters take their file's weight, and one divergent profile is enough") {
  const auto gpu_run = [](u64 count, u64 uniform) {
    Writer out;
    out.bytes("\x81rforpl\xff");
    // The header, one record of one counter, the counter, and its uniform counter.
    for (const u64 word : std::initializer_list<u64>{
             11 | flag::ir,    0, 1, 0, 1, 0, 0, 0, 1,         0,     0,      6, 0, 0, 0, 0, 0, 2,
             md5_hash("main"), 1, 0, 0, 0, 0, 0, 1, 64 << 16U, count, uniform})
      out.write<u64>(word);
    out.bytes({"\4\0main\0\0", 8});
    return out.take();
  };
  const auto is_uniform = [](const InstrMerge& merge) { return merge["main"].uniformity.at(0).is_uniform(); };
  CHECK_FALSE(is_uniform(InstrMerge({gpu_run(10, 10), gpu_run(10, 0)})));
  CHECK(is_uniform(InstrMerge({{gpu_run(10, 10), 9}, gpu_run(10, 0)})));
  in_every_order(
      {merge_files({gpu_run(10, 0)}).output, merge_files({gpu_run(10, 10)}).output, gpu_run(10, 10)},
      [&](const InstrMerge& merge) { CHECK_FALSE(is_uniform(merge)); });
}

TEST_CASE("programs that share a call site keep every target, with its repeats added") {
  std::vector<Weighted> files;
  for (u64 i = 0; i < 60; ++i) {
    ImageSpec program{.functions = {{.name = "run_test", .calls = {{}}}}};
    for (u64 test = 0; test < 4; ++test) {
      const std::string name = test == 0 ? "common" : fmt::format("test_{}_{}", i % 50, test);
      program.functions.push_back({.name = name, .address = 0x1000 + 16 * test});
      program.functions.front().calls.front().emplace_back(0x1000 + 16 * test, 1);
    }
    program.functions.push_back({.name = std::to_string(i)});
    files.emplace_back(raw_image(program));
  }
  const Values targets = values_at(InstrMerge(files)["run_test"], instr::indirect_call);
  REQUIRE(targets.size() == 151);
  CHECK(targets.front() == std::pair(md5_hash("common"), u64{60}));
  CHECK(std::ranges::count(targets, u64{2}, &Values::value_type::second) == 30);
}

}  // namespace
}  // namespace profuse::testing
