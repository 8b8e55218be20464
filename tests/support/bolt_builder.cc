#include "tests/support/bolt_builder.h"

#include <fmt/format.h>

namespace profuse::testing {
namespace {

std::string function_name(size_t number) {
  return fmt::format("_ZN7example6detail8FunctionILi{}EE3runEv{}", number, number % 5 == 0 ? "/1" : "");
}

u64 count_in(Random& random, size_t function) {
  return function % 8 == 0 ? random() % 5000 : 1 + function % 7;
}

bool is_absent(Random& random, size_t function) { return function % 16 == 3 && random() % 2 == 0; }

}  // namespace

std::string random_fdata(Random& random, size_t functions) {
  std::string branches;
  std::string accesses;
  for (size_t i = 0; i < functions; ++i) {
    if (is_absent(random, i)) continue;
    const std::string name = function_name(i);
    for (size_t offset = 0; offset <= i % 6; ++offset) {
      branches += fmt::format("1 {0} {1:x} 1 {0} {2:x} {3} {4}\n", name, 7 * offset, 7 * offset + 90,
                              count_in(random, i) / 4, count_in(random, i));
    }
    branches += fmt::format("1 {} 1f 1 {} 0 0 {}\n", name, function_name((i * 31 + 1) % functions),
                            count_in(random, i));
    if (i % 10 == 0) accesses += fmt::format("4 {} 8 4 table {:x} {}\n", name, 8 * i, count_in(random, i));
  }
  return branches + accesses;
}

std::string random_bolt_yaml(Random& random, size_t functions) {
  std::string items;
  for (size_t i = 0; i < functions; ++i) {
    if (is_absent(random, i)) continue;
    const size_t blocks = 1 + i % 6;
    items += fmt::format(
        "  - name: '{}'\n    fid: {}\n    hash: 0x{:X}\n    exec: {}\n    nblocks: {}\n    blocks:\n",
        function_name(i), i + 1, 0x9e37 * i, count_in(random, i), blocks);
    for (size_t block = 0; block < blocks; ++block) {
      if (is_absent(random, i)) continue;
      items += fmt::format("      - bid: {}\n        insns: {}\n        hash: 0x{:X}\n", block, 2 + block,
                           i + block);
      items += fmt::format("        calls: [ {{ off: 0x4, fid: {}, cnt: {} }} ]\n", count_in(random, i) % 3,
                           count_in(random, i));
      items += fmt::format("        succ: [ {{ bid: {}, cnt: {}, mis: 1 }} ]\n", (block + 1) % blocks,
                           count_in(random, i));
    }
  }
  return bolt_yaml(items);
}

std::string bolt_yaml(std::string_view functions, std::string_view header_lines, std::string_view tail) {
  return fmt::format(
      "---\nheader:\n  profile-version: 1\n  binary-name: app\n  profile-flags: [ lbr "
      "]\n{}functions:\n{}{}...\n",
      header_lines, functions, tail);
}

std::string function_with(std::string_view block_lines, std::string_view function_lines) {
  return fmt::format(
      "  - name: f\n    fid: 1\n    hash: 0xA\n    exec: 2\n    nblocks: 3\n    blocks:\n"
      "      - bid: 0\n        insns: 4\n        hash: 0xB\n{}{}",
      block_lines, function_lines);
}

}  // namespace profuse::testing
