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
