// Limits on the properties of a file that its size does not bound. Each is well above what real profiles
// need.
#pragma once

#include "formats/common/counts.h"
#include "formats/common/error.h"

namespace profuse::diag {
inline constexpr Diagnostic nesting_limit{"nesting-limit", "if the file is sound, raise --max-nesting"};
inline constexpr Diagnostic name_length_limit{"name-length-limit",
                                              "if the file is sound, raise --max-name-length"};
inline constexpr Diagnostic contents_too_large{"contents-too-large",
                                               "if the file is sound, raise --max-memory"};
}  // namespace profuse::diag

namespace profuse {

struct Limits {
  // Trees are walked by recursion, and this many levels fit the stack of a worker thread.
  static constexpr u64 max_nesting = 4000;

  void check_nesting(u64 depth, Place place) const {
    if (depth <= nesting) return;
    throw Error(diag::nesting_limit, place, "inlined calls are nested more than {} deep", nesting);
  }

  void check_name(std::string_view name, Place place = {}) const {
    if (name.size() <= name_length) return;
    throw Error(diag::name_length_limit, place, "a name has {} bytes, more than the {} allowed", name.size(),
                name_length);
  }

  u64 nesting = 1000;
  u64 name_length = u64{1} << 20U;
  u64 memory = saturated;  // for what one file's compressed and shared parts expand to
};

// The part of Limits::memory that one file has not used yet. A decoder calls take() before any allocation
// that the file's own size does not bound.
class MemoryBudget {
 public:
  explicit MemoryBudget(const Limits& limits = {}) : limit_(limits.memory), left_(limits.memory) {}

  void take(u64 bytes) {
    if (bytes > left_) fail();
    left_ -= bytes;
  }
  [[nodiscard]] u64 used() const { return limit_ - left_; }

 private:
  // The error names no offset or line. A cached part of a file is charged as a whole, and the message must be
  // the same with and without the cache.
  [[noreturn, gnu::noinline]] void fail() const {
    throw Error(diag::contents_too_large,
                "the file's contents expand to more than {} bytes, which is half of the memory allowed",
                limit_);
  }

  u64 limit_;
  u64 left_;
};

}  // namespace profuse
