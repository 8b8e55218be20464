#include "formats/gcda/reader.h"

#include "tests/support/check.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {
namespace {

gcda::Object object_in(const std::string& bytes) {
  gcda::Object object;
  gcda::read(bytes, object);
  return object;
}

std::string fault_in(const std::string& bytes) {
  return error_of([&] { object_in(bytes); });
}

TEST_CASE("a counter has its low word first in both byte orders") {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const gcda::Object object =
        object_in(GcdaBuilder("B22*", 9, order).summary(3, 4).function().record(0, {0x100000002}).end());
    CHECK(object.counters == std::vector<u64>{0x100000002});
    CHECK(std::tuple(object.stamp, object.runs, object.sum_max) == std::tuple(9, 3, 4));
    CHECK(object.is_little_endian == (order == std::endian::little));
  }
}

TEST_CASE("zeros that a negative length claims take no memory, and have a limit") {
  const auto claiming = [](u32 count) { return GcdaBuilder().summary().function().zeros(0, count).end(); };
  const gcda::Object object = object_in(claiming(gcda::max_counters));
  CHECK(object.shape.sizes == std::vector<u32>{gcda::max_counters});
  CHECK(object.counters.empty());
  CHECK(fault_in(claiming(gcda::max_counters + 1)) == Has("more than 67108864 counters"));
  CHECK(fault_in(GcdaBuilder("B04*").summary().function().zeros(0, 1).end()) == Has("negative length"));
  CHECK(fault_in(GcdaBuilder().summary().function().zeros(0, 1).zeros(3, 2).end()) == Has("negative length"));
}

TEST_CASE("what follows the end is ignored, unless it is another file") {
  const std::string file = gcda_of("B22*", 0, {5});
  CHECK(object_in(file + "stale bytes").counters == std::vector<u64>{5});
  CHECK(fault_in(file + file) == Has("another file starts here"));
}

TEST_CASE("only a file with no summary may lack its end") {
  CHECK(object_in(GcdaBuilder().function().record(0, {5}).end(0)).layout == gcda::Layout::bare);
  CHECK(fault_in(GcdaBuilder().summary().function().record(0, {5}).end(0)) == Has("truncated"));
  CHECK(fault_in(GcdaBuilder().end(0)) == Has("truncated"));
  CHECK(fault_in(GcdaBuilder().end(100)) == Has("neither a summary nor a function"));
}

TEST_CASE("what cannot be merged is refused by name") {
  const std::vector<u32> histogram(30, 1);
  CHECK(fault_in(GcdaBuilder("A85*").words({0xa3000000, 30}).words(histogram).end()) == Has("from GCC 8.5"));
  CHECK(fault_in(GcdaBuilder("409*").function().record(0, {1}).end(0)) == Has("from GCC 4.9"));
  CHECK(fault_in(gcda_of("A95*", 8, {1})) == Has("indirect_call_topn"));
  CHECK(fault_in(gcda_of("B34*", 8, {1})) == Has("kind 8 cannot be merged for GCC 13.4"));
  CHECK(fault_in(gcda_of("B43*", 9, {1})) == Has("kind 9"));
  CHECK(fault_in(GcdaBuilder("402*").words({0x01000000, 2, 1, 2}).record(0, {1}).end()) == Has("GCC 4.2"));
  std::string mislabelled = GcdaBuilder("B11*").function().record(0, {1}).summary().end(2);
  CHECK(fault_in(mislabelled.replace(4, 4, "*12B")) == Has("clang has labelled this file B21*"));
  CHECK(fault_in(gcda_of("B22*", 0, {1, -2})) == "offset 0x44: a counter of arcs is -2");
}

TEST_CASE("a later GCC is refused only if its file does not parse") {
  CHECK(fault_in(gcda_of("B71*", 9, {1})) == "no error");
  CHECK(fault_in(gcda_of("B71*", 10, {1})) == Has("from GCC 17.1, and does not have the layout of GCC 16"));
}

TEST_CASE("every function has the kinds of the first") {
  const auto first = [] {
    return std::move(GcdaBuilder().summary().function().record(0, {1}).record(7, {1}));
  };
  CHECK(fault_in(first().function(2).record(0, {1}).end(2)) ==
        Has("a record of time_profiler should be here"));
  CHECK(fault_in(first().record(5, {1}).end()) == Has("a record of average does not belong here"));
}

