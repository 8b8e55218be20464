#include "formats/elf/package.h"

#include "formats/common/reader.h"

namespace profuse::elf {

PackageIndex::PackageIndex(std::string_view bytes, std::endian order) : order_(order) {
  Reader in = Reader(bytes, order).within(bytes, "the unit index");
  const std::string_view version = in.bytes(4, "its header");
  if (load<u32>(version.data(), order) != 2 && load<u16>(version.data(), order) != 5)
    throw Error(diag::unknown_version, "the unit index has a version other than 2 and 5");
  const u64 columns = in.read<u32>("its header");
  const u64 units = in.read<u32>("its header");
  const u64 slots = in.read<u32>("its header");
  const std::string_view ids = in.array(slots, sizeof(u64), "the units' ids");
  for (size_t slot = 0; slot < slots; ++slot) {
    const u32 row = in.read<u32>("the units' rows");
    if (row > units) throw damaged({}, "the unit index names row {} of {}", row, units);
    if (row != 0) rows_.emplace(load<u64>(&ids[slot * sizeof(u64)], order), row - 1);
  }
  kinds_ = in.array(columns, sizeof(u32), "the columns");
  offsets_ = in.array(units, kinds_.size(), "the offsets");
  sizes_ = in.array(units, kinds_.size(), "the sizes");
}

std::string_view PackageIndex::part_of(std::string_view section, Column column, u64 unit_id) const {
  for (size_t i = 0; i < kinds_.size(); i += sizeof(u32)) {
    if (load<u32>(&kinds_[i], order_) != static_cast<u32>(column)) continue;
    const size_t cell = rows_.at(unit_id) * kinds_.size() + i;
    const size_t offset = load<u32>(&offsets_[cell], order_);
    return section.substr(std::min(offset, section.size()), load<u32>(&sizes_[cell], order_));
  }
  return {};
}

}  // namespace profuse::elf
