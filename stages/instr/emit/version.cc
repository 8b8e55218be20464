#include "stages/instr/emit/version.h"

#include <algorithm>

#include "formats/instr/indexed.h"

namespace profuse::diag {
constexpr Diagnostic unsure_hash_scheme{
    "unsure-hash-scheme",
    "clang 22's `-fprofile-instr-use` needs --llvm-version=22; llvm-cov is not affected"};
constexpr Diagnostic llvm_release_too_old{"llvm-release-too-old", "raise --llvm-version"};
constexpr Diagnostic hashes_too_old{
    "hashes-too-old", "llvm-cov is not affected; for those profiles pass --llvm-version=21 or lower"};
constexpr Diagnostic hashes_too_new{
    "hashes-too-new", "llvm-cov is not affected; for those profiles pass --llvm-version=22 or higher"};
constexpr Diagnostic front_end_version_mismatch{"front-end-version-mismatch",
                                                "llvm-cov is not affected; merge the profiles of each clang "
                                                "release apart, and give --llvm-version that release"};
constexpr Diagnostic ambiguous_raw_version{"ambiguous-raw-version",
                                           "for clang 10 or 11, pass --llvm-version=10 or --llvm-version=11"};
constexpr Diagnostic version_of_installed_llvm{"version-of-installed-llvm",
                                               "to choose another, pass --llvm-version"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

// Every LLVM release from 19 on reads this version.
constexpr u32 common_version = since::vtables;

HashEvidence::Scheme pooled_scheme(const Provenance& inputs) {
  return inputs.has_wide_hashes ? HashEvidence::Scheme::wide : inputs.unsure_hashes.scheme();
}

// Returns the version that the inputs call for. Raw 5 suits several, and an indexed input may narrow them
// down.
u32 version_asked_for(const Provenance& inputs) {
  const VersionRange& range = inputs.front_end_versions;
  return range.empty() ? inputs.indexed_version : std::min(inputs.indexed_version, range.most);
}

// Returns the range of possible versions if the inputs do not determine one.
std::optional<VersionRange> open_versions(const Provenance& inputs) {
  const u32 asked = version_asked_for(inputs);
  const bool is_ir = (inputs.flags & flag::ir) != 0;
  if (asked == 0) return VersionRange{oldest_written_version, is_ir ? common_version : since::narrow_hashes};
  if (pooled_scheme(inputs) == HashEvidence::Scheme::unsure && asked == common_version)
    return VersionRange{asked, since::narrow_hashes};
  const u32 least = inputs.front_end_versions.least;
  if (!is_ir && least < std::min(asked, since::branch_counters)) return VersionRange{least, asked};
  return std::nullopt;
}

std::optional<u32> version_for_installed(const Provenance& inputs, const InstalledRelease& installed,
                                         Diagnostics& diagnostics) {
  const std::optional<VersionRange> open = open_versions(inputs);
  const std::optional<u32> release = open && installed ? installed() : std::nullopt;
  if (!open || !release) return std::nullopt;
  diagnostics.detail(
      Message(diag::version_of_installed_llvm,
              "the output's version is chosen for LLVM {}, whose llvm-profdata is next on PATH", *release));
  return std::clamp(indexed_version_of_release(*release), open->least, open->most);
}

u32 version_for_compilers(const Merged& merged, const InstalledRelease& installed, Diagnostics& diagnostics) {
  const Provenance& inputs = merged.provenance;
  if (const std::optional<u32> version = version_for_installed(inputs, installed, diagnostics))
    return *version;
  // Text inputs imply no version. An empty profile gets an older version, which more releases read.
  if (inputs.indexed_version == 0) {
    return std::ranges::all_of(merged.parts, std::ranges::empty) ? since::branch_counters : common_version;
  }
  const u32 asked = version_asked_for(inputs);
  if (pooled_scheme(inputs) == HashEvidence::Scheme::narrow) return std::max(asked, since::narrow_hashes);
  if (pooled_scheme(inputs) == HashEvidence::Scheme::unsure && asked < since::narrow_hashes) {
    diagnostics.warn(Message(
        diag::unsure_hash_scheme,
        "the profiles do not show whether clang 22 or an earlier one made them; version {} is written, "
        "which suits 19 to 21",
        asked));
  }
  if (asked == since::branch_counters && inputs.front_end_versions == VersionRange::of_raw(5)) {
    diagnostics.detail(
        Message(diag::ambiguous_raw_version,
                "raw version 5 does not show whether clang 10, 11 or 12 made it; version {} is "
                "written, which suits 12",
                asked));
  }
  return asked;
}

void check_range_holds(u32 version, const VersionRange& range, Diagnostics& diagnostics) {
  if (version >= range.least && version <= range.most) return;
  const bool is_too_high = version > range.most;
  diagnostics.warn(
      Message(diag::front_end_version_mismatch,
              "some front-end profiles need indexed version {} or {}; in version {}, clang hashes or "
              "numbers functions another way, and -fprofile-instr-use will ignore some of them",
              is_too_high ? range.most : range.least, is_too_high ? "lower" : "higher", version));
}

void check_hashes_suit(u32 version, const Provenance& inputs, Diagnostics& diagnostics) {
  const bool wants_narrow = version >= since::narrow_hashes;
  if (wants_narrow ? !inputs.has_wide_hashes : !inputs.has_narrow_hashes) return;
  diagnostics.warn(
      Message(wants_narrow ? diag::hashes_too_old : diag::hashes_too_new,
              "some front-end profiles are from {}; in indexed version {}, -fprofile-instr-use will not "
              "find their larger functions",
              wants_narrow ? "before clang 22" : "clang 22 or later", version));
}

u32 version_for_release(u32 release, u64 flags) {
  if (const u32 needed = first_release_with(flags); release < needed) {
    throw Error(diag::llvm_release_too_old,
                "LLVM {} does not know the kind of counters that these profiles have, which need {} or later",
                release, needed);
  }
  return indexed_version_of_release(release);
}

// Returns the lowest version that holds the merge's content. Binary ids alone do not raise it.
u32 version_for_content(const Merged& merged) {
  const Provenance& inputs = merged.provenance;
  u32 version = indexed_version_of_release(first_release_with(inputs.flags));

  if ((inputs.flags & flag::temporal) != 0) version = std::max(version, since::traces);
  for (const std::vector<Record>& part : merged.parts) {
    for (const Record& record : part) {
      if (record.sites[vtable] != 0) return since::vtables;
      if (!record.bitmap.empty()) version = std::max(version, since::bitmaps);
    }
  }
  return version;
}

}  // namespace

u32 choose_version(const Merged& merged, bool has_heap, std::optional<u32> release,
                   const InstalledRelease& installed, Diagnostics& diagnostics) {
  const Provenance& inputs = merged.provenance;
  const u32 version = release ? version_for_release(*release, inputs.flags)
                              : std::max({version_for_compilers(merged, installed, diagnostics),
                                          version_for_content(merged), has_heap ? common_version : 0});
  check_range_holds(version, inputs.front_end_versions, diagnostics);
  check_hashes_suit(version, inputs, diagnostics);
  return version;
}

}  // namespace profuse::instr
