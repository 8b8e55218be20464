#include "stages/memprof/normalise/lost_frames.h"

#include "tests/support/check.h"

namespace profuse::testing {
namespace {

TEST_CASE(
    "frames of a library that was not found are a warning, but those of the C library and the loader are "
    "not") {
  memprof::Dump dump;
  for (const auto& [start, id] : std::initializer_list<std::pair<u64, const char*>>{{0x1000, "app"},
                                                                                    {0x9000, "vdso"},
                                                                                    {0x6000, "\xab"},
                                                                                    {0x5000, ""},
                                                                                    {0x4000, "libc"},
                                                                                    {0x8000, "loader"}})
    dump.segments.push_back({start, start + 0x100, start, id});
  memprof::LostFrames lost(dump);
  for (const size_t segment : {2, 2, 3, 4, 5}) lost.add(segment, nullptr, true);
  lost.add(3, nullptr, false);
  lost.set_caller_of_main(4);

  std::vector<Message> warnings;
  lost.warn(nullptr, warnings);
  REQUIRE(warnings.size() == 2);
  CHECK(warnings[0].text() == "dropped 2 frames of the stacks: a library, with build id ab, was not found");
  CHECK(warnings[1].text() == "dropped 1 frame of the stacks: a library has no build id");
}

}  // namespace
}  // namespace profuse::testing
