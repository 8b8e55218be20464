// A program built with -profile-correlate dumps only its counters and bitmap. The rest stays in the binary:
//
//   binary       the sections __llvm_covdata and __llvm_covnames hold a raw image's records and names
//   debug-info   each function has a DWARF variable __profc_*, located at its counters and annotated with
//                its name, hash and number of counters; under MC/DC also a variable __profbm_*, located
//                at its bitmap
//
// Either way, pointers are link-time addresses in the sections __llvm_prf_cnts and __llvm_prf_bits.
#pragma once

#include <string>

#include "formats/elf/file.h"
#include "formats/instr/raw_image.h"

namespace profuse::diag {
inline constexpr Diagnostic wrong_binary{"wrong-binary", "give the binary that made the dump"};
}  // namespace profuse::diag

namespace profuse::instr {

enum class CorrelationKind : u8 { any, binary, debug_info };

// What the debug info says of one function's counters.
struct Probe {
  std::string function;
  std::string linkage_name;
  std::string file;  // relative to the compiler's directory, if it lies there
  u64 line = 0;
  u64 hash = 0;
  u64 counter_offset = 0;  // in bytes
  u64 counters = 0;
};

struct Probes {
  std::vector<Probe> probes;  // an inline function has one for each unit that defines it
  u64 counters_size = 0;
};

// Throws an Error if there are none.
Probes read_probes(elf::File& file);

// The records and names that the dumps of one binary lack, read from that binary.
class Correlation {
 public:
  // Whether `file` has data of this kind, for a dump with as many counters as `image`.
  static bool can_read(const elf::File& file, CorrelationKind kind, const RawImage& image);

  Correlation(elf::File& file, CorrelationKind kind, const RawImage& image);

  [[nodiscard]] const std::string& path() const { return path_; }
  // Fills in the image's records and names. The image then points into this object.
  void complete(RawImage& image) const;

 private:
  std::string path_;
  std::string records_;
  std::string names_;
  u64 counters_address_ = 0;
  u64 bitmap_address_ = 0;
};

}  // namespace profuse::instr
