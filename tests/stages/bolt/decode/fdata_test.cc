#include "tests/support/check.h"

namespace profuse::testing {
namespace {

using namespace std::string_literals;

constexpr const char* branch = "1 main 5 1 main 10 0 1\n";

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
    const Outcome outcome = merge_files({std::string(saved), clean, std::string(saved)}, one_thread());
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
  for (const auto& fault : faults) {
    const Outcome outcome = merge_files({branch + std::string(branch), branch + fault.first}, one_thread());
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

}  // namespace
}  // namespace profuse::testing
