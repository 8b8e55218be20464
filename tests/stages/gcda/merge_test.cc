#include "tests/support/determinism.h"
#include "tests/support/gcda_builder.h"

namespace profuse::testing {
namespace {

void check_sum(const char* version, u32 kind, const std::vector<std::vector<i64>>& runs,
               const std::vector<i64>& sum) {
  std::vector<Weighted> files;
  files.reserve(runs.size());
  for (const std::vector<i64>& counters : runs) files.emplace_back(gcda_of(version, kind, counters));
  INFO(version, " kind ", kind);
  CHECK(to_hex(merge_files(files, for_gcda()).output) ==
        to_hex(gcda_of(version, kind, sum, static_cast<u32>(runs.size()))));
}

TEST_CASE("each kind of counter has its rule") {
  for (const u32 kind : {0, 1, 2, 5}) check_sum("B62*", kind, {{3, 0}, {5, 1}}, {8, 1});
  for (const u32 kind : {6, 8, 9}) check_sum("B62*", kind, {{3, -2}, {5, 1}}, {7, -1});
  check_sum("B62*", 7, {{0, 4, 0}, {9, 2, 0}, {0, 3, 0}}, {9, 2, 0});
}

TEST_CASE("a site's total is the sum of the magnitudes, and stays negative") {
  for (const u32 kind : {3, 4}) {
    check_sum("B13*", kind, {{5, 1, 8, 5}, {4, 2, 8, 1, 9, 3}}, {9, 2, 8, 6, 9, 3});
    check_sum("B13*", kind, {{-335, 1, 8, 5}, {303, 0}}, {-638, 1, 8, 5});
  }
}

TEST_CASE("a site keeps as many values as its version has room for") {
  check_sum("A95*", 3, {{8, 9, 9}, {7, 2, 2}, {6, 3, 4}}, {8, 4, 15});
  check_sum("A95*", 3, {{8, 2, 2}, {7, 2, 2}, {6, 2, 2}}, {8, 0, 6});
  check_sum("A95*", 3, {{8, 0, 2}}, {0, 0, 2});
  check_sum("B04*", 3, {{1, 8, 4, 0, 0, 0, 0, 0, 0}, {2, 9, 8, 0, 0, 0, 0, 0, 0}},
            {3, 9, 8, 8, 4, 0, 0, 0, 0});
  check_sum("B04*", 3, {{4, 1, 4, 2, 4, 3, 4, 4, 4}, {2, 5, 8, 0, 0, 0, 0, 0, 0}},
            {-6, 5, 8, 4, 4, 3, 4, 2, 4});
  for (const i64 values : {32, 33}) {
    std::vector<std::vector<i64>> runs;
    std::vector<i64> sum = {values == 32 ? values : -values, 32};
    for (i64 value = values; value > 0; --value) {
      runs.push_back({1, 1, value, 1});
      if (value > values - 32) sum.insert(sum.end(), {value, 1});
    }
    check_sum("B22*", 4, runs, sum);
  }
}

TEST_CASE("a weight gives the bytes of naming the input that often") {
  Random random(1);
  const std::string a = random_gcda(random, 20);
  const std::string b = random_gcda(random, 20);
  const bool is_same =
      check_always_the_same({{a, 3}, b}, for_gcda()) == merge_files({a, b, a, a}, for_gcda()).output;
  CHECK(is_same);
}

TEST_CASE("counts and the summary are capped, with a warning for each") {
  constexpr i64 largest = 0x7fffffffffffffff;
  const Outcome outcome = merge_files({{gcda_of("B22*", 0, {largest / 2, 1}, 0x70000000), 3}}, for_gcda());
  CHECK(outcome.output == gcda_of("B22*", 0, {largest, 3}, 0xffffffff));
  CHECK(outcome.said == Has("capped at 2^63-1"));
  CHECK(outcome.said == Has("capped at 2^32-1"));
}

TEST_CASE("the output is big-endian only if every input is") {
  const auto file = [](std::endian order, u32 runs) {
    return GcdaBuilder("B22*", 7, order).summary(runs, 0).function().record(0, {runs}).end();
  };
  const std::string big = file(std::endian::big, 1);
  CHECK(merge_files({big, big}, for_gcda()).output == file(std::endian::big, 2));
  CHECK(check_always_the_same({big, file(std::endian::little, 1)}, for_gcda()) ==
        file(std::endian::little, 2));
}

}  // namespace
}  // namespace profuse::testing
