// Keeps every file that a command writes from destroying one that it reads, or another that it writes. Files
// are compared by device and inode, so no link or spelling gets past it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/common/writer.h"
#include "pipeline/options.h"

namespace profuse::diag {
inline constexpr Diagnostic output_is_input{"output-is-input", "give the output another name"};
}  // namespace profuse::diag

namespace profuse {

// What a regular file holds, as far as its start shows. `other` is text that is no profile, or nothing.
enum class Content : u8 { other, unknown_data, archive, binary, raw_dump, partial, yaml, profile };
Content content_of(const std::string& path);

class Guard {
 public:
  enum class Role : u8 {
    result,     // of a merge, which may be one of its inputs too: a rolling merge
    side_file,  // such as a report, which never takes the place of a profile
    listing,    // likewise, but `show` may have written YAML there before
  };

  // These note a clash, and go on: every output that must not be written has to be found.
  void add_output(const std::string& path, Role role);
  void add_inputs(std::span<const Input> inputs, const BinarySearch& binaries);
  void add_other_reads(std::span<const std::string> paths);

  [[nodiscard]] bool allows(const std::string& output) const;
  // Throws an Error for the first output that it does not allow.
  void check() const;

 private:
  struct Written {
    std::string path;
    Role role;
    std::optional<FileIdentity> identity{};  // of what is there now, or else of its directory
    std::string new_name{};                  // within that directory
    bool has_data = false;
    bool is_regular = false;
    Content content = Content::other;
    std::optional<Message> clash{};
  };

  void add_read(const std::string& path, bool is_profile);

  std::vector<Written> outputs_;
};

// For a result with no record. Whether to leave the old output as it is, in which case `diagnostics` says so.
bool spares_old_output(const MergeOptions& options, const Pieces& new_bytes, Diagnostics& diagnostics);

// Lists a merge's inputs, and throws an Error if its output would destroy one that a directory holds.
Listing list_guarded(const MergeOptions& options, Diagnostics& diagnostics);

}  // namespace profuse
