#include "formats/instr/versions.h"

#include "formats/instr/indexed.h"

namespace profuse::instr {
namespace {

// Returns whether a hash could be a list of statement codes and not a digest. clang does not digest a
// function of up to ten statements: its hash is their 6-bit codes, each from 1 to 32.
bool is_row_of_codes(u64 hash) {
  constexpr u64 largest_code = 32;
  for (; hash != 0; hash >>= 6U) {
    const u64 code = hash & 63U;
    if (code == 0 || code > largest_code) return false;
  }
  return true;
}

}  // namespace

u32 indexed_version_of_release(u32 release) {
  if (release <= 5) return 4;
  if (release <= 10) return 5;
  if (release == 11) return 6;
  if (release <= 14) return 7;
  if (release <= 19) return release - 7;
  if (release <= 21) return 12;
  return release == 22 ? 13 : 14;
}

u32 first_release_with(u64 flags) {
  if ((flags & flag::loop_entries) != 0) return 20;
  if ((flags & (flag::byte_coverage | flag::function_entry_only)) != 0) return 14;
  if ((flags & flag::entry_first) != 0) return 12;
  if ((flags & flag::context_sensitive) != 0) return 9;
  return oldest_llvm_release;
}

VersionRange VersionRange::of_raw(u32 raw_version) {
  if (raw_version == 4) return {4, 5};
  return {raw_version == 5 ? 5 : since::branch_counters};
}

VersionRange VersionRange::of_indexed(u32 version) {
  if (version >= since::branch_counters) return {since::branch_counters};
  version = std::max(version, oldest_written_version);
  return {version, version};
}

bool HashEvidence::could_learn_from(u64 function_hash) const {
  if (function_hash >> 60U != 0) return !any_wide_;
  return (narrow_digests_.size() < enough_digests || function_hash < *narrow_digests_.rbegin()) &&
         !is_row_of_codes(function_hash);
}

void HashEvidence::add(u64 function_hash) {
  if (!could_learn_from(function_hash)) return;
  if (function_hash >> 60U != 0) {
    any_wide_ = true;
    return;
  }
  narrow_digests_.insert(function_hash);
  if (narrow_digests_.size() > enough_digests) narrow_digests_.erase(*narrow_digests_.rbegin());
}

void HashEvidence::add(const HashEvidence& other) {
  any_wide_ |= other.any_wide_;
  for (const u64 digest : other.narrow_digests_) add(digest);
}

HashEvidence::Scheme HashEvidence::scheme() const {
  if (any_wide_) return Scheme::wide;
  if (narrow_digests_.empty()) return Scheme::either;
  return narrow_digests_.size() < enough_digests ? Scheme::unsure : Scheme::narrow;
}

u32 indexed_version_for_raw(u32 raw_version, u64 flags, HashEvidence::Scheme scheme) {
  // Every release that writes raw 5 reads indexed 5, but no one version suits all their front ends.
  if (raw_version == 4 || (raw_version == 5 && (flags & flag::ir) != 0)) return 5;
  if (raw_version <= 8) return since::branch_counters;
  if (raw_version == 9) return since::bitmaps;
  if (raw_version == 10)
    return scheme == HashEvidence::Scheme::narrow ? since::narrow_hashes : since::vtables;
  return since::packed_bitmaps;
}

}  // namespace profuse::instr
