#include "formats/elf/compression.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <zstd.h>

#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic section_too_large{"section-too-large", "if the binary is sound, raise --max-memory"};
constexpr Diagnostic damaged_section{"damaged-section", "copy or link the binary again"};
}  // namespace profuse::diag

namespace profuse::elf {
namespace {

constexpr u32 zstd_method = 2;  // ELFCOMPRESS_ZSTD, which libelf knows only from 0.189

Error cannot_expand(std::string_view what, std::string_view why) {
  return {diag::damaged_section, "{} cannot be decompressed: {}", what, why};
}

}  // namespace

void SectionExpander::expand(Elf* elf, Elf_Scn* section, std::string_view name, std::string_view path) {
  const auto what = [&] { return fmt::format("the section {} of {}", name, path); };
  if (GElf_Chdr header; gelf_getchdr(section, &header) != nullptr) {
    claim(header.ch_size, what());
    if (header.ch_type == zstd_method) {
      expand_zstd(elf, section, header.ch_size, what());
    } else if (elf_compress(section, 0, 0) < 0) {
      throw cannot_expand(what(), elf_errmsg(-1));
    }
  } else if (const ssize_t size = name.starts_with(".z") ? dwelf_scn_gnu_compressed_size(section) : -1;
             size >= 0) {
    claim(size, what());
    if (elf_compress_gnu(section, 0, 0) < 0) throw cannot_expand(what(), elf_errmsg(-1));
  }
}

// The buffer is not cleared, so a false size costs no memory beyond what the stream really holds.
void SectionExpander::expand_zstd(Elf* elf, Elf_Scn* section, u64 size, std::string_view what) {
  const Elf_Data* packed = elf_getdata(section, nullptr);
  const size_t header_size = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
  void* plain = buffers_.emplace_back(std::malloc(std::max<u64>(size, 1)), &std::free).get();
  if (plain == nullptr) throw std::bad_alloc();
  const size_t result = ZSTD_decompress(plain, size, static_cast<const char*>(packed->d_buf) + header_size,
                                        packed->d_size - header_size);
  if (ZSTD_isError(result) != 0) throw cannot_expand(what, ZSTD_getErrorName(result));
  if (result != size) throw cannot_expand(what, fmt::format("it claims {} bytes, but has {}", size, result));
  replace_contents(section, {static_cast<const char*>(plain), size});
}

void SectionExpander::claim(u64 size, std::string_view what) {
  if (size > limit_ - claimed_) {
    throw Error(diag::section_too_large, "{} would expand to {}, and only {} of the memory allowed is left",
                what, in_units(size), in_units(limit_ - claimed_));
  }
  claimed_ += size;
}

// Some releases of libdw read the converted data and others the raw data, so both are replaced.
void replace_contents(Elf_Scn* section, std::string_view bytes) {
  for (Elf_Data* data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
    if (data == nullptr) continue;
    data->d_buf = const_cast<char*>(bytes.data());
    data->d_size = bytes.size();
    data->d_type = ELF_T_BYTE;
  }
  GElf_Shdr header;
  if (gelf_getshdr(section, &header) == nullptr) return;
  header.sh_flags &= ~u64{SHF_COMPRESSED};
  header.sh_size = bytes.size();
  gelf_update_shdr(section, &header);
}

}  // namespace profuse::elf
