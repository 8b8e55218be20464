#include "tests/generate/large_programs.h"

#include <span>

#include <fmt/format.h>

#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

constexpr size_t names_in_an_object = 60;

// Appends functions with the numbers from `first` on. Most have a few counters, and some have many.
void add_functions(ImageSpec& program, const std::vector<std::string>& names, size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    FunctionSpec& function = program.functions.emplace_back();
    function.name = names.empty() ? fmt::format("function_{}", i)
                                  : fmt::format("{}.{}", names[i % names.size()], i / names.size());
    const u64 bits = md5_hash(function.name);
    function.hash = bits >> 4U;
    function.counts.assign(1 + bits % (bits % 16 == 0 ? 67 : 5), 0);
    function.address = 0x1000 + 64 * program.functions.size();
    if (bits % 10 == 3) function.calls.resize(1);
  }
}

// Most of the functions that run are the same ones every time.
ImageSpec run_of(ImageSpec program, Random& random, u64 rarity) {
  const u64 slide = random() % 4096 * 0x10000;
  program.base += slide;
  for (FunctionSpec& function : program.functions) function.address += slide;
  for (FunctionSpec& function : program.functions) {
    const u64 bits = function.hash >> 20U;
    if ((bits % 5 == 0 ? random() : bits / 5) % rarity != 0) continue;
    for (u64& count : function.counts) count = random() % 1000;
    for (Values& site : function.calls) {
      for (u64 target = 0; target <= bits % 3; ++target)
        site.emplace_back(program.functions[(bits + target) % program.functions.size()].address,
                          1 + random() % 1000);
    }
  }
  return program;
}

}  // namespace

Maker giant_runs(const std::vector<std::string>& names) {
  return [&names, program = ImageSpec{.names_in_a_chunk = names_in_an_object, .binary_ids = {"giant"}}](
             Random& random, size_t functions) mutable {
    if (program.functions.empty()) add_functions(program, names, 0, functions);
    return raw_image(run_of(program, random, 20));
  };
}

Maker suite_runs(const std::vector<std::string>& names) {
  return [&names, next = size_t{0}](Random& random, size_t functions) mutable {
    const size_t binary = next++ / 2;
    const size_t own = functions / 10;
    ImageSpec program{.names_in_a_chunk = names_in_an_object, .binary_ids = {fmt::format("test {}", binary)}};
    add_functions(program, names, 0, functions);
    add_functions(program, names, functions + binary * own, own);
    ImageSpec run = run_of(std::move(program), random, 3);
    Values& tests = (run.functions.front().calls = Sites(1)).front();
    for (const FunctionSpec& test :
         std::span(run.functions).last(own).first(std::min(own, instr::max_values_at_a_site)))
      tests.emplace_back(test.address, 1 + random() % 1000);
    return raw_image(run);
  };
}

}  // namespace profuse::testing
