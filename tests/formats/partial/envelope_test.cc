#include "formats/partial/envelope.h"

#include <fmt/ranges.h>

#include "formats/instr/profile.h"
#include "formats/sample/encoding.h"
#include "formats/sample/profile.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

const partial::Skipped cut_file{"b", "cut", 3, partial::SkipKind::bad, "truncated-file"};
const partial::Skipped empty_file{"a", "empty", 0, partial::SkipKind::empty, "empty-file"};

TEST_CASE("manifests add every field, and are written alike in any order") {
  const partial::Manifest first{1, 10, {{"text", 1}}, {cut_file}, 2};
  const partial::Manifest second{2, 20, {{"text", 2}}, {empty_file}, 5};
  partial::Manifest forwards = first;
  forwards.add(second);
  partial::Manifest backwards = second;
  backwards.add(first);
  const std::string bytes = write_manifest(forwards, 2);
  CHECK(write_manifest(backwards, 2) == bytes);

  std::string_view rest = bytes;
  const partial::Manifest read = partial::read_manifest(rest, 2);
  CHECK(rest.empty());
  CHECK(read.merged == 3);
  CHECK(read.merged_bytes == 30);
  CHECK(read.formats.at("text") == 3);
  CHECK(read.skipped == std::vector{empty_file, cut_file});
  CHECK(read.excluded == 7);
}

TEST_CASE("an index is read back, and no truncation of it or of its payloads is") {
  const partial::Index index{.manifest = {.skipped = {cut_file}},
                             .ledger = {{{"job 7", {1, 2}}}, {3}},
                             .sections = {{.day = first_day, .binary_ids = {"id"}, .payload_size = 2},
                                          {.denominator = 4, .files = {5}, .payload_size = 1}}};
  const std::string content = write_index(index) + "abc";
  const auto rewritten = [](std::string_view rest) {
    const partial::Index read = partial::read_index(rest);
    return fmt::format("{}{}", write_index(read), fmt::join(split_payloads(read, rest), "|"));
  };
  CHECK(rewritten(content) == write_index(index) + "ab|c");
  for (size_t size = 0; size < content.size(); ++size)
    CHECK(error_of([&] { rewritten(content.substr(0, size)); }) != "no error");
}

TEST_CASE("the enumerators that partial merges store keep their numbers") {
  const auto numbers = [](auto... values) { return Counts{static_cast<u64>(values)...}; };
  using enum partial::SkipKind;
  CHECK(numbers(bad, empty, vanished, special) == Counts{0, 1, 2, 3});
  CHECK(numbers(instr::indirect_call, instr::memory_size, instr::vtable) == Counts{0, 1, 2});
  CHECK(numbers(sample::Kind::position, sample::Kind::target, sample::Kind::vtable) == Counts{0, 1, 2});
  using enum sample::Encoding;
  CHECK(numbers(gcov_407, gcov_1, gcov_2, gcov_3, text, raw_binary, extbinary) ==
        Counts{0, 1, 2, 3, 4, 5, 6});
}

}  // namespace
}  // namespace profuse::testing
