#include "stages/instr/emit.h"

#include <algorithm>
#include <atomic>

#include "formats/common/grouping.h"
#include "formats/common/text.h"
#include "formats/instr/indexed.h"
#include "formats/instr/text.h"
#include "formats/memprof/section.h"
#include "stages/common/parallel.h"
#include "stages/instr/emit/conflicts.h"

namespace profuse::diag {
constexpr Diagnostic uniformity_dropped{"uniformity-dropped", "", Topic::loss};
constexpr Diagnostic unwritable_name{"unwritable-name"};
constexpr Diagnostic bitmap_dropped{"bitmap-dropped", "to keep it, pass --llvm-version=18 or later",
                                    Topic::loss};
constexpr Diagnostic vtable_sites_dropped{"vtable-sites-dropped",
                                          "to keep them, pass --llvm-version=19 or later", Topic::loss};
constexpr Diagnostic binary_ids_dropped{"binary-ids-dropped", "", Topic::loss};
constexpr Diagnostic heap_data_as_text{"heap-data-as-text", "`profuse show --memory` prints it as YAML"};
constexpr Diagnostic memprof_version_too_new{"memprof-version-too-new", "raise --llvm-version"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

constexpr u32 text_version = 0;

void drop_what_version_lacks(Record& record, u32 version, Diagnostics& diagnostics) {
  if (version < since::packed_bitmaps && !record.uniformity.empty()) {
    diagnostics.warn(
        Message(diag::uniformity_dropped,
                "{}: the uniformity bits are dropped: only indexed version 14 has them", record.name->text),
        record.origin);
  }
  if (version == text_version) {
    if (is_writable_as_text(record.name->text)) return;
    diagnostics.warn(
        Message(diag::unwritable_name, "'{}' will not be read back as a function's name from a text profile",
                record.name->text),
        record.origin);
    return;
  }
  if (version < since::bitmaps && !record.bitmap.empty()) {
    diagnostics.warn(
        Message(diag::bitmap_dropped, "{}: the MC/DC bitmap is dropped: indexed version {} has none",
                record.name->text, version),
        record.origin);
    record.bitmap.clear();
  }
  if (version < since::vtables && record.sites[vtable] != 0) {
    diagnostics.warn(
        Message(diag::vtable_sites_dropped, "{}: the vtable sites are dropped: indexed version {} has none",
                record.name->text, version),
        record.origin);
    record.sites[vtable] = 0;
    std::erase_if(record.values, [](const SiteValue& value) { return value.site.kind == vtable; });
  }
}

bool never_ran(const Record& record) {
  const auto is_zero = [](auto number) { return number == 0; };
  return std::ranges::all_of(record.counts, is_zero) && std::ranges::all_of(record.bitmap, is_zero);
}

// Returns how many functions the filter left out.
u64 finalise_part(std::vector<Record>& records, u32 version, const EmitOptions& options,
                  Diagnostics& diagnostics) {
  for (const Record& record : records) prefetch(record.counts.data());
  u64 filtered = 0;
  size_t kept = 0;
  const auto keep = [&](std::span<Record> shapes) {
    Record record = finalise_shapes(shapes, diagnostics);
    drop_what_version_lacks(record, version, diagnostics);
    apply_limits(record, diagnostics);
    records[kept++] = std::move(record);
  };
  for_each_run(
      std::span(records), [](const Record& a, const Record& b) { return a.name == b.name; },
      [&](std::span<Record> of_name) {
        if (options.filter.is_set() && !options.filter.keeps(of_name.front().name->text)) {
          ++filtered;
          return;
        }
        const size_t first = kept;
        for_each_run(of_name, [](const Record& a, const Record& b) { return a.hash == b.hash; }, keep);
        // --sparse drops a name only if none of its records ran: a compiler that finds the name but not its
        // hash warns.
        if (options.sparse && std::ranges::all_of(std::span(records).subspan(first, kept - first), never_ran))
          kept = first;
      });
  records.resize(kept);
  return filtered;
}

// The samples are compared with the counts that would be written, so conflicts are resolved first.
void apply_samples(Profile& profile, const Samples& samples, const EmitOptions& options,
                   Diagnostics& diagnostics) {
  parallel_for(profile.parts.size(), [&](size_t i) {
    std::vector<Record> shapes = std::exchange(profile.parts[i], {});
    for_each_run(
        std::span(shapes),
        [](const Record& a, const Record& b) { return a.name == b.name && a.hash == b.hash; },
        [&](std::span<Record> run) { profile.parts[i].push_back(finalise_shapes(run, diagnostics)); });
  });
  supplement(profile, samples, options.supplement, options.thresholds, diagnostics);
}

bool has_no_records(const Profile& profile) {
  return std::ranges::all_of(profile.parts, [](const std::vector<Record>& part) { return part.empty(); });
}

void drop_sections_that_version_lacks(Finalised& finalised, Diagnostics& diagnostics) {
  Profile& profile = finalised.profile;
  const bool is_text = finalised.version == text_version;
  const std::string format =
      is_text ? "a text profile" : fmt::format("indexed version {}", finalised.version);
  if (finalised.version < since::binary_ids && !profile.binary_ids.empty()) {
    diagnostics.detail(Message(diag::binary_ids_dropped, "{} has no place for the inputs' {}", format,
                               plural(profile.binary_ids.size(), "binary id")));
  }
  const auto drop = [&](const char* what) {
    diagnostics.warn(Message(diag::not_in_output_format, "{} has no place for {}", format, what));
  };
  if (is_text && !finalised.heap.empty() && has_no_records(profile)) {
    throw Error(diag::heap_data_as_text,
                "a text profile has no place for heap data, and the inputs have nothing else");
  }
  if (is_text && !std::exchange(finalised.heap, {}).empty()) drop("heap data, which is dropped");
  if (is_text && (profile.flags & flag::function_entry_only) != 0)
    drop("the flag that only function entries are covered");
  if (!is_text && finalised.version < since::traces && (profile.flags & flag::temporal) != 0) {
    drop("temporal traces, which are dropped");
    profile.flags &= ~flag::temporal;
  }
}

}  // namespace

Finalised finalise(Merged merged, memprof::Merged heap, const EmitOptions& options,
                   Diagnostics& diagnostics) {
  Finalised finalised;
  finalised.heap_build_ids = heap.extras.build_ids;
  finalised.heap = memprof::finalise(std::move(heap), options.heap, diagnostics);
  if (!options.as_text) {
    const u32 needed = finalised.heap.empty() ? 0 : memprof::first_release_with(options.heap.version);
    if (options.llvm_release.value_or(needed) < needed) {
      throw Error(diag::memprof_version_too_new, "MemProf version {} needs LLVM {} or later",
                  options.heap.version, needed);
    }
    finalised.version = choose_version(merged, !finalised.heap.empty(), options.llvm_release,
                                       options.installed_release, diagnostics);
  }

  Provenance& inputs = merged.provenance;
  Profile& profile = finalised.profile;
  profile.flags = inputs.flags;
  profile.binary_ids = std::move(inputs.binary_ids);
  if (options.keep_vtable_names) profile.vtable_names = std::move(inputs.vtable_names);
  profile.compresses_names = finalised.heap.compresses_names = options.compresses_names;
  profile.traces = sample_traces(inputs.traces, options.traces, diagnostics);
  profile.parts = std::move(merged.parts);
  drop_sections_that_version_lacks(finalised, diagnostics);
  if (options.supplement.samples) apply_samples(profile, *options.supplement.samples, options, diagnostics);
  std::atomic<u64> filtered = 0;
  parallel_for(profile.parts.size(), [&](size_t i) {
    filtered += finalise_part(profile.parts[i], finalised.version, options, diagnostics);
  });
  report_filtered(filtered, !has_no_records(profile), diagnostics);
  return finalised;
}

Artefact write(Finalised finalised, const EmitOptions& options) {
  Artefact artefact{.is_text = options.as_text};
  for (const std::vector<Record>& part : finalised.profile.parts) artefact.functions += part.size();
  artefact.binary_ids = finalised.profile.binary_ids;
  artefact.binary_ids.insert(finalised.heap_build_ids.begin(), finalised.heap_build_ids.end());
  if (options.as_text) {
    artefact.format = "LLVM text";
    artefact.content = write_text(finalised.profile, parallel_for);
    return artefact;
  }
  artefact.format = fmt::format("LLVM indexed {}", finalised.version);
  WriteHeap write_heap;
  if (!finalised.heap.empty()) {
    artefact.format += fmt::format(" with MemProf {}", options.heap.version);
    write_heap = [&](u64 offset) {
      return memprof::write_section(finalised.heap, options.heap.version, offset, parallel_for);
    };
  }
  const std::shared_ptr<const Profile> profile(new Profile(std::move(finalised.profile)), [](Profile* done) {
    parallel_for(done->parts.size(), [&](size_t i) { done->parts[i].clear(); });
    delete done;
  });
  LazyPieces lazy = write_indexed(*profile, finalised.version, parallel_for, write_heap);
  artefact.content =
      LazyPieces{lazy.count, [profile, make = std::move(lazy.make)](size_t piece) { return make(piece); }};
  return artefact;
}

}  // namespace profuse::instr
