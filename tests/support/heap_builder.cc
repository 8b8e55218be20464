#include "tests/support/heap_builder.h"

#include <filesystem>

#include <fmt/format.h>

#include "formats/common/writer.h"
#include "formats/elf/file.h"

namespace profuse::testing {
namespace {

constexpr u64 load_bias = 0x400000;

void write_block(Writer& out, u64 version) {
  for (size_t i = 0; i < (version >= 4 ? 27 : 25); ++i) {
    const u32 value = i == memprof::field::histogram_size ? 2 : static_cast<u32>(i + 1);
    out.write<u32>(value);
    out.zeros(memprof::fields.at(i).width - 4U);
  }
  for (const u16 bucket : std::initializer_list<u16>{7, 0x1800}) {
    if (version == 4) out.write<u64>(bucket);
    if (version == 5) out.write<u16>(bucket);
  }
}

std::string frames_of(size_t function, size_t depth) {
  std::string frames;
  for (size_t i = 0; i < depth; ++i, function /= 3) {
    frames += fmt::format("          - {{ Function: f{}, LineOffset: {}, Column: 3, IsInlineFrame: {} }}\n",
                          function, depth - i, function % 2 == 1);
  }
  return frames;
}

}  // namespace

std::string raw_dump(u64 version, const std::vector<std::vector<u64>>& stacks, const std::string& build_id) {
  Writer out;
  out.bytes("\x81rforpm\xff");
  out.write<u64>(version);
  out.zeros(32);
  out.patch<u64>(24, out.size());
  for (const u64 field : std::initializer_list<u64>{1, 0x401000, 0x409000, load_bias, build_id.size()})
    out.write<u64>(field);
  out.bytes(build_id);
  out.zeros(32 - build_id.size());

  out.patch<u64>(32, out.size());
  out.write<u64>(stacks.size());
  for (u64 id = 0; id < stacks.size(); ++id) {
    out.write<u64>(id);
    write_block(out, version);
  }
  out.zeros(padding_to_8(out.size()));

  out.patch<u64>(40, out.size());
  out.write<u64>(stacks.size());
  for (u64 id = 0; id < stacks.size(); ++id) {
    out.write<u64>(id);
    out.write<u64>(stacks[id].size());
    for (const u64 address : stacks[id]) out.write<u64>(address);
  }
  out.patch<u64>(16, out.size());
  return out.take();
}

std::string heap_program() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libprofuse_heap_program.so";
}

u64 address_of(std::string_view function) {
  const elf::File file(heap_program());
  for (const elf::Symbol& symbol : file.function_symbols()) {
    if (symbol.name == function) return load_bias + symbol.address;
  }
  throw Error(diag::internal_error, "{} has no function {}", file.path(), function);
}

std::string random_heap_yaml(Random& random, size_t functions) {
  std::string text = "---\nHeapProfileRecords:\n";
  for (size_t i = 0; i < functions; ++i) {
    if (i > 0 && random() % 4 == 0) continue;
    text += fmt::format("  - GUID: f{}\n    AllocSites:\n      - Callstack:\n{}        MemInfoBlock:\n", i,
                        frames_of(i, 1 + random() % 4));
    for (const memprof::Field& field : memprof::fields)
      text += fmt::format("          {}: {}\n", field.name, 1 + random() % 1000);
    text += fmt::format("    CallSites:\n      - Frames:\n{}        CalleeGuids: [ f{} ]\n", frames_of(i, 1),
                        random() % 3);
  }
  text += fmt::format("DataAccessProfiles:\n  SampledRecords:\n    - Symbol: table\n      AccessCount: {}\n",
                      random() % 100);
  text +=
      fmt::format("      Locations: [ {{ FileName: a.c, Line: {} }} ]\n    - Hash: 7\n      AccessCount: 2\n",
                  random() % 3);
  return text +
         fmt::format("  KnownColdSymbols: [ cold{} ]\n  KnownColdStrHashes: [ 9 ]\n...\n", random() % 3);
}

}  // namespace profuse::testing
