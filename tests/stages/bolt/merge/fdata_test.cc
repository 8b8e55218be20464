#include <map>
#include <sstream>

#include "formats/common/text.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/determinism.h"

namespace profuse::testing {
namespace {

using namespace std::string_literals;

// The merge by the plainest means, for lines in their usual spelling.
std::string plain_merge(const std::vector<Weighted>& files) {
  std::map<std::string, std::pair<u64, u64>> sums;
  for (const Weighted& file : files) {
    std::istringstream lines(file.bytes);
    for (std::string key; std::getline(lines, key);) {
      const auto take_last = [&] {
        const u64 number = std::stoull(key.substr(key.rfind(' ')));
        key.erase(key.rfind(' '));
        return number * file.weight;
      };
      const u64 count = take_last();
      const u64 mispredicted = key.front() < '3' ? take_last() : 0;
      sums[key + " "].first += mispredicted;
      sums[key + " "].second += count;
    }
  }
  std::string text;
  for (const auto& [key, sum] : sums) {
    text += key.front() < '3' ? fmt::format("{}{} {}\n", key, sum.first, sum.second)
                              : fmt::format("{}{}\n", key, sum.second);
  }
  return text;
}

TEST_CASE("fdata merges to sorted plain sums, whatever the order, threads and budgets") {
  Random random(1);
  std::vector<Weighted> files;
  files.reserve(20);
  for (u64 i = 0; i < 20; ++i) files.emplace_back(random_fdata(random, i % 5 == 0 ? 90 : 300), 1 + i % 3);
  const bool is_right = check_always_the_same(files) == plain_merge(files);
  CHECK(is_right);
}

TEST_CASE("a file that is split across threads gives the same sums and the true line number") {
  Random random(1);
  const std::string large = random_fdata(random, 8000);
  REQUIRE(large.size() > 3 << 20);
  MergeOptions options;
  options.threads = 4;
  const bool is_right = merge_files({{large, 3}}, options).output == plain_merge({{large, 3}});
  CHECK(is_right);
  CHECK(merge_files({large + "1 main 5\n"}, options).said ==
        Has(fmt::format("line {}: malformed", std::ranges::count(large, '\n') + 1)));
}

TEST_CASE("spellings of one key add up, but location types stay apart") {
  CHECK(merge_files({"1 f 2f 1 f 0 0 1\n1  f 002F 1 f 00 0 2\n2 f 2f 1 f 0 0 0\n"s}).output ==
        "1 f 2f 1 f 0 0 3\n2 f 2f 1 f 0 0 0\n");
}

TEST_CASE("names keep their escapes") {
  const std::string line = R"(1 a\ b\\ 0 1 c\ 1\ 2 0 0 )";
  CHECK(merge_files({line + "1\n", line + "2\n", line + "2\n"}).output == line + "5\n");
}

TEST_CASE("weights that add up past 64 bits saturate") {
  const Weighted heavy("1 f 0 1 g 0 0 1\n", u64{1} << 63U);
  CHECK(merge_files({heavy, heavy}, one_thread()).output == "1 f 0 1 g 0 0 9223372036854775807\n");
}

TEST_CASE("a line that was first met in a bad file counts with a good file's numbers") {
  MergeOptions options = one_thread();
  options.failure_policy.mode = FailureMode::all;
  CHECK(merge_files({"1 f 0 1 g 0 0 1\n1 h 0 1 g 0 0 1\n1 cut\n"s, "1 f 0 1 g 0 0 5\n"s}, options).output ==
        "1 f 0 1 g 0 0 5\n");
}

}  // namespace
}  // namespace profuse::testing
