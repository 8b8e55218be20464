// From an address to the source positions that it stands for, by DWARF alone.
#pragma once

#include <memory>
#include <vector>

#include "formats/elf/file.h"

namespace profuse::elf {

struct SourceFrame {
  std::string_view function;  // the linkage name if there is one
  std::string_view file;      // of the innermost frame only
  u32 line = 0;
  u32 column = 0;
  u32 function_line = 0;  // 0 if the debug info does not say
};

// For one thread at a time, like its file. clang writes no table of addresses, so the units are indexed here,
// and each one's functions when it is first needed.
class Symboliser {
 public:
  explicit Symboliser(File& file);
  Symboliser(const Symboliser&) = delete;
  Symboliser& operator=(const Symboliser&) = delete;
  Symboliser(Symboliser&&) = delete;
  Symboliser& operator=(Symboliser&&) = delete;
  ~Symboliser();

  // The innermost function first, then each that it was inlined into. None if no function has the address.
  // Throws an Error if the address lies in a split unit whose other half is not found.
  std::vector<SourceFrame> frames_at(u64 address);

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace profuse::elf
