// An executable, shared library or debug file, read through elfutils.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/common/error.h"

struct Dwarf;
struct Elf;

namespace profuse::diag {
inline constexpr Diagnostic unreadable_debug_info{"unreadable-debug-info"};
}  // namespace profuse::diag

namespace profuse::elf {

struct Section {
  u64 address = 0;
  u64 size = 0;
  std::string_view bytes;  // none if the file does not hold them
};

// For one thread at a time: libdw's handles are not safe to share. Errors name the path.
class File {
 public:
  explicit File(std::string path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  File(File&&) = delete;
  File& operator=(File&&) = delete;
  ~File();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Empty if it has none.
  [[nodiscard]] std::string_view build_id() const;
  // The name of its separate debug file. Empty if it names none.
  [[nodiscard]] std::string_view debug_link() const;
  [[nodiscard]] std::optional<Section> section(std::string_view name) const;
  [[nodiscard]] bool has_debug_info() const;

  // Throws an Error that says why, if there is none that libdw can read.
  Dwarf* debug_info();

 private:
  void close();

  std::string path_;
  int descriptor_ = -1;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace profuse::elf
