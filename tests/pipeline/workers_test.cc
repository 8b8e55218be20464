#include "pipeline/workers.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

size_t allowed_by_onetbb() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

TEST_CASE("threads beyond the processors start for pipes, and while most reads wait") {
  Workers workers(20, 2);
  for (int file = 0; file < 100; ++file) workers.note_read(file % 3 == 0);
  CHECK(allowed_by_onetbb() == 2);
  workers.add_for_pipes(1);
  CHECK(allowed_by_onetbb() == 3);
  for (int file = 0; file < 8; ++file) workers.note_read(true);
  CHECK(allowed_by_onetbb() == 6);
  for (int file = 0; file < 100; ++file) workers.note_read(true);
  CHECK(allowed_by_onetbb() == 20);
}

}  // namespace
}  // namespace profuse::testing
