// Maps an address to its source positions, using only DWARF.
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

// clang writes no address table, so the constructor indexes the units by address, and a unit's functions are
// indexed when the unit is first needed.
//
// Safe to use from any thread, if nothing else uses the File meanwhile. A handle of libdw serves one thread
// at a time, so the units are dealt out among `readers` handles, each with a lock.
class Symboliser {
 public:
  explicit Symboliser(File& file, size_t readers = 1);
  Symboliser(const Symboliser&) = delete;
  Symboliser& operator=(const Symboliser&) = delete;
  Symboliser(Symboliser&&) = delete;
  Symboliser& operator=(Symboliser&&) = delete;
  ~Symboliser();

  // Returns the innermost function at `address`, then each function that it was inlined into, or nothing if
  // no function covers the address. Throws an Error if the address lies in a split unit whose other half is
  // not found.
  std::vector<SourceFrame> frames_at(u64 address);
  // Addresses of different readers are symbolised side by side.
  [[nodiscard]] size_t reader_of(u64 address) const;

  [[nodiscard]] std::vector<Symbol> function_symbols();

 private:
  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace profuse::elf
