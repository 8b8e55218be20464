// A DWARF package (.dwp) joins the sections of many .dwo files. Its section .debug_cu_index says which part
// of each belongs to which unit. Integers are u32 unless said otherwise:
//
//   header   version (2 with DWARF 4; a u16 5 and padding with DWARF 5), columns, units, slots
//   ids      a u64 unit id for each slot
//   rows     for each slot, its row from 1 in the two tables, or 0 if it is unused
//   kinds    the section that each column stands for
//   offsets  units x columns
//   sizes    units x columns
#pragma once

#include <bit>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "formats/common/integers.h"

namespace profuse::elf {

class PackageIndex {
 public:
  // Both versions number the columns like this, except that only version 5 has rnglists.
  enum class Column : u8 { info = 1, abbrev = 3, str_offsets = 6, rnglists = 8 };

  // Throws an Error if the index is damaged.
  PackageIndex(std::string_view bytes, std::endian order);

  [[nodiscard]] bool has(u64 unit_id) const { return rows_.contains(unit_id); }
  // Returns the unit's part of `section`, which is empty if it has none.
  [[nodiscard]] std::string_view part_of(std::string_view section, Column column, u64 unit_id) const;

 private:
  std::endian order_;
  absl::flat_hash_map<u64, u32> rows_;
  std::string_view kinds_;
  std::string_view offsets_;
  std::string_view sizes_;
};

}  // namespace profuse::elf
