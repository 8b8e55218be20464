#include "formats/elf/symboliser.h"

#include "tests/support/check.h"
#include "tests/support/heap_builder.h"

namespace profuse::testing {
namespace {

TEST_CASE("an address gives its function, and then the one that it was inlined into") {
  elf::File file(heap_program());
  CHECK(file.build_id() == "heap-app");
  const std::vector<elf::Symbol> functions = file.function_symbols();
  const auto allocate = std::ranges::find(functions, "allocate", &elf::Symbol::name);
  REQUIRE(allocate != functions.end());

  elf::Symboliser symboliser(file);
  std::set<Counts> lines;
  for (u64 offset = 0; offset < allocate->size; ++offset) {
    const std::vector<elf::SourceFrame> frames = symboliser.frames_at(allocate->address + offset);
    REQUIRE(!frames.empty());
    CHECK(frames.back().function == "allocate");
    Counts of_frames;
    for (const elf::SourceFrame& frame : frames) of_frames.push_back(frame.function_line);
    lines.insert(of_frames);
  }
  CHECK(lines == std::set{Counts{10}, Counts{5, 10}});
  CHECK(symboliser.frames_at(u64{1} << 40U).empty());
}

TEST_CASE("a file that is not ELF is refused by name") {
  const Scratch scratch;
  const std::string path = scratch.write("notes", "plain text");
  CHECK(error_of([&] { elf::File{path}; }) == Has(path));
}

}  // namespace
}  // namespace profuse::testing
