#include "tests/support/bolt_builder.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE("every spelling of a YAML profile gives the same bytes") {
  const std::string plain =
      bolt_yaml(function_with("        succ: [ { bid: 1, cnt: 5 }, { bid: 2, cnt: 6 } ]\n"));
  const std::string expected = merge_files({plain}).output;
  REQUIRE(expected == Has("cnt: 6"));
  for (const std::string& spelling :
       {replaced(plain, "{ bid: 2, cnt", "{ bid: 2, \n                  cnt"),
        replaced(plain, "}, {", "},\n          {"), replaced(plain, "\n", "\r\n"),
        replaced(plain, "\n", "  \n\n"), "\xef\xbb\xbf" + plain, replaced(plain, "0xA", "0x000000000000000a"),
        replaced(plain, "name: f", "name:      'f'"), replaced(plain, "functions:\n", "functions:\n# hot\n"),
        replaced(plain, "[ { bid: 1, cnt: 5 }, { bid: 2, cnt: 6 } ]",
                 "\n          - bid: 2\n            cnt: 6\n          - { cnt: 5, bid: 1 }")}) {
    const Outcome outcome = merge_files({spelling});
    CHECK(outcome.output == expected);
    CHECK(outcome.said.empty());
  }
}

TEST_CASE("a bad YAML file is an error with its line") {
  const std::string good = bolt_yaml(function_with(""));
  const std::vector<std::pair<std::string, const char*>> faults = {
      {replaced(good, "bid: 0", "bid: 3"), "line 13: f: bid 3 is not below nblocks"},
      {bolt_yaml(function_with("        succ: [ { bid: 3, cnt: 1 } ]\n")),
       "line 13: f: bid 3 is not below nblocks"},
      {bolt_yaml(function_with(""), "", "pseudo_probe_desc: { gs: [ 1 ], gh: [ 1 ], hs: [ 3 ] }\n"),
       "gh must have an index into hs"},
      {replaced(good, "exec: 2", "exec: -2"), "line 10: "},
      {replaced(good, "fid: 1", "fid: 4294967296"), "line 8: "},
      {replaced(good, "    exec: 2\n", ""), "'exec'"},
      {replaced(good, "profile-version: 1", "profile-version: 2"),
       "line 3: unknown BOLT YAML profile version 2"},
      {good + good, "line 17: "}};
  for (const auto& fault : faults) {
    const Outcome outcome = merge_files({good, fault.first});
    CHECK(outcome.output.empty());
    CHECK(outcome.said == Has(fault.second));
  }
}

TEST_CASE("no cut of a YAML file passes in silence") {
  const std::string whole = bolt_yaml(function_with("        succ: [ { bid: 1, cnt: 55 } ]\n"));
  for (size_t size = 1; size + 1 < whole.size(); ++size) {
    INFO(size);
    CHECK_FALSE(merge_files({whole.substr(0, size)}).said.empty());
  }
}

}  // namespace
}  // namespace profuse::testing