void check_random_coverage(GcdaBuilder file) {
  Random random(1);
  file.summary();
  std::vector<gcda::Function> functions;
  std::vector<u32> sizes;
  std::vector<std::vector<i64>> counters(2000);
  for (std::vector<i64>& own : counters) {
    const auto ident = static_cast<u32>(functions.size());
    if (random() % 50 == 0) {
      file.placeholder();
      functions.push_back({.is_placeholder = 1});
      sizes.push_back(0);
      continue;
    }
    file.function(ident, ident + 1);
    functions.push_back({ident, 2, ident + 1});
    const u64 limit = random() % 100 == 0 ? 2000 : 9;
    sizes.push_back(static_cast<u32>(random() % limit));
    if (random() % 3 == 0) own.resize(sizes.back());
    for (i64& count : own) count = static_cast<i64>(random() >> 1U);
    own.empty() ? file.zeros(0, sizes.back()) : file.record(0, own);
  }
  const gcda::Object object = object_in(file.end());
  CHECK(object.shape.functions == functions);
  REQUIRE(object.shape.sizes == sizes);
  for (size_t record = 0; record < sizes.size(); ++record)
    CHECK(std::ranges::equal(object.counters_of(record), counters[record], std::cmp_equal<u64, i64>));
}

TEST_CASE("a long coverage file gives each function its own counters") {
  for (const char* version : {"B13*", "B22*"}) {
    for (const std::endian order : {std::endian::little, std::endian::big})
      check_random_coverage(GcdaBuilder(version, 7, order));
  }
}

TEST_CASE("a fault is named in a later function of a coverage file too") {
  const auto third = [](const char* version = "B22*") {
    GcdaBuilder file(version);
    return std::move(file.summary().function(1).record(0, {1}).function(2).record(0, {1}).function(3));
  };
  CHECK(fault_in(third().record(0, {1, -2}).end()) == "offset 0x8c: a counter of arcs is -2");
  CHECK(fault_in(third().record(7, {1}).end()) == Has("a record of arcs should be here"));
  CHECK(fault_in(third().words({0x01a10000, 12, 1, 0, 0}).end()) == Has("no whole number of counters"));
  CHECK(fault_in(third().words({0x01a10000, 16, 1, 0}).end()) == Has("truncated"));
  CHECK(fault_in(third("B04*").zeros(0, 1).end()) == Has("negative length"));
  CHECK(fault_in(third().record(0, {1}).words({0x01000000, 16, 1, 2, 3}).record(0, {1}).end()) ==
        Has("a function has a length of 16 bytes"));
  const auto ending_with = [&](u32 count) { return third().zeros(0, 1).function(4).zeros(0, count).end(); };
  CHECK(fault_in(ending_with(gcda::max_counters - 3)) == "no error");
  CHECK(fault_in(ending_with(gcda::max_counters - 2)) == Has("more than 67108864 counters"));
}

TEST_CASE("an entry of a stream holds no room for what follows it") {
  const std::string file = GcdaBuilder("B62*").function(1).record(0, {5}).function(2).record(0, {6}).end();
  std::vector<size_t> capacities;
  gcda::read_stream(
      in_stream("a.gcda", file) + in_stream("b.gcda", file),
      [&](const gcda::StreamEntry& entry) { capacities.push_back(entry.object.counters.capacity()); });
  CHECK(capacities == std::vector<size_t>{2, 2});
}

TEST_CASE("a stream has paths with no padding") {
  const std::string file = GcdaBuilder("B62*").function().record(0, {5}).end();
  const std::string stream = in_stream("/b/a.gcda", file) + in_stream("bc.gcda", file);
  std::vector<std::string> paths;
  const auto take = [&](const gcda::StreamEntry& entry) { paths.emplace_back(entry.path); };
  gcda::read_stream(stream, take);
  CHECK(paths == std::vector<std::string>{"/b/a.gcda", "bc.gcda"});
  CHECK(error_of([&] { gcda::read_stream(stream + "login: root", take); }) == Has("should start here"));
  CHECK(error_of([&] { gcda::read_stream(stream.substr(0, stream.size() - 4), take); }) == Has("truncated"));
}

}  // namespace
}  // namespace profuse::testing
