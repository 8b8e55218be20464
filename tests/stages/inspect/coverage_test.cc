#include "stages/inspect/coverage.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

Coverage with_lines(u64 hit, u64 found) { return {{{"a.c", {{Ratio{hit, found}}}}}}; }

TEST_CASE("a percentage is 0 or 100 only when that is exact") {
  CHECK(percentage({1, 3}) == "33.3");
  CHECK(percentage({0, 5}) == "0.0");
  CHECK(percentage({1, 100'000}) == "0.1");
  CHECK(percentage({99'999, 100'000}) == "99.9");
  CHECK(percentage({5, 5}) == "100.0");
}

TEST_CASE("a minimum is reached by exactly that share, and never by nothing") {
  for (u64 hit = 1; hit <= 1000; ++hit) {
    const MinimumCoverage minimum{{static_cast<double>(hit) / 10}};
    CHECK(find_shortfalls(with_lines(hit, 1000), minimum).empty());
    CHECK(find_shortfalls(with_lines(hit - 1, 1000), minimum).size() == 1);
  }
  CHECK(find_shortfalls(with_lines(0, 0), {}).empty());
  CHECK(find_shortfalls(with_lines(1, 1), {{0, 0, 5}}).at(0).text() == Has("there are no branches"));
}

TEST_CASE("the least covered source has the smallest share of its lines hit, and then the most missed") {
  const Coverage coverage{{{"all", {{Ratio{4, 4}}}},
                           {"branch", {{Ratio{4, 4}, {}, Ratio{0, 2}}}},
                           {"half", {{Ratio{1, 2}}}},
                           {"large half", {{Ratio{5, 10}}}},
                           {"none", {{Ratio{0, 1}}}}}};
  std::vector<std::string> paths;
  for (const SourceCoverage* source : least_covered(coverage)) paths.push_back(source->path);
  CHECK(paths == std::vector<std::string>{"none", "large half", "half", "branch"});
}

TEST_CASE("lines that only one profile hits are listed in ranges") {
  const Coverage before{{{"a.c", {}, {2, 7}}}};
  const Coverage after{{{"a.c", {}, {1, 2, 3, 4, 5, 9}}, {"b.c", {}, {1}}}};
  const std::vector<SourceLines> gained = hit_only_in(after, before);
  REQUIRE(gained.size() == 2);
  CHECK(spell_ranges(gained[0].lines) == "1, 3-5, 9");
  CHECK(gained[1].path == "b.c");
  CHECK(spell_ranges(hit_only_in(before, after).at(0).lines) == "7");
}

}  // namespace
}  // namespace profuse::testing
