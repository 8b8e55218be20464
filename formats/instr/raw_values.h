// Finding the value blocks of a raw image.
#pragma once

#include <string>
#include <vector>

#include "formats/instr/raw_records.h"

namespace profuse::instr {

struct ValueBlock {
  u32 index = 0;  // in RawRecords::value_blocks
  std::string_view bytes;
};

// Finds the value blocks that hold values. In any one run most functions see no value, and the block of such
// a function is determined by its record. The scanner builds the value data of a run that saw no value at
// all, so that long stretches of empty blocks can be checked by comparing memory.
class ValueDataScanner {
 public:
  ValueDataScanner() = default;
  ValueDataScanner(const RawRecords& records, std::endian order);

  // Steps over an image's value data, copying nothing and checking each block's size. Appends the blocks that
  // may hold values. Returns false if there is no value data although the records call for some, which is
  // what a program writes in continuous mode, or to a buffer.
  bool scan(Reader& file, std::vector<ValueBlock>& found) const;

  [[nodiscard]] size_t memory() const { return empty_.size() + ends_.size() * sizeof(size_t); }

 private:
  size_t blocks_ = 0;
  std::string empty_;         // the leading blocks, as they are without values
  std::vector<size_t> ends_;  // the end offset of each block in empty_
};

}  // namespace profuse::instr
