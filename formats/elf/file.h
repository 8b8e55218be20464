// An executable, shared library or debug file, read through elfutils.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/counts.h"
#include "formats/common/error.h"

struct Dwarf;
struct Elf;

namespace profuse::diag {
inline constexpr Diagnostic unreadable_debug_info{"unreadable-debug-info"};
}  // namespace profuse::diag

namespace profuse::elf {

class SectionExpander;

struct Section {
  u64 address = 0;
  u64 size = 0;
  std::string_view bytes;  // none if the file does not hold them
};

struct Symbol {
  std::string_view name;
  u64 address = 0;
  u64 size = 0;
};

// For one thread at a time: libdw's handles are not safe to share. Errors name the path.
class File {
 public:
  // Its compressed sections, and those of its split debug info, may expand to `memory_limit` bytes in all.
  explicit File(std::string path, u64 memory_limit = saturated);
  File(std::string path, std::shared_ptr<SectionExpander> expander);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File(File&&) = delete;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Where the same binary, or its debug file, may also lie. Split debug info is looked for beside them.
  [[nodiscard]] const std::vector<std::string>& aliases() const { return aliases_; }
  void set_aliases(std::vector<std::string> paths) { aliases_ = std::move(paths); }

  [[nodiscard]] bool is_64_bit() const;
  [[nodiscard]] std::endian byte_order() const;
  // Empty if it has none.
  [[nodiscard]] std::string_view build_id() const;
  // The name of its separate debug file. Empty if it names none.
  [[nodiscard]] std::string_view debug_link() const;
  [[nodiscard]] std::optional<Section> section(std::string_view name) const;
  [[nodiscard]] bool has_debug_info() const;

  // The shared libraries that it was linked with, in order. A debug file does not say.
  [[nodiscard]] std::vector<std::string> needed_libraries() const;
  // From the full symbol table, which a debug file keeps too.
  [[nodiscard]] std::vector<Symbol> function_symbols() const;

  // The decompressed bytes of each section of this name.
  std::vector<std::string_view> contents(std::string_view name);

  // Throws an Error that says why, if there is none that libdw can read.
  Dwarf* debug_info();

  // Opens a file of split debug info. It shares this one's memory limit, and holds no descriptor, because a
  // program may have thousands.
  [[nodiscard]] std::unique_ptr<File> open_companion(std::string path) const;

 private:
  void close();

  std::string path_;
  std::vector<std::string> aliases_;
  std::shared_ptr<SectionExpander> expander_;
  int descriptor_ = -1;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace profuse::elf
