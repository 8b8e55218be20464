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

// Use a File from one thread at a time, because libdw's handles are not safe to share. Errors name the path.
class File {
 public:
  // The compressed sections of the file and of its split debug info may expand to `memory_limit` bytes in
  // all.
  explicit File(std::string path, u64 memory_limit = saturated);
  File(std::string path, std::shared_ptr<SectionExpander> expander);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File(File&&) = delete;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Other paths at which this binary or its debug file may be. Split debug info is looked for beside them
  // too.
  [[nodiscard]] const std::vector<std::string>& aliases() const { return aliases_; }
  void set_aliases(std::vector<std::string> paths) { aliases_ = std::move(paths); }

  [[nodiscard]] bool is_64_bit() const;
  [[nodiscard]] std::endian byte_order() const;
  // Returns an empty string if the file has no build id.
  [[nodiscard]] std::string_view build_id() const;
  // Returns the name of the binary's separate debug file, or an empty string if it names none.
  [[nodiscard]] std::string_view debug_link() const;
  [[nodiscard]] std::optional<Section> section(std::string_view name) const;
  [[nodiscard]] bool has_debug_info() const;

  // Returns the shared libraries that the binary was linked with, in order. A debug file does not list them.
  [[nodiscard]] std::vector<std::string> needed_libraries() const;
  // Returns the functions in the full symbol table, which a debug file keeps too.
  [[nodiscard]] std::vector<Symbol> function_symbols() const;

  // The decompressed bytes of each section of this name.
  std::vector<std::string_view> contents(std::string_view name);

  // Returns libdw's handle. Throws an Error that says why, if there is no debug info that libdw can read.
  Dwarf* debug_info();
  // After debug_info(), returns a further handle on the same bytes. It may be used on another thread,
  // whatever this file is doing.
  Dwarf* open_debug_info();

  // Opens a file of split debug info, which shares this file's memory limit. The result keeps no descriptor
  // open, because a program may have thousands of such files.
  [[nodiscard]] std::unique_ptr<File> open_companion(std::string path) const;

 private:
  void close();

  std::string path_;
  std::vector<std::string> aliases_;
  std::shared_ptr<SectionExpander> expander_;
  int descriptor_ = -1;
  Elf* elf_ = nullptr;
  std::vector<Dwarf*> handles_;
};

}  // namespace profuse::elf
