#include "stages/read/zip_end.h"

#include "formats/common/writer.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

// A hundred bytes stand for the members and the directory.
std::string zip_with(u16 entries, std::string_view comment = "") {
  Writer out;
  out.bytes(std::string(100, 'x') + "PK\5\6");
  out.write<u32>(0);
  out.write<u16>(entries);
  out.write<u16>(entries);
  out.write<u32>(40);
  out.write<u32>(60);
  out.write<u16>(static_cast<u16>(comment.size()));
  out.bytes(comment);
  return out.take();
}

std::string fault_of(std::string_view zip, u64 entries) {
  try {
    check_zip_end(zip.substr(50), zip.size(), entries);
  } catch (const Error& error) {
    return std::string(error.message().diagnostic.id);
  }
  return "none";
}

TEST_CASE("a zip's end record is found behind a comment or padding") {
  CHECK(fault_of(zip_with(2), 2) == "none");
  CHECK(fault_of(zip_with(2, "PK\5\6" + std::string(60'000, 'c')), 2) == "none");
  CHECK(fault_of(zip_with(2) + std::string(9000, '\0'), 2) == "none");
}

TEST_CASE("a zip's end record shows what was lost") {
  CHECK(fault_of(zip_with(3), 2) == "damaged-file");
  CHECK(fault_of(zip_with(2) + zip_with(2), 2) == "joined-zip");
  CHECK(fault_of(zip_with(2) + "a profile", 2) == "truncated-file");
  CHECK(fault_of(zip_with(2).substr(0, 121), 2) == "truncated-file");
}

}  // namespace
}  // namespace profuse::testing
