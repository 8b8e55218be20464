// A binary's compilation units.
//
// Under -gsplit-dwarf the binary keeps only a skeleton of each unit, with its addresses and lines. The
// functions are in a .dwo file, in the object file (-gsplit-dwarf=single), or in a package of .dwo files.
// libdw 0.188 finds only .dwo files, and only those not compressed with zstd, so this code looks for all
// three and hands libdw one unit at a time.
#pragma once

#include <map>

#include <dwarf.h>

#include "formats/elf/dwarf_view.h"
#include "formats/elf/package.h"

namespace profuse::elf {

// The entries of one unit.
class UnitContents {
 public:
  explicit UnitContents(Dwarf_Die root, std::unique_ptr<DwarfView> view = nullptr, u64 base_address = 0)
      : root_(root), view_(std::move(view)), base_address_(base_address) {}

  [[nodiscard]] Dwarf_Die& root() { return root_; }

  // Calls visit(start, end) for each range of addresses that `entry` covers.
  template <class Visit>
  void for_each_range(Dwarf_Die& entry, const Visit& visit) const {
    // A range list counts from its unit's first address, unless it sets a base of its own. For a split unit
    // that address is in the skeleton, which libdw does not see.
    const u64 unit_base = dwarf_hasattr(&entry, DW_AT_low_pc) != 0 ? 0 : base_address_;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      const u64 shift = base == 0 ? unit_base : 0;
      visit(start + shift, end + shift);
    }
  }

 private:
  Dwarf_Die root_;
  std::unique_ptr<DwarfView> view_;
  u64 base_address_;
};

// Use it from one thread at a time, like its File.
class Units {
 public:
  explicit Units(File& file);

  [[nodiscard]] std::span<Dwarf_Die> roots() { return roots_; }

  // Throws an Error if the unit is split, and its other half is not found.
  UnitContents contents_of(Dwarf_Die& root);

 private:
  struct SplitFile {
    std::unique_ptr<File> file;
    std::optional<PackageIndex> index;
  };

  SplitFile* open(const std::string& path);
  std::optional<UnitContents> find_in(SplitFile& split, Dwarf_Die& skeleton);

  File* file_;
  std::vector<Dwarf_Die> roots_;
  std::map<std::string, SplitFile> split_files_;
};

}  // namespace profuse::elf
