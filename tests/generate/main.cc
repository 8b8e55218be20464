// Writes seeded synthetic profiles: profuse_generate KIND DIRECTORY FILES FUNCTIONS
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "formats/common/error.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

using Maker = std::string (*)(Random& random, size_t functions);

template <u32 version, std::endian order = std::endian::little, u32 pointer_size = 8>
std::string raw_run(Random& random, size_t functions) {
  ImageSpec run = random_run(random_program("function", functions, version), random);
  run.order = order;
  run.pointer_size = pointer_size;
  return raw_image(run);
}

// An executable whose one call and one vtable pointer lead into a library.
std::string raw_two_images(Random& /*random*/, size_t /*functions*/) {
  return raw_image({.functions = {{.name = "foo", .calls = {{{0x2000, 7}}}, .vtables = {{{0x3008, 9}}}}}}) +
         raw_image(
             {.functions = {{.name = "bar", .address = 0x2000}}, .vtables = {{"_ZTV1A", 0x3000, 0x10}}});
}

void generate(const std::vector<std::string>& arguments) {
  const std::map<std::string, Maker> makers = {
      {"raw7-32", raw_run<7, std::endian::little, 4>},
      {"raw10-big", raw_run<10, std::endian::big>},
      {"raw10", raw_run<10>},
      {"raw10-32-big", raw_run<10, std::endian::big, 4>},
      {"raw-two-images", raw_two_images},
      {"fdata", random_fdata},
      {"bolt-yaml", random_bolt_yaml},
  };
  if (arguments.size() != 4 || !makers.contains(arguments[0])) {
    throw Error("usage: profuse_generate KIND DIRECTORY FILES FUNCTIONS");
  }
  const std::filesystem::path directory = arguments[1];
  std::filesystem::create_directories(directory);
  for (u64 i = 0; i < std::stoull(arguments[2]); ++i) {
    Random random(i);
    std::ofstream file(directory / fmt::format("{:04}", i), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file << makers.at(arguments[0])(random, std::stoull(arguments[3])) << std::flush;
  }
}

}  // namespace
}  // namespace profuse::testing

int main(int argc, char** argv) {
  try {
    profuse::testing::generate({argv + 1, argv + argc});
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return EXIT_FAILURE;
  }
}
