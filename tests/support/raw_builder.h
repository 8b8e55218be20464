// Writes raw profiles of every version, width and byte order, from a table of offsets of its own.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "formats/instr/profile.h"
#include "tests/support/random.h"

namespace profuse::testing {

using Values = std::vector<std::pair<u64, u64>>;  // value and count
using Sites = std::vector<Values>;

struct FunctionSpec {
  std::string name{};
  u64 hash = 1;
  instr::Counters counts = {1};
  u64 address = 0;
  Sites calls{};
  Sites sizes{};
  Sites vtables{};
  std::vector<u8> bitmap{};
  // Makes the record point here, and adds no counters for it.
  std::optional<i64> counter_offset{};
};

struct VtableSpec {
  std::string name;
  u64 address = 0;
  u32 size = 0;
};

struct ImageSpec {
  std::vector<FunctionSpec> functions{};
  std::vector<VtableSpec> vtables{};
  u32 version = 10;
  u64 flags = instr::flag::ir;
  std::endian order = std::endian::little;
  u32 pointer_size = 8;
  bool compress_names = true;
  size_t names_in_a_chunk = std::numeric_limits<size_t>::max();  // a linker makes a chunk of each object file
  std::vector<std::string> binary_ids{};
  u64 base = 0x400000;      // where the profile sections were loaded
  u32 counters_lead = 0;    // bytes before the first counter: 7 on Windows
  u32 section_padding = 0;  // before and after the counters
  bool has_value_data = true;
};

std::string raw_image(const ImageSpec& spec);

// A program with calls, sizes and, where `version` has them, bitmaps and vtables. Its functions' names start
// with `prefix`, and their shapes follow from their names.
ImageSpec random_program(const std::string& prefix, size_t functions, u32 version = 10);

// A run of `program` at a random address, in which one function in `rarity` ran.
ImageSpec random_run(ImageSpec program, Random& random, u64 rarity = 2);

}  // namespace profuse::testing
