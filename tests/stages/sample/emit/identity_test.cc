#include "tests/support/check.h"
#include "tests/support/sample_merge.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

TEST_CASE("hashed and named inputs unite, and a name that stays unknown stays a hash") {
  const std::string named = "main:9:1\n 1: 5 foo:5\n 2: foo:4\n  1: 4\n";
  const std::string hashed = as_extbinary(named, {.hashes_names = true});
  CHECK(as_text({hashed, named}) == "main:18:2\n 1: 10 foo:10\n 2: foo:8\n  1: 8\n");
  const std::string numbers = as_text({hashed});
  CHECK(numbers.starts_with(
      "15822663052811949562:9:1\n 1: 5 6699318081062747564:5\n 2: 6699318081062747564:4\n"));
  CHECK(merge_files({numbers}).output == merge_files({hashed}).output);
  CHECK(as_text({merge_files({hashed}).output, named}) == as_text({named, named}));
  CHECK(merge_files({hashed}, writing(Encoding::raw_binary)).said == Has("known only by the MD5"));
}

TEST_CASE("a checksum conflict is resolved by the larger total, at any depth") {
  const std::string small = "f:5:1\n 1: g:3\n  1: 3\n  !CFGChecksum: 8\n !CFGChecksum: 1\n";
  const std::string large = "f:9:1\n 1: g:7\n  1: 7\n  !CFGChecksum: 9\n !CFGChecksum: 2\n";
  CHECK(as_text({small, large}) == large);
  CHECK(as_text({large, small, small}) == "f:10:2\n 1: g:6\n  1: 6\n  !CFGChecksum: 8\n !CFGChecksum: 1\n");
  CHECK(merge_files({small, large}).said == Has("f: Function hash mismatch"));
  CHECK(as_text({small, std::string("f:2:0\n 1: g:2\n  2: 2\n  !CFGChecksum: 7\n !CFGChecksum: 1\n")}) ==
        "f:7:1\n 1: g:3\n  1: 3\n  !CFGChecksum: 8\n !CFGChecksum: 1\n");
}

}  // namespace
}  // namespace profuse::testing
