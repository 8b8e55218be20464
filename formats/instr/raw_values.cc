#include "formats/instr/raw_values.h"

#include "formats/common/compare.h"
#include "formats/instr/value_block.h"

namespace profuse::instr {
namespace {

bool is_end_of_image(Reader file) {
  file.skip_zeros();
  return file.empty() || (file.rest().size() >= sizeof(u64) && looks_like_raw(file.rest()));
}

// Throws an Error unless the next bytes look like a value block. A dump that was written to a buffer has no
// value data, and the unused rest of the buffer may follow the names instead.
void check_value_data_starts(Reader file) {
  if (file.rest().size() < 2 * sizeof(u32)) return;
  const Reader start = file;
  const u32 size = file.read<u32>("value profile data");
  const u32 kinds = file.read<u32>("value profile data");
  if (kinds <= value_kinds && (size != 0 || kinds != 0)) return;
  throw Error(diag::trailing_bytes, start.place(),
              "the {} bytes after the names are neither value profile data nor a raw profile",
              start.rest().size());
}

}  // namespace

ValueDataScanner::ValueDataScanner(const RawRecords& records, std::endian order)
    : blocks_(records.value_blocks.size()) {
  // A record can claim 200,000 sites in six bytes, so stop building empty blocks once they are larger than
  // any real program's.
  const size_t limit = 256 * blocks_;
  Writer out(order);
  for (const ValueBlockOwner& owner : records.value_blocks) {
    if (out.size() > limit) break;
    write_value_block(out, records.functions[owner.function].sites, {});
    ends_.push_back(out.size());
  }
  empty_ = out.take();
}

bool ValueDataScanner::scan(Reader& file, std::vector<ValueBlock>& found) const {
  if (blocks_ == 0) return true;
  if (is_end_of_image(file)) return false;
  check_value_data_starts(file);
  for (size_t block = 0; block < blocks_; ++block) {
    if (block < ends_.size()) {
      const size_t start = block == 0 ? 0 : ends_[block - 1];
      const size_t same_until = start + common_prefix(file.rest(), std::string_view(empty_).substr(start));
      size_t end = start;
      for (; block < ends_.size() && ends_[block] <= same_until; ++block) end = ends_[block];
      file.bytes(end - start, "value profile data");
      if (block == blocks_) break;
    }
    found.push_back({static_cast<u32>(block), take_value_block(file)});
  }
  return true;
}

}  // namespace profuse::instr
