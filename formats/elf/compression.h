// Compressed sections. One with the flag SHF_COMPRESSED starts with a header that gives its method, zlib or
// zstd, and its size. Older linkers wrote zlib sections named .zdebug_*.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include <libelf.h>

#include "formats/common/integers.h"

namespace profuse::elf {

// Decompresses the sections of a binary and of its split debug info, within one shared memory limit. It owns
// the decompressed bytes, so it must outlive their use.
class SectionExpander {
 public:
  explicit SectionExpander(u64 limit) : limit_(limit) {}

  // Decompresses `section` if it is compressed, so that libelf then sees a plain section. Errors name `path`.
  void expand(Elf* elf, Elf_Scn* section, std::string_view name, std::string_view path);

 private:
  void expand_zstd(Elf* elf, Elf_Scn* section, u64 size, std::string_view what);
  void claim(u64 size, std::string_view what);

  u64 limit_;
  u64 claimed_ = 0;
  std::vector<std::unique_ptr<void, decltype(&std::free)>> buffers_;
};

// Makes libelf return `bytes` as the section's contents. The bytes are not copied.
void replace_contents(Elf_Scn* section, std::string_view bytes);

}  // namespace profuse::elf
