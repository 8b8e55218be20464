#include "formats/elf/file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "formats/elf/compression.h"

namespace profuse::diag {
constexpr Diagnostic not_elf{"not-elf", "name the program that was profiled, or its debug file"};
constexpr Diagnostic no_debug_info{
    "no-debug-info", "build it with `-g`, or give its debug file, by name or through --debug-file-directory"};
}  // namespace profuse::diag

namespace profuse::elf {
namespace {

// The sections in which libdw finds functions, variables and lines.
constexpr std::array<std::string_view, 10> used_debug_sections = {
    ".debug_abbrev", ".debug_addr",     ".debug_info", ".debug_line",        ".debug_line_str",
    ".debug_ranges", ".debug_rnglists", ".debug_str",  ".debug_str_offsets", ".debug_types"};

struct NamedSection {
  // An old linker marks .debug_X as compressed by calling it .zdebug_X.
  [[nodiscard]] bool is(std::string_view wanted) const {
    return name.starts_with(".zdebug_") ? name.substr(2) == wanted.substr(1) : name == wanted;
  }

  Elf_Scn* handle = nullptr;
  GElf_Shdr header{};
  std::string_view name;
};

std::vector<NamedSection> sections_of(Elf* elf) {
  std::vector<NamedSection> sections;
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (NamedSection next; (next.handle = elf_nextscn(elf, next.handle)) != nullptr;) {
    if (gelf_getshdr(next.handle, &next.header) == nullptr) continue;
    const char* name = elf_strptr(elf, names, next.header.sh_name);
    next.name = name != nullptr ? name : "";
    sections.push_back(next);
  }
  return sections;
}

std::string_view bytes_of(const NamedSection& section) {
  const Elf_Data* data = elf_getdata(section.handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

}  // namespace

File::File(std::string path, u64 memory_limit)
    : File(std::move(path), std::make_shared<SectionExpander>(memory_limit)) {}

File::File(std::string path, std::shared_ptr<SectionExpander> expander)
    : path_(std::move(path)),
      expander_(std::move(expander)),
      descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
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
  for (Dwarf* handle : handles_) dwarf_end(handle);
  elf_end(elf_);
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::unique_ptr<File> File::open_companion(std::string path) const {
  auto file = std::make_unique<File>(std::move(path), expander_);
  if (elf_cntl(file->elf_, ELF_C_FDREAD) == 0) ::close(std::exchange(file->descriptor_, -1));
  return file;
}

bool File::is_64_bit() const { return gelf_getclass(elf_) == ELFCLASS64; }

std::endian File::byte_order() const {
  return elf_getident(elf_, nullptr)[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little;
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
  for (const NamedSection& found : sections_of(elf_)) {
    if (found.is(name)) return Section{found.header.sh_addr, found.header.sh_size, bytes_of(found)};
  }
  return std::nullopt;
}

bool File::has_debug_info() const { return section(".debug_info").has_value(); }

std::vector<std::string> File::needed_libraries() const {
  std::vector<std::string> names;
  for (const NamedSection& found : sections_of(elf_)) {
    if (found.header.sh_type != SHT_DYNAMIC) continue;
    Elf_Data* data = elf_getdata(found.handle, nullptr);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
      if (entry.d_tag != DT_NEEDED) continue;
      if (const char* name = elf_strptr(elf_, found.header.sh_link, entry.d_un.d_val))
        names.emplace_back(name);
    }
  }
  return names;
}

std::vector<Symbol> File::function_symbols() const {
  std::vector<Symbol> symbols;
  for (const NamedSection& found : sections_of(elf_)) {
    if (found.header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(found.handle, nullptr);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry) != nullptr; ++i) {
      if (GELF_ST_TYPE(entry.st_info) != STT_FUNC) continue;
      if (const char* name = elf_strptr(elf_, found.header.sh_link, entry.st_name))
        symbols.push_back({name, entry.st_value, entry.st_size});
    }
  }
  return symbols;
}

std::vector<std::string_view> File::contents(std::string_view name) {
  std::vector<std::string_view> all;
  for (const NamedSection& found : sections_of(elf_)) {
    if (!found.is(name)) continue;
    expander_->expand(elf_, found.handle, found.name, path_);
    all.push_back(bytes_of(found));
  }
  return all;
}

Dwarf* File::debug_info() {
  if (!handles_.empty()) return handles_.front();
  if (!has_debug_info()) {
    throw Error(diag::no_debug_info, "{} has no debug info", path_);
  }
  // Left to itself, libdw would expand every zlib section, whatever its size, and skip the zstd ones. So the
  // sections in use are expanded here, and the others are hidden from it.
  for (NamedSection& found : sections_of(elf_)) {
    if (std::ranges::any_of(used_debug_sections, [&](std::string_view name) { return found.is(name); })) {
      expander_->expand(elf_, found.handle, found.name, path_);
    } else if (found.name.starts_with(".debug_") || found.name.starts_with(".zdebug_")) {
      found.header.sh_type = SHT_NOBITS;
      gelf_update_shdr(found.handle, &found.header);
    }
  }
  return open_debug_info();
}

Dwarf* File::open_debug_info() {
  handles_.reserve(handles_.size() + 1);
  Dwarf* handle = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  if (handle == nullptr)
    throw Error(diag::unreadable_debug_info, "the debug info of {} cannot be read: {}", path_,
                dwarf_errmsg(-1));
  return handles_.emplace_back(handle);
}

}  // namespace profuse::elf
