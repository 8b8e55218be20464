// A libdw handle on a set of sections that the caller chooses, possibly from several files. Nothing is
// copied.
#pragma once

#include <span>
#include <string>

#include <elfutils/libdw.h>

#include "formats/elf/file.h"

namespace profuse::elf {

class DwarfView {
 public:
  struct Part {
    std::string_view name;
    std::string_view bytes;
  };

  // The sections have the byte order and address size of `model`, and must outlive the view.
  DwarfView(const File& model, std::span<const Part> sections);

  // Returns null if libdw cannot read the sections.
  [[nodiscard]] Dwarf* get() const { return dwarf_.get(); }

 private:
  std::vector<char> image_;
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, &elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_{nullptr, &dwarf_end};
};

}  // namespace profuse::elf
