#include <zstd.h>

#include "formats/common/zlib.h"
#include "stages/read/codecs.h"
#include "stages/read/listing.h"
#include "stages/read/loader.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

namespace fs = std::filesystem;

std::string loaded(std::string_view stored, u64 limit = SizeLimit().expanded) {
  const Scratch scratch;
  Loader loader({limit});
  return std::string(loader.load(scratch.write("no-extension", stored)).bytes);
}

std::string sample_text(int lines) {
  std::string text;
  for (int i = 0; i < lines; ++i) text += fmt::format("line {}\n", i * i);
  return text;
}

// Unlike a stream's, this frame states its size.
std::string sized_zstd(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return frame;
}

std::vector<std::string> encodings(std::string_view bytes) {
  std::vector<std::string> all = {sized_zstd(bytes)};
  for (const Compression compression : compressions) all.push_back(compress(compression, bytes));
  return all;
}

TEST_CASE("compression is recognised by content, with any number of frames") {
  const std::string text = sample_text(30'000);
  for (const std::string& stored : encodings(text)) {
    CHECK(loaded(stored) == text);
    CHECK(loaded(stored + stored) == text + text);
  }
}

TEST_CASE("a zstd file may open with a skippable frame") {
  CHECK(loaded(std::string("\x50\x2a\x4d\x18\x02\0\0\0ab", 10) + sized_zstd("text")) == "text");
}

TEST_CASE("every cut of a compressed file is called truncation") {
  constexpr size_t longest_magic = 6;
  for (const std::string& stored : encodings(sample_text(40))) {
    for (size_t size = longest_magic; size < 2 * stored.size(); ++size) {
      if (size == stored.size()) continue;
      INFO(static_cast<int>(compression_of(stored)), " cut at ", size, " of twice ", stored.size());
      CHECK(error_of([&] { loaded((stored + stored).substr(0, size)); }) == Has("truncated"));
    }
  }
}

TEST_CASE("junk after compressed data is refused") {
  for (const std::string& stored : encodings("text")) {
    CHECK(error_of([&] { loaded(stored + std::string(100, 'j')); }) == Has("followed by something else"));
  }
}

TEST_CASE("zeros after compressed data are padding, but not in place of a frame") {
  for (const std::string& stored : encodings("text")) {
    INFO(static_cast<int>(compression_of(stored)));
    std::string padded = stored;
    padded.resize(size_t{512} * 400);
    CHECK(loaded(padded) == "text");
    CHECK(loaded(padded + padded + stored) == "texttexttext");
    CHECK(error_of([&] { loaded(stored + std::string(33, '\0') + stored); }) == Has("corrupt"));
  }
}

TEST_CASE("a gzip header may have empty fields") {
  std::string stored = compress(Compression::gzip, "text");
  stored[3] = 4 | 8 | 16;  // an extra field, a name and a comment
  CHECK(loaded(stored.insert(10, 4, '\0')) == "text");
}

TEST_CASE("a gzip stream may arrive a byte at a time, with every field in its headers") {
  class Trickle final : public Stream {
   public:
    explicit Trickle(std::string_view bytes) : all_(bytes) {}
    size_t read(char* out, size_t /*size*/) override { return all_.read(out, 1); }

   private:
    StoredStream all_;
  };
  const auto streamed = [](std::string_view bytes) {
    Trickle source(bytes);
    Buffer out;
    read_all(*expanding(Compression::gzip, source, saturated), {}, out);
    return std::string(out.view());
  };
  const std::string text = sample_text(300);
  const std::string plain = compress(Compression::gzip, text);
  std::string header = plain.substr(0, 10) + std::string("\3\0a\0cname\0comment\0", 18);
  header[3] = 2 | 4 | 8 | 16;
  const u32 checksum = crc32_of(header);
  std::string full =
      header + static_cast<char>(checksum) + static_cast<char>(checksum >> 8U) + plain.substr(10);
  CHECK(streamed(full + plain + full) == text + text + text);
  CHECK(loaded(full + plain) == text + text);
  full[full.find("name")] = 'N';
  CHECK(error_of([&] { streamed(full); }) == Has("corrupt"));
  CHECK(error_of([&] { loaded(full); }) == Has("corrupt"));
}

TEST_CASE("with any bit of a gzip file changed, it gives the same text or an error") {
  const std::string text = sample_text(40);
  const std::string stored = compress(Compression::gzip, text);
  Decompressor decompressor;
  Buffer out;
  size_t wrong = 0;
  for (size_t bit = 0; bit < 8 * stored.size(); ++bit) {
    std::string changed = stored;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    if (error_of([&] { decompressor.expand(Compression::gzip, changed, {}, out); }) == "no error")
      wrong += out.view() == text && bit < 8 * (stored.size() - 8) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a zstd dictionary or window is not called damage") {
  const auto frame = [](const std::string& header) {
    return "\x28\xb5\x2f\xfd" + header + std::string("\x21\0\0text", 7);
  };
  CHECK(loaded(frame({0, '\xa8'})) == "text");
  CHECK(error_of([&] { loaded(frame({0, '\xb0'})); }) == Has("needs a window of more than 2.0 GiB"));
  CHECK(error_of([&] { loaded(frame({1, 0x50, 7})); }) == Has("with a dictionary"));
}

TEST_CASE("expansion stops at the limit") {
  const std::string zeros(1'000'000, '0');
  for (const std::string& stored : encodings(zeros)) {
    CHECK(loaded(stored, zeros.size()).size() == zeros.size());
    CHECK(error_of([&] { loaded(stored, zeros.size() - 1); }) == Has("expands to more than 999999 bytes"));
  }
}

TEST_CASE("a list holds paths and weights, however it was saved") {
  const Scratch scratch;
  const std::string with_comma = scratch.write("a,b", "");
  const std::string list = "\xef\xbb\xbf# note\r\none two  \r\n\r\n  0.75,x,y\n" + with_comma;
  CHECK(read_input_list(scratch.write("list", list)) ==
        std::vector<Input>{{"one two"}, {"x,y", {3, 4}}, {with_comma}});
}

TEST_CASE("a bad weight is refused with its line") {
  const Scratch scratch;
  for (const std::string line : {"0,x", "-1,x", "1e5,x", "3,", "99999999999999999999,x"}) {
    CHECK(error_of([&] { read_input_list(scratch.write("list", "good\n" + line)); }) ==
          Has("list: line 2: '" + line + "' is not WEIGHT,FILE"));
  }
}

TEST_CASE("a directory gives every file below it, in name order, with its weight") {
  const Scratch scratch;
  const std::vector<Input> expected = {{scratch.write("d/.hidden", ""), {2}},
                                       {scratch.write("d/a/x", ""), {2}},
                                       {scratch.path("d/link/y"), {2}}};
  scratch.write("elsewhere/y", "");
  fs::create_directory_symlink("../elsewhere", scratch.path("d/link"));
  Diagnostics diagnostics;
  CHECK(list_files(std::vector<Input>{{scratch.path("d"), {2}}}, {}, {}, diagnostics).files == expected);
}

TEST_CASE("a loop of links is an error") {
  const Scratch scratch;
  scratch.write("d/a/x", "");
  fs::create_directory_symlink("..", scratch.path("d/a/up"));
  Diagnostics diagnostics;
  CHECK(error_of([&] { list_files(std::vector<Input>{{scratch.path("d")}}, {}, {}, diagnostics); }) ==
        Has("d/a/up: a symbolic link leads back"));
}

}  // namespace
}  // namespace profuse::testing
