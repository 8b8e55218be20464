// The read stage: a path in, the bytes of a profile out.
#pragma once

#include <functional>
#include <string>

#include "stages/read/decompress.h"

namespace profuse {

// Well above the largest profiles known, which are a few gigabytes of BOLT text.
inline constexpr u64 default_expansion_limit = u64{8} << 30U;

struct Loaded {
  std::string_view bytes;  // decompressed; valid until the loader's next load
  u64 stored_size = 0;
};

// Copies into buffers that it keeps. That measures faster than mapping each file, and a file that shrinks
// meanwhile cannot raise SIGBUS.
class Loader {
 public:
  // Reads a file, a pipe or standard input to its end. Errors do not name the path.
  Loaded load(const std::string& path, u64 expansion_limit = default_expansion_limit);

 private:
  Buffer stored_;
  Buffer expanded_;
  Decompressor decompressor_;
};

// The text of a list or response file, without a byte-order mark. Errors name the path.
std::string load_text(const std::string& path);

// Calls take(line) for each line of a list, trimmed, but for blank ones and those that start with #. Errors name the
// path and the line.
void for_each_listed(const std::string& path, const std::function<void(std::string_view)>& take);

}  // namespace profuse
