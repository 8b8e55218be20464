// Shrinks the raw dumps that wait in a batch, by replacing each with its delta from another.
//
// A test suite can write dumps so fast that only a commit for every few dozen would keep its spool small, and
// a commit costs as much as reading two hundred. The bases of the deltas are copies in the batch's folder, as
// bases/NUMBER, so an interrupted batch can still be merged.
#pragma once

#include <map>

#include "formats/common/delta.h"
#include "pipeline/store/disk.h"

namespace profuse::collect {

class Shrinker {
 public:
  // Loads the bases that the folder already has.
  explicit Shrinker(Path folder);

  // Replaces the file in one step, or leaves it as it is.
  void shrink(const Path& file);
  // Puts the whole file back in the place of a delta.
  void restore(const Path& file) const;
  // Returns the file that `bytes` stand for, or `bytes` if they are no delta. Each thread needs its own
  // decoder.
  std::string_view expand(std::string_view bytes, delta::Decoder& decoder) const;

  // The room that the bases take.
  [[nodiscard]] u64 size() const;

 private:
  std::optional<std::string> encode(const Path& file, u64 size);
  bool add_base(const Path& file, u64 size);

  Path folder_;
  std::map<u64, std::string> bases_;
  std::string piece_ = std::string(size_t{128} << 10U, '\0');
};

}  // namespace profuse::collect
