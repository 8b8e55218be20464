// Which indexed version suits which compiler.
//
// A compiler reads no version above its own. For IR profiles that is the only rule. For front-end profiles
// the version also tells clang how to hash and number a function, and with the wrong one it ignores the
// function's profile as out of date:
//
//   version  clang     change
//   up to 4  up to 5
//   5        6 to 10   more kinds of statement are hashed
//   6        11        a digest's last word is hashed whole
//   7 to 12  12 to 21  && and || get a second counter
//   13       22        the top four bits of a hash are cleared
//
// The raw version usually tells which row applies. But raw 4 and raw 5 span several rows, and LLVM 19 to 22
// all write raw 10. Only the last change can be seen in the hashes themselves.
#pragma once

#include <limits>
#include <set>

#include "formats/instr/profile.h"

namespace profuse::instr {

inline constexpr u32 oldest_llvm_release = 4;
inline constexpr u32 newest_llvm_release = 23;  // that is known; later ones get what it reads

// The newest indexed version that a release reads.
u32 indexed_version_of_release(u32 release);

// The first release that understands all of `flags`.
u32 first_release_with(u64 flags);

// The indexed versions under which clang finds the functions of a front-end profile. HashEvidence, not this
// range, decides between 12 and 13.
struct VersionRange {
  static VersionRange of_raw(u32 raw_version);
  static VersionRange of_indexed(u32 version);

  // Keeps only the versions that are in both ranges, which may be none.
  void intersect(const VersionRange& other) {
    least = std::max(least, other.least);
    most = std::min(most, other.most);
  }
  [[nodiscard]] bool empty() const { return least > most; }
  friend bool operator==(const VersionRange&, const VersionRange&) = default;

  u32 least = 0;
  u32 most = std::numeric_limits<u32>::max();
};

// What front-end function hashes say about the clang that made them.
class HashEvidence {
 public:
  enum class Scheme : u8 {
    either,  // only small functions, which both schemes hash alike
    unsure,  // too few digests to tell
    wide,    // before clang 22
    narrow,
  };

  void add(u64 function_hash);
  // rustc has hashes of its own, which say nothing about clang.
  void add(std::string_view name, u64 function_hash) {
    if (!name.starts_with("_R")) add(function_hash);
  }
  void add(const HashEvidence& other);
  [[nodiscard]] bool could_learn_from(u64 function_hash) const;
  [[nodiscard]] Scheme scheme() const;
  [[nodiscard]] const std::set<u64>& digests() const { return narrow_digests_; }

 private:
  // With four digests, the chance that all of a wide scheme's look narrow is 1 in 65,536.
  static constexpr size_t enough_digests = 4;

  bool any_wide_ = false;
  std::set<u64> narrow_digests_;  // only the smallest, at most enough_digests of them
};

// Returns the indexed version that suits the compiler that wrote this raw version. `scheme` is what its
// front-end hashes showed, if it had any.
u32 indexed_version_for_raw(u32 raw_version, u64 flags, HashEvidence::Scheme scheme);

}  // namespace profuse::instr
