// Writes seeded synthetic profiles: profuse_generate KIND DIRECTORY FILES FUNCTIONS [NAMES]
//
// NAMES is a file with a function name on each line, for sample profiles.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>

#include "formats/common/error.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/raw_builder.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using Maker = std::function<std::string(Random& random, size_t functions)>;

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

Maker sample_runs(sample::Encoding encoding, ProgramShape shape) {
  return [encoding, shape = std::move(shape), program = std::shared_ptr<SampledProgram>()](Random& random, size_t functions) mutable {
    shape.functions = functions;
    if (!program) program = std::make_shared<SampledProgram>(shape);
    return program->file(random, encoding);
  };
}

void generate(const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  std::ifstream list(arguments.size() == 5 ? arguments[4] : "/dev/null");
  if (!list) throw Error("the list of names cannot be read");
  for (std::string name; std::getline(list, name);) names.push_back(name);
  const std::map<std::string, Maker> makers = {
      {"raw7-32", raw_run<7, std::endian::little, 4>},
      {"raw10-big", raw_run<10, std::endian::big>},
      {"raw10", raw_run<10>},
      {"raw10-32-big", raw_run<10, std::endian::big, 4>},
      {"raw-two-images", raw_two_images},
      {"fdata", random_fdata},
      {"bolt-yaml", random_bolt_yaml},
      {"gcov1", sample_runs(sample::Encoding::gcov_1, {.names = names})},
      {"gcov3", sample_runs(sample::Encoding::gcov_3, {.names = names, .has_files = true, .has_copies = true})},
  };
  if (arguments.size() < 4 || arguments.size() > 5 || !makers.contains(arguments[0])) {
    throw Error("usage: profuse_generate KIND DIRECTORY FILES FUNCTIONS [NAMES]");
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
