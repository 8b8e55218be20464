#include "pipeline/store/writers.h"

#include <fstream>

#include "tests/support/check.h"
#include "tests/support/files.h"

namespace profuse::testing {
namespace {

TEST_CASE("a file that is gone has no writer to wait for") {
  using collect::Writers;
  const Scratch scratch;
  const std::ofstream open(scratch.path("dump"));
  CHECK(Writers().of(scratch.path("dump")) != Writers::State::none);
  std::filesystem::rename(scratch.path("dump"), scratch.path("claimed"));
  CHECK(Writers().of(scratch.path("dump")) == Writers::State::none);
}

}  // namespace
}  // namespace profuse::testing
