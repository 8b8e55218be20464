// Stops a file that a command writes from destroying a file that it reads, or another that it writes. Files
// are compared by device and inode, so links and different spellings of a path are caught.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/common/writer.h"
#include "pipeline/options.h"
#include "pipeline/report.h"
#include "stages/read/listing.h"

namespace profuse::diag {
inline constexpr Diagnostic output_is_input{"output-is-input", "give the output another name"};
}  // namespace profuse::diag

namespace profuse {

// What a regular file holds, judged by its first bytes. `other` is an empty file, or text that is not a
// profile.
enum class Content : u8 { other, unknown_data, archive, binary, raw_dump, partial, yaml, profile };
Content content_of(const std::string& path);

class Guard {
 public:
  enum class Role : u8 {
    result,     // the output of a merge, which in a rolling merge is also an input
    side_file,  // such as a report, which must never replace a profile
    listing,    // like a side file, but it may replace YAML, which `show` may have written earlier
  };

  // These record a clash instead of throwing, because every output that must not be written has to be found.
  // A listing that is itself a text profile names its family, and may replace another that is not an input.
  void add_output(const std::string& path, Role role, std::string_view family = {});
  void add_inputs(std::span<const Input> inputs, const BinarySearch& binaries);
  void add_other_reads(std::span<const std::string> paths);

  [[nodiscard]] bool allows(const std::string& output) const;
  // Throws an Error for the first output that it does not allow.
  void check() const;

 private:
  struct Written {
    std::string path;
    Role role;
    std::optional<FileIdentity> identity{};  // of the existing file, or else of its directory
    std::string new_name{};                  // the name within that directory, if the file does not exist
    bool has_data = false;
    bool is_regular = false;
    Content content = Content::other;
    std::optional<Message> clash{};
  };

  void add_read(const std::string& path, bool is_profile);

  std::vector<Written> outputs_;
};

// Call this for a result with no records. Returns whether to keep the old output instead, and if so adds a
// diagnostic.
bool spares_old_output(const MergeOptions& options, const Pieces& new_bytes, Diagnostics& diagnostics);

// Lists a merge's inputs. Throws an Error if the output would destroy an input that was found in a directory.
Listing list_guarded(const MergeOptions& options, Diagnostics& diagnostics);

// A tree's files are known only after the merge. Throws an Error if one would replace a side file, an
// archive, or an input whose counts it does not hold.
void guard_tree(const MergeOptions& options, const Tree& tree, const Report& report);

}  // namespace profuse
