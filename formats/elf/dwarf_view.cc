#include "formats/elf/dwarf_view.h"

#include <algorithm>
#include <cstring>

#include "formats/elf/compression.h"

namespace profuse::elf {
namespace {

// Builds an ELF file that has an empty section for each part, starting at index 2. It is needed because libdw
// reads only ELF files.
template <class Header, class SectionHeader>
std::vector<char> empty_image(std::span<const DwarfView::Part> parts, u8 elf_class, std::endian order) {
  const auto set = [&]<class Field>(Field& field, u64 value) {
    field = in_order(static_cast<Field>(value), order);
  };
  std::vector<SectionHeader> sections(2);
  std::string names(1, '\0');
  for (const DwarfView::Part& part : parts) {
    set(sections.emplace_back().sh_name, names.size());
    set(sections.back().sh_type, SHT_PROGBITS);
    names.append(part.name).push_back('\0');
  }
  const size_t names_offset = sizeof(Header) + sections.size() * sizeof(SectionHeader);
  set(sections[1].sh_type, SHT_STRTAB);
  set(sections[1].sh_offset, names_offset);
  set(sections[1].sh_size, names.size());

  Header header{};
  std::copy_n(ELFMAG, SELFMAG, header.e_ident);
  header.e_ident[EI_CLASS] = elf_class;
  header.e_ident[EI_DATA] = order == std::endian::big ? ELFDATA2MSB : ELFDATA2LSB;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  set(header.e_version, EV_CURRENT);
  set(header.e_shoff, sizeof(Header));
  set(header.e_shentsize, sizeof(SectionHeader));
  set(header.e_shnum, sections.size());
  set(header.e_shstrndx, 1);

  std::vector<char> image(names_offset + names.size());
  std::memcpy(image.data(), &header, sizeof(Header));
  std::memcpy(&image[sizeof(Header)], sections.data(), names_offset - sizeof(Header));
  std::ranges::copy(names, &image[names_offset]);
  return image;
}

}  // namespace

DwarfView::DwarfView(const File& model, std::span<const Part> sections)
    : image_(model.is_64_bit()
                 ? empty_image<Elf64_Ehdr, Elf64_Shdr>(sections, ELFCLASS64, model.byte_order())
                 : empty_image<Elf32_Ehdr, Elf32_Shdr>(sections, ELFCLASS32, model.byte_order())) {
  elf_.reset(elf_memory(image_.data(), image_.size()));
  if (!elf_) throw std::bad_alloc();
  for (size_t i = 0; i < sections.size(); ++i)
    replace_contents(elf_getscn(elf_.get(), 2 + i), sections[i].bytes);
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
}

}  // namespace profuse::elf
