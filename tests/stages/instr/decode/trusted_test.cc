#include "stages/instr/decode/trusted.h"

#include "tests/support/determinism.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

MergeOptions trusting() {
  MergeOptions options = one_thread();
  options.trusts_build_ids = true;
  return options;
}

ImageSpec with_build_id(ImageSpec image, const std::string& id) {
  image.binary_ids = {id};
  return image;
}

// Its records and its names each take several pages.
ImageSpec counting_program(u64 count) {
  ImageSpec program{.binary_ids = {"build"}};
  for (u64 i = 0; i < 1000; ++i)
    program.functions.push_back({.name = std::to_string(md5_hash(std::to_string(i))), .counts = {count + i}});
  return program;
}

std::string with_byte_changed(std::string bytes, std::string_view instr::RawImage::* section, size_t offset) {
  Reader in(bytes);
  const instr::RawImage image = instr::read_raw_image(in, bytes);
  char& byte = bytes.at(instr::range_of(image.*section, image).first + offset);
  byte = static_cast<char>(byte ^ 0x40);
  return bytes;
}

TEST_CASE("trusting build ids gives the same bytes, with call targets, libraries and any version") {
  Random random(1);
  for (const u32 version : {7, 8, 10}) {
    const ImageSpec app = with_build_id(random_program("app", 700, version), "app");
    const ImageSpec library = with_build_id(random_program("library", 300, version), "library");
    std::vector<Weighted> files;
    for (u64 i = 0; i < 12; ++i) {
      // Every third file has the same values, and so the same size, at other addresses.
      Random values(i % 3);
      ImageSpec run = random_run(app, values, 10);
      run.functions.front().counts.front() = random() % 1000;
      files.emplace_back(raw_image(run) + raw_image(random_run(library, values, 10)), 1 + i % 2);
    }
    const bool is_same = check_always_the_same(files, trusting()) == merge_files(files).output;
    CHECK(is_same);
  }
}

TEST_CASE("a trusted file's records and names are not read, but its header and counters are checked") {
  using instr::RawImage;
  const std::string first = raw_image(counting_program(1));
  const std::string later = raw_image(counting_program(5));
  const std::string expected = merge_files({first, later}).output;
  for (const std::string& damaged : {with_byte_changed(later, &RawImage::records, 64 * 500),
                                     with_byte_changed(later, &RawImage::names, 5000)}) {
    CHECK_FALSE(merge_files({first, damaged}, one_thread()).report.succeeded);
    CHECK_FALSE(merge_files({damaged, first}, trusting()).report.succeeded);
    const bool is_unseen = merge_files({first, damaged}, trusting()).output == expected;
    CHECK(is_unseen);
    CHECK_FALSE(merge_files({first, compress(Compression::zstd, damaged)}, trusting()).report.succeeded);
    CHECK_FALSE(merge_files({first, damaged + std::string(8, '\0')}, trusting()).report.succeeded);
  }
  CHECK(merge_files({first, with_byte_changed(later, &RawImage::counters, 4007)}, trusting()).said ==
        Has("above the 2^56"));
  CHECK(merge_files({first, later.substr(0, later.size() - 8)}, trusting()).said == Has("truncated"));
}

TEST_CASE("a file with no build id, or another, is checked in full") {
  ImageSpec program = counting_program(1);
  const std::string first = raw_image(program);
  const std::string other = raw_image(with_build_id(program, "other"));
  program.binary_ids.clear();
  const std::string plain = raw_image(program);
  for (const auto& [checked, later] : {std::pair(first, other), std::pair(plain, plain)})
    CHECK(merge_files({checked, with_byte_changed(later, &instr::RawImage::names, 5000)}, trusting()).said ==
          Has("offset 0x"));
}

}  // namespace
}  // namespace profuse::testing
