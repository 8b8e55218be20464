#include <map>
#include <sstream>

#include "formats/common/text.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/determinism.h"

namespace profuse::testing {
namespace {

using namespace std::string_literals;

constexpr const char* branch = "1 main 5 1 main 10 0 1\n";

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

TEST_CASE("a memory line has one count in either mode, and comes last") {
  CHECK(merge_files({"4 a c 4 b 68 1\n1 z 5 1 z 10 2 3\n"s, "4 a c 4 b 68 2\n1 z 5 1 z 10 1 1\n"s}).output ==
        "1 z 5 1 z 10 3 4\n4 a c 4 b 68 3\n");
  CHECK(merge_files({{"no_lbr\n5 a c 3 [unknown] 0 4\n2 z 5 7\n", 2}}).output ==
        "no_lbr\n2 z 5 14\n5 a c 3 [unknown] 0 8\n");
}

TEST_CASE("spellings of one key add up, but location types stay apart") {
  CHECK(merge_files({"1 f 2f 1 f 0 0 1\n1  f 002F 1 f 00 0 2\n2 f 2f 1 f 0 0 0\n"s}).output ==
        "1 f 2f 1 f 0 0 3\n2 f 2f 1 f 0 0 0\n");
}

TEST_CASE("names keep their escapes") {
  const std::string line = R"(1 a\ b\\ 0 1 c\ 1\ 2 0 0 )";
  CHECK(merge_files({line + "1\n", line + "2\n", line + "2\n"}).output == line + "5\n");
}

TEST_CASE("event names are kept, and a difference is a warning") {
  CHECK(merge_files({"no_lbr cycles:u\n1 f 0 1\n"s}).output == "no_lbr cycles:u\n1 f 0 1\n");
  const Outcome outcome =
      merge_files({"no_lbr cycles:u\n1 f 0 1\n"s, "no_lbr cpu-clock\n1 f 0 1\n"s, "no_lbr\n1 f 0 1\n"s});
  CHECK(outcome.output == "no_lbr cpu-clock\n1 f 0 3\n");
  CHECK(outcome.said == Has("different sampled events"));
}

TEST_CASE("both headers are read in either order") {
  CHECK(
      merge_files({"no_lbr\nboltedcollection\n1 f 0 1\n"s, "boltedcollection\nno_lbr\n1 f 0 1\n"s}).output ==
      "no_lbr\nboltedcollection\n1 f 0 2\n");
}

TEST_CASE("a file with only a header has no kind") {
  CHECK(merge_files({"no_lbr\n"s, "\n\n"s, std::string(branch)}).output == branch);
}

TEST_CASE("the way an editor saves fdata changes nothing") {
  const std::string clean = "no_lbr cycles\nboltedcollection\n1 f 0 1\n4 f 0 4 g 8 2\n";
  for (const char* saved : {"no_lbr cycles\r\nboltedcollection\r\n1 f 0 1\r\n4 f 0 4 g 8 2\r\n",
                            "\xef\xbb\xbfno_lbr cycles\nboltedcollection\n1 f 0 1\n4 f 0 4 g 8 2\n",
                            "\nno_lbr cycles\n\nboltedcollection\n\n1 f 0 1\n  \n4 f 0 4 g 8 2\n\n",
                            "no_lbr cycles  \nboltedcollection \n1 f 0 1 \n4 f 0 4 g 8 2   \n"}) {
    MergeOptions one_thread;
    one_thread.threads = 1;
    const Outcome outcome = merge_files({std::string(saved), clean, std::string(saved)}, one_thread);
    CHECK(outcome.output == "no_lbr cycles\nboltedcollection\n1 f 0 3\n4 f 0 4 g 8 6\n");
    CHECK(outcome.said.empty());
  }
}

TEST_CASE("a last line with no newline is merged, with a warning") {
  const Outcome outcome = merge_files({branch + "1 main 5 1 main 10 0 2"s});
  CHECK(outcome.output == "1 main 5 1 main 10 0 3\n");
  CHECK(outcome.said == Has("line 2: the last line has no newline"));
}

TEST_CASE("a malformed line is an error with its number, also when its start is predicted") {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"1 main 5 1 main 10 0\n", "it has 7 fields, but needs 8"},
      {"1 main 5 1 ma", "it has 5 fields, but needs 8"},
      {"1 main 5 1 main 10 0 1 1 main 5 1 main 10 0 1\n", "it has 16 fields"},
      {"1 main 5 1 main 10 0 11 main 5 1 main 10 0 1\n", "it has 15 fields"},
      {"1 main 5 1 main 10 0 1\0\0\0\n"s, "NUL bytes"},
      {"\0\0\0\0"s, "NUL bytes"},
      {"1 main 5 1 main 10 0\t1\n", "control character 0x09"},
      {"1 main 5 1 main 10 0 -5\n", "'-5' is not a count"},
      {"1 main 5 1 main 10 0 18446744073709551616\n", "is not a count"},
      {"1 main 0x5 1 main 10 0 1\n", "'0x5' is not an offset"},
      {"6 main 5 6 main 10 1\n", "'6' is not a location type"},
      {"1 main 5 4 main 10 0 1\n", "do not go together"},
      {"4 main 5 4 main 10 0 1\n", "malformed memory line"},
      {"no_lbr\n", "stands among the records"}};
  MergeOptions one_thread;
  one_thread.threads = 1;
  for (const auto& fault : faults) {
    const Outcome outcome = merge_files({branch + std::string(branch), branch + fault.first}, one_thread);
    CHECK(outcome.output.empty());
    CHECK(outcome.said == Has("line 2: "));
    CHECK(outcome.said == Has(fault.second));
  }
}

TEST_CASE("samples with no offset are taken only from a file that has no others") {
  const Outcome outcome = merge_files({"no_lbr\n1 main 1\n1 f 2\n"s});
  CHECK(outcome.output == "no_lbr\n1 f 2\n1 main 1\n");
  CHECK(outcome.said == Has("have no offset"));
  CHECK(merge_files({"no_lbr\n1 f 0 2\n1 main 1\n"s}).said == Has("line 3: malformed sample line"));
  CHECK(merge_files({"no_lbr\n1 main 1"s}).said == Has("line 2: malformed sample line"));
  CHECK(merge_files({"no_lbr\n1 main 1\n"s, "no_lbr\n1 main 0 1\n"s}).said ==
        Has("with and without an offset"));
}

TEST_CASE("counts saturate at what llvm-bolt reads, with one warning") {
  const Outcome outcome =
      merge_files({{"1 f 0 1 f 1 3 4611686018427387904\n1 g 0 1 g 1 0 9223372036854775807\n", 4}});
  CHECK(outcome.output == "1 f 0 1 f 1 12 9223372036854775807\n1 g 0 1 g 1 0 9223372036854775807\n");
  REQUIRE(outcome.report.diagnostics.size() == 1);
  CHECK(outcome.report.diagnostics[0].examples.size() == 1);
  CHECK(outcome.said == Has("counter overflow"));
}

}  // namespace
}  // namespace profuse::testing
