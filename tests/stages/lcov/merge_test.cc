#include "stages/lcov/merge.h"

#include "tests/support/determinism.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

std::string sum_of(const std::string& first, const std::string& second, u64 weight = 1) {
  return data_of(check_always_the_same({section_with(first), {section_with(second), weight}}));
}

TEST_CASE("records with one key are added") {
  CHECK(sum_of("DA:1,2;DA:2,0,sum", "DA:2,3;DA:3,1", 10) == "SF:a.c;DA:1,2;DA:2,30,sum;DA:3,10");
  CHECK(sum_of("FN:3,5,f;FNDA:1,f;FNDA:1,g", "FN:2,f;FN:1,4,g;FNDA:2,f") ==
        "SF:a.c;FN:1,4,g;FN:2,5,f;FNDA:1,g;FNDA:3,f");
  CHECK(sum_of("BRDA:1,0,0,-;BRDA:1,0,1,-;BRDA:1,f0,2,1",
               "BRDA:1,0,0,-;BRDA:1,U0,1,0;BRDA:1,e0,2,1;BRDA:1,7,0,1",
               2) == "SF:a.c;BRDA:1,0,0,-;BRDA:1,U0,1,0;BRDA:1,e0,2,3;BRDA:1,7,0,2");
  CHECK(sum_of("MCDC:1,1,t,1,0,x;MCDC:1,2,t,1,0,y", "MCDC:1,U1,t,2,0,x") ==
        "SF:a.c;MCDC:1,U1,t,3,0,x;MCDC:1,2,t,1,0,y");
  CHECK(sum_of("DA:1,9223372036854775807", "DA:1,9223372036854775807", 5) ==
        "SF:a.c;DA:1,9223372036854775807");
}

TEST_CASE("tracefiles give the same bytes in any order, on any threads and with any budget") {
  Random random(1);
  std::vector<Weighted> files;
  files.reserve(30);
  for (u64 i = 0; i < 30; ++i)
    files.emplace_back(random_tracefile(random, 8, 20, i % 5 == 0 ? "slow" : ""), 1 + i % 3);
  const std::string merged = check_always_the_same(files);
  CHECK(merged == Has("TN:slow\nSF:src/7.c"));
  CHECK(merge_files({merged}).output == merged);
}

TEST_CASE("a sum takes sections whose keys are mostly new") {
  Random random(1);
  lcov::SectionSum sum;
  std::map<u32, u64> expected;
  for (int i = 0; i < 300; ++i) {
    lcov::Section section;
    for (u32 line = 0; (line += 1 + static_cast<u32>(random() % 400)) < 2000;) {
      section.lines.push_back({line, random() % 9});
      expected[line] += section.lines.back().count;
    }
    sum.add(std::move(section));
  }
  std::vector<std::pair<const u32, u64>> found;
  for (const auto [line, count] : sum.take().lines) found.emplace_back(line, count);
  CHECK(std::ranges::equal(found, expected));
}

}  // namespace
}  // namespace profuse::testing
