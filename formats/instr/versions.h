// Which indexed version suits which compiler.
//
// Mostly the raw version tells. But LLVM 19 to 22 all write raw 10, and clang 22 changed how the front end
// hashes a function: it clears the top four bits, and does so only when the profile is version 13 or later.
// With the wrong version every larger function's profile is ignored as out of date, so the hashes have to
// tell.
#pragma once

#include <set>

#include "formats/instr/profile.h"

namespace profuse::instr {

inline constexpr u32 oldest_llvm_release = 12;

// The newest indexed version that a release reads.
u32 indexed_version_of_release(u32 release);

// The first release that understands all of `flags`.
u32 first_release_with(u64 flags);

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
  // Four digests of the wide scheme all look narrow once in 65,536 times.
  static constexpr size_t enough_digests = 4;

  bool any_wide_ = false;
  std::set<u64> narrow_digests_;  // the smallest, and no more than are enough
};

// The indexed version for the compiler that wrote a raw version, given its front-end hashes if it had any.
u32 indexed_version_for_raw(u32 raw_version, HashEvidence::Scheme scheme);

}  // namespace profuse::instr
