// Writes seeded synthetic profiles: profuse_generate KIND DIRECTORY FILES FUNCTIONS [names=FILE] [binaries=N]
//
// The names, one on each line, are for sample profiles, raw-distinct, raw-giant, raw-suite and raw-binaries.
// The last makes runs of N programs.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>

#include "formats/instr/raw_image.h"
#include "stages/read/loader.h"
#include "tests/generate/large_programs.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/heap_builder.h"
#include "tests/support/raw_builder.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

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

// A run of the program in tests/support/heap_program.
std::string heap_dump(Random& /*random*/, size_t /*functions*/) {
  return raw_dump(4, {{address_of("allocate"), address_of("work")}, {address_of("work")}});
}

Maker sample_runs(sample::Encoding encoding, ProgramShape shape) {
  return [encoding, shape = std::move(shape), program = std::shared_ptr<SampledProgram>()](
             Random& random, size_t functions) mutable {
    shape.functions = functions;
    if (!program) program = std::make_shared<SampledProgram>(shape);
    return program->file(random, encoding);
  };
}

// Functions with only counters, as source coverage has.
ImageSpec coverage_program(const std::vector<std::string>& names) {
  ImageSpec program{.flags = 0};
  for (const std::string& name : names) {
    const u64 hash = md5_hash(name);
    program.functions.push_back({.name = name, .hash = ~hash, .counts = instr::Counters(1 + hash % 3)});
  }
  return program;
}

// Each file comes from another program, with its own choice of the names.
Maker distinct_runs(const std::vector<std::string>& names) {
  return [&names](Random& random, size_t functions) {
    std::vector<std::string> chosen;
    for (size_t i = 0; i < names.size(); ++i) {
      if (random() % (names.size() - i) < functions - chosen.size()) chosen.push_back(names[i]);
    }
    return raw_image(random_run(coverage_program(chosen), random, 20));
  };
}

// Cheaper than building the image again.
std::string with_random_counts(std::string image, Random& random) {
  Reader in(image);
  const std::string_view counters = instr::read_raw_image(in, image).counters;
  for (size_t i = random() % 20; i < counters.size() / 8; i += 1 + random() % 40) {
    store<u64>(&image[static_cast<size_t>(counters.data() - image.data()) + 8 * i], random() % 1000);
  }
  return image;
}

// The programs share no function, and their runs are interleaved.
Maker runs_of_programs(const std::vector<std::string>& names, u64 programs) {
  return [&names, images = std::vector<std::string>(programs), next = u64{0}](Random& random,
                                                                              size_t functions) mutable {
    const u64 program = next++ % images.size();
    std::string& image = images[program];
    if (image.empty()) {
      std::vector<std::string> own;
      own.reserve(functions);
      for (size_t i = 0; i < functions; ++i)
        own.push_back(
            fmt::format("{}.{}.{}", names.empty() ? "function" : names[i % names.size()], program, i));
      image = raw_image(coverage_program(own));
    }
    return with_random_counts(image, random);
  };
}

void generate(const std::vector<std::string>& arguments) {
  std::vector<std::string> names;
  u64 programs = 1;
  for (const std::string& option : std::span(arguments).subspan(std::min<size_t>(arguments.size(), 4))) {
    const std::string value = option.substr(option.find('=') + 1);
    if (option.starts_with("binaries=")) {
      programs = std::max<u64>(std::stoull(value), 1);
    } else if (option.starts_with("names=")) {
      for_each_listed(value, {}, [&](std::string_view name) { names.emplace_back(name); });
    } else {
      throw Error(diag::invalid_value, "unknown option '{}'", option);
    }
  }
  const std::map<std::string, Maker> makers = {
      {"raw7-32", raw_run<7, std::endian::little, 4>},
      {"raw10-big", raw_run<10, std::endian::big>},
      {"raw10", raw_run<10>},
      {"raw10-32-big", raw_run<10, std::endian::big, 4>},
      {"raw-two-images", raw_two_images},
      {"raw-distinct", distinct_runs(names)},
      {"raw-binaries", runs_of_programs(names, programs)},
      {"raw-giant", giant_runs(names)},
      {"raw-suite", suite_runs(names)},
      {"fdata", random_fdata},
      {"bolt-yaml", random_bolt_yaml},
      {"gcov1", sample_runs(sample::Encoding::gcov_1, {.names = names})},
      {"sample", sample_runs(sample::Encoding::text, {.names = names})},
      {"sample-extbinary", sample_runs(sample::Encoding::extbinary, {.names = names})},
      {"sample-vtables", sample_runs(sample::Encoding::text, {.has_vtables = true})},
      {"sample-copies", sample_runs(sample::Encoding::text, {.has_copies = true})},
      {"sample-probes", sample_runs(sample::Encoding::text, {.traits = sample::trait::probes})},
      {"sample-contexts", sample_runs(sample::Encoding::text, {.traits = sample::trait::contexts})},
      {"sample-probe-contexts",
       sample_runs(sample::Encoding::text, {.traits = sample::trait::probes | sample::trait::contexts})},
      {"heap-yaml", random_heap_yaml},
      {"heap-dump", heap_dump},
      {"gcov3",
       sample_runs(sample::Encoding::gcov_3, {.names = names, .has_files = true, .has_copies = true})},
  };
  if (arguments.size() < 4 || !makers.contains(arguments[0])) {
    throw Error(diag::invalid_value,
                "usage: profuse_generate KIND DIRECTORY FILES FUNCTIONS [names=FILE] [binaries=N]");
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
