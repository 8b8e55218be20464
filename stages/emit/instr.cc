#include "stages/emit/instr.h"

#include <algorithm>

#include "formats/common/grouping.h"
#include "formats/common/text.h"
#include "formats/instr/indexed.h"
#include "stages/common/parallel.h"
#include "stages/emit/instr_settle.h"

namespace profuse::instr {
namespace {

HashEvidence::Scheme pooled_scheme(const Provenance& inputs) {
  return inputs.has_wide_hashes ? HashEvidence::Scheme::wide : inputs.unsure_hashes.scheme();
}

// Whatever a raw version can hold, the indexed version that it asks for can hold too, binary ids aside.
u32 default_version(const Provenance& inputs, Findings& findings) {
  if (pooled_scheme(inputs) == HashEvidence::Scheme::narrow) {
    return std::max(inputs.indexed_version, since::narrow_hashes);
  }
  if (pooled_scheme(inputs) == HashEvidence::Scheme::unsure &&
      inputs.indexed_version < since::narrow_hashes) {
    findings.warn(
        Message(
            "the profiles do not show whether clang 22 or an earlier one made them; version {} is written, "
            "which suits 19 to 21",
            inputs.indexed_version)
            .with_cure("clang 22's -fprofile-instr-use needs --llvm-version=22; llvm-cov is not affected"));
  }
  return inputs.indexed_version;
}

void check_hashes_suit(u32 version, const Provenance& inputs, Findings& findings) {
  const bool wants_narrow = version >= since::narrow_hashes;
  if (wants_narrow ? !inputs.has_wide_hashes : !inputs.has_narrow_hashes) return;
  findings.warn(
      Message("some front-end profiles are from {}; in indexed version {}, -fprofile-instr-use will not "
              "find their larger functions",
              wants_narrow ? "before clang 22" : "clang 22 or later", version)
          .with_cure(fmt::format("llvm-cov is not affected; for those profiles pass --llvm-version={}",
                                 wants_narrow ? "21 or lower" : "22 or higher")));
}

u32 version_for_release(u32 release, u64 flags) {
  if (const u32 needed = first_release_with(flags); release < needed) {
    throw Error("LLVM {} does not know the kind of counters that these profiles have", release)
        .with_cure(fmt::format("pass --llvm-version={} or later", needed));
  }
  return indexed_version_of_release(release);
}

void drop_what_version_lacks(Record& record, u32 version, Findings& findings) {
  if (version < since::bitmaps && !record.bitmap.empty()) {
    findings.warn(
        Message("{}: the MC/DC bitmap is dropped: indexed version {} has none", record.name->text, version)
            .with_cure("to keep it, pass --llvm-version=18 or later"),
        record.origin);
    record.bitmap.clear();
  }
  if (version < since::vtables && record.sites[vtable] != 0) {
    findings.warn(
        Message("{}: the vtable sites are dropped: indexed version {} has none", record.name->text, version)
            .with_cure("to keep them, pass --llvm-version=19 or later"),
        record.origin);
    record.sites[vtable] = 0;
    std::erase_if(record.values, [](const SiteValue& value) { return value.site.kind == vtable; });
  }
}

bool never_ran(const Record& record) {
  const auto is_zero = [](auto number) { return number == 0; };
  return std::ranges::all_of(record.counts, is_zero) && std::ranges::all_of(record.bitmap, is_zero);
}

void settle_part(std::vector<Record>& records, u32 version, bool sparse, Findings& findings) {
  size_t kept = 0;
  const auto keep = [&](std::span<Record> shapes) {
    Record record = settle_shapes(shapes, findings);
    drop_what_version_lacks(record, version, findings);
    apply_limits(record, findings);
    records[kept++] = std::move(record);
  };
  for_each_run(
      std::span(records), [](const Record& a, const Record& b) { return a.name == b.name; },
      [&](std::span<Record> of_name) {
        const size_t first = kept;
        for_each_run(of_name, [](const Record& a, const Record& b) { return a.hash == b.hash; }, keep);
        // A name goes only with all its records: a compiler that finds the name but not its hash warns.
        if (sparse && std::ranges::all_of(std::span(records).subspan(first, kept - first), never_ran))
          kept = first;
      });
  records.resize(kept);
}

}  // namespace

Settled settle(Merged merged, const EmitOptions& options, Findings& findings) {
  Provenance& inputs = merged.provenance;
  Settled settled;
  settled.version = options.llvm_release ? version_for_release(*options.llvm_release, inputs.flags)
                                         : default_version(inputs, findings);
  check_hashes_suit(settled.version, inputs, findings);
  if (settled.version < since::binary_ids && !inputs.binary_ids.empty()) {
    findings.detail(Message("indexed version {} has no place for the inputs' {}", settled.version,
                          plural(inputs.binary_ids.size(), "binary id")));
  }

  Profile& profile = settled.profile;
  profile.flags = inputs.flags;
  profile.binary_ids = std::move(inputs.binary_ids);
  if (options.keep_vtable_names) profile.vtable_names = std::move(inputs.vtable_names);
  profile.parts = std::move(merged.parts);
  side_by_side(profile.parts.size(),
               [&](size_t i) { settle_part(profile.parts[i], settled.version, options.sparse, findings); });
  return settled;
}

}  // namespace profuse::instr
