#include "formats/elf/file.h"

#include <cerrno>
#include <mutex>

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

namespace profuse::diag {
constexpr Diagnostic not_elf{"not-elf", "name the program that was profiled, or its debug file"};
constexpr Diagnostic no_debug_info{
    "no-debug-info", "build it with -g, or give its debug file, by name or through --debug-file-directory"};
}  // namespace profuse::diag

namespace profuse::elf {
namespace {

Elf_Scn* find_section(Elf* elf, std::string_view name, GElf_Shdr& header) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return nullptr;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* found = elf_strptr(elf, names, header.sh_name);
    if (found != nullptr && found == name) return section;
  }
  return nullptr;
}

bool has_zstd_debug_info(Elf* elf) {
  constexpr u32 zstd = 2;
  GElf_Shdr header;
  GElf_Chdr compression;
  Elf_Scn* section = find_section(elf, ".debug_info", header);
  return section != nullptr && gelf_getchdr(section, &compression) != nullptr && compression.ch_type == zstd;
}

}  // namespace

File::File(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw Error(diag::unreadable_file, "{}: {}", path_, describe_errno(errno));
  static std::once_flag started;
  std::call_once(started, [] { elf_version(EV_CURRENT); });
  elf_ = elf_begin(descriptor_, ELF_C_READ_MMAP, nullptr);
  if (elf_kind(elf_) != ELF_K_ELF) {
    close();
    throw Error(diag::not_elf, "{}: this is not an ELF file", path_);
  }
}

File::~File() { close(); }

void File::close() {
  dwarf_end(dwarf_);
  elf_end(elf_);
  ::close(descriptor_);
}

std::string_view File::build_id() const {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &bytes);
  return size > 0 ? std::string_view(static_cast<const char*>(bytes), size) : std::string_view();
}

std::string_view File::debug_link() const {
  GElf_Word checksum = 0;
  const char* name = dwelf_elf_gnu_debuglink(elf_, &checksum);
  return name != nullptr ? name : "";
}

std::optional<Section> File::section(std::string_view name) const {
  GElf_Shdr header;
  Elf_Scn* found = find_section(elf_, name, header);
  if (found == nullptr) return std::nullopt;
  const Elf_Data* data = elf_getdata(found, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return Section{header.sh_addr, header.sh_size, {}};
  return Section{header.sh_addr, header.sh_size, {static_cast<const char*>(data->d_buf), data->d_size}};
}

bool File::has_debug_info() const { return section(".debug_info") || section(".zdebug_info"); }

Dwarf* File::debug_info() {
  if (dwarf_ != nullptr) return dwarf_;
  if (!has_debug_info()) {
    throw Error(diag::no_debug_info, "{} has no debug info", path_);
  }
  dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  // libdw expands in place what it can, and takes the rest for missing.
  if (has_zstd_debug_info(elf_)) {
    throw Error(diag::unreadable_debug_info,
                "the debug info of {} is compressed with zstd, which this libdw cannot read", path_);
  }
  if (dwarf_ == nullptr)
    throw Error(diag::unreadable_debug_info, "the debug info of {} cannot be read: {}", path_,
                dwarf_errmsg(-1));
  return dwarf_;
}

}  // namespace profuse::elf
