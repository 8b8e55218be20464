#include "stages/instr/decode/raw.h"

#include <algorithm>
#include <set>

#include "formats/instr/raw_diagnosis.h"
#include "formats/instr/record_list.h"
#include "formats/instr/repeated_values.h"
#include "formats/instr/value_block.h"
#include "stages/instr/decode/bad_counters.h"

namespace profuse::diag {
constexpr Diagnostic no_value_data{"no-value-data",
                                   "continuous mode (%c) and `__llvm_profile_write_buffer` write none, and "
                                   "their counts are whole; a file from any other run is truncated"};
constexpr Diagnostic correlated_binary_not_found{
    "correlated-binary-not-found",
    "give it with --binary-file or --debug-info, or use --debug-file-directory or --debuginfod"};
constexpr Diagnostic mixed_images{
    "mixed-images",
    "the build is at fault, not the file: instrument a program and its libraries in the same way, or put %m "
    "in LLVM_PROFILE_FILE so that each has a file of its own, and merge each kind apart",
    Topic::conflict};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

// Returns whether `block` is a copy of its function's first block. The two records of a weak function may
// share their values as they share their counters.
bool repeats_earlier_block(const Run& run, const ValueBlock& block) {
  const u32 first = run.layout->records.value_blocks[block.index].first_block;
  if (first == block.index) return false;
  const ValueBlock& earlier = *std::ranges::lower_bound(run.value_blocks, first, {}, &ValueBlock::index);
  return earlier.index == first && earlier.bytes == block.bytes;
}

void read_values(Run& run, std::vector<Message>& warnings) {
  const RawRecords& records = run.layout->records;
  bool has_warned = false;
  for (const ValueBlock& block : run.value_blocks) {
    if (repeats_earlier_block(run, block)) continue;
    const u32 function = records.value_blocks[block.index].function;
    const size_t first = run.values.size();
    read_value_block(run.image.reader(block.bytes, "its value block"), &records.functions[function].sites,
                     [&](const SiteValue& seen) { run.values.push_back({function, seen}); });
    if (records.functions[function].sites[memory_size] == 0) continue;
    const FunctionValue* repeat = find_repeated_size(std::span(run.values).subspan(first));
    if (repeat != nullptr && !std::exchange(has_warned, true))
      warnings.push_back(repeated_size(run.layout->names[function]->text, repeat->seen));
  }
}

// Throws an Error if two images of one file have incompatible flags. Unlike a conflict between two files,
// this makes just this file bad, so it can be skipped.
void check_images_agree(const RawImage& first, const RawImage& other) {
  if (first.format.flags == other.format.flags) return;
  std::array<FileFacts, 2> facts;
  add_traits(first.format.flags, facts[0]);
  add_traits(other.format.flags, facts[1]);
  const auto [a, b] =
      std::ranges::mismatch(facts[0].traits, facts[1].traits, {}, &Trait::value, &Trait::value);
  if (a == facts[0].traits.end() || b == facts[1].traits.end()) return;
  throw Error(diag::mixed_images, other.place_of(other.header),
              "{} in one file: its first image {}, but the image that starts here {}", a->conflict, a->value,
              b->value);
}

void describe(const Run& run, FileFacts& facts) {
  add_traits(run.image.format.flags, facts);
  if (std::optional<Message> lost = run.layout->orphans.check(run.image))
    facts.warnings.push_back(std::move(*lost));
  if (run.lacks_value_data) {
    facts.warnings.push_back(
        Message(diag::no_value_data, "the value sites have no data, and are read as empty"));
  }
}

void check_uniform_counters(const Run& run) {
  if (run.image.uniform_counters.empty()) return;
  for (const RawFunction& function : run.layout->records.functions) {
    std::ignore = run.image.uniform_counters_of(function.record, function.counters);
  }
}

bool has_addresses(const Run& run) {
  return std::ranges::any_of(run.values,
                             [](const FunctionValue& value) { return value.seen.site.kind != memory_size; });
}

// llvm-profdata reads only the raw version of its own release.
std::string readers_of_raw(u32 version) {
  constexpr std::array<std::pair<u32, std::string_view>, 7> releases = {{{4, "3.9 to 9"},
                                                                         {5, "10 to 12"},
                                                                         {7, "13"},
                                                                         {8, "14 to 17"},
                                                                         {9, "18"},
                                                                         {10, "19 to 22"},
                                                                         {11, "23"}}};
  for (const auto& [raw_version, names] : releases) {
    if (raw_version == version)
      return fmt::format("llvm-profdata {}; a compiler needs it merged first", names);
  }
  return "";
}

}  // namespace

// Binaries with no build id are told apart by the size of their counters, for want of anything better.
const Correlation* RawDecoder::find_correlation(const RawImage& image, std::string_view build_id) {
  const RawFormat& format = image.format;
  const std::string key = fmt::format("{} {} {} {} {}", image.counters.size(), format.version,
                                      format.pointer_size, format.order == std::endian::big, build_id);
  return correlations_.get(key, [&] {
    const std::unique_ptr<elf::File> file = binaries_->open(
        build_id, [&](const elf::File& found) { return Correlation::can_read(found, correlation_, image); });
    return file ? std::make_unique<Correlation>(*file, correlation_, image) : nullptr;
  });
}

std::shared_ptr<const Layout> RawDecoder::layout_of(const RawImage& image, const Correlation* correlation,
                                                    MemoryBudget& budget) try {
  std::shared_ptr<const Layout> found = layouts_.find_or_decode(
      ImageSnapshot::key(image),
      [&](const Layout& known) { return known.snapshot.matches(image, *kernels_); },
      [&] { return std::make_shared<const Layout>(image, chunks_, budget); });
  budget.take(found->expanded_size);
  return found;
} catch (const Error& error) {
  if (error.message().diagnostic == diag::contents_too_large) throw;
  if (correlation == nullptr) throw diagnose_records(image, error, *limits_);
  throw Error(diag::wrong_binary, "the correlation data in {} does not fit the dump: {}", correlation->path(),
              error.message().cause);
}

// Walks every header before any value is decoded, because a call target may lie in a later image.
RawFile RawDecoder::prescan(std::string_view bytes) {
  RawFile file;
  std::vector<std::string_view> missing_binaries;
  MemoryBudget budget(*limits_);
  std::set<std::pair<std::string_view, std::string_view>> names_met;
  for (Reader in(bytes); !in.empty(); in.skip_zeros()) {
    RawImage image = read_raw_image(in, bytes);
    const size_t first_id = file.binary_ids.size();
    read_binary_ids(image.reader(image.binary_ids, "the binary id section"), file.binary_ids);
    const Correlation* correlation = nullptr;
    if (image.records.empty()) {
      if (image.counters.empty()) continue;
      const std::string_view build_id = first_id < file.binary_ids.size() ? file.binary_ids[first_id] : "";
      correlation = find_correlation(image, build_id);
      if (correlation == nullptr) {
        missing_binaries.push_back(build_id);
        continue;
      }
      correlation->complete(image);
    }
    Run& run = file.runs.emplace_back();
    run.image = image;
    // Runs of one program that were joined into one file share their names, which are charged once.
    MemoryBudget for_repeat(*limits_);
    const bool is_new = names_met.emplace(image.names, image.vtable_names).second;
    run.layout = layout_of(image, correlation, is_new ? budget : for_repeat);
    // Each run still gets its own copy of counters that have to be widened or gathered.
    if (const u64 slots = run.layout->slot_count * sizeof(u64); !is_new && slots > image.counters.size())
      budget.take(slots - image.counters.size());
    run.lacks_value_data = !run.layout->value_scanner.scan(in, run.value_blocks);
  }
  if (missing_binaries.empty()) return file;
  throw Error(BinaryFinder::with_ids(
      Message(diag::correlated_binary_not_found,
              "the dump was built for correlation, and its binary was not found: {}expected binary with one "
              "of the "
              "following build ids:",
              binaries_->describe_search()),
      missing_binaries));
}

void RawDecoder::check_runs(RawFile& file, std::vector<Message>& warnings) const {
  for (Run& run : file.runs) {
    check_images_agree(file.runs.front().image, run.image);
    check_uniform_counters(run);
    read_values(run, warnings);
    check_counts(run, *kernels_, skips_bad_functions_, warnings);
  }
}

// Returns nothing at the first sign that the file is not like its outline. The full check then says what is
// wrong.
std::optional<RawFile> RawDecoder::read_trusted(const InputFile& input, FileFacts& facts) try {
  const std::shared_ptr<const Outline> outline = outlines_.find(input.bytes);
  if (!outline) return std::nullopt;
  for (const ByteRange range : outline->ranges_that_vary()) input.fetch(range);
  RawFile file;
  for (Reader in(input.bytes); !in.empty(); in.skip_zeros()) {
    const RawImage image = read_raw_image(in, input.bytes);
    read_binary_ids(image.reader(image.binary_ids, "the binary id section"), file.binary_ids);
    if (image.records.empty() && image.counters.empty()) continue;
    Run& run = file.runs.emplace_back();
    run.image = image;
    run.layout = outline->layout_of(file.runs.size() - 1, image);
    if (!run.layout) return std::nullopt;
    run.lacks_value_data = !run.layout->value_scanner.scan(in, run.value_blocks);
  }
  if (file.runs.size() != outline->image_count()) return std::nullopt;
  std::vector<Message> warnings;
  check_runs(file, warnings);
  // The loader may bind a function to another library's copy, so addresses cannot be derived from another
  // run's.
  if (std::ranges::any_of(file.runs, has_addresses)) {
    for (const Run& run : file.runs) {
      for (const std::string_view table : {run.image.records, run.image.vtables})
        input.fetch(range_of(table, run.image));
    }
  }
  std::ranges::move(warnings, std::back_inserter(facts.warnings));
  return file;
} catch (const Error&) {
  return std::nullopt;
}

void RawDecoder::vouch_for(std::string_view bytes, const RawFile& file) {
  Outline outline(bytes.size());
  for (const Run& run : file.runs) {
    const RawImage& image = run.image;
    if (image.binary_ids.empty() || image.format.is_correlated || !image.uniform_counters.empty() ||
        run.layout->is_evicted())
      return;
    outline.add(image, run.layout);
  }
  outlines_.add(bytes, std::move(outline));
}

RawFile RawDecoder::read_and_check(std::string_view bytes, FileFacts& facts) try {
  RawFile file = prescan(bytes);
  check_runs(file, facts.warnings);
  return file;
} catch (const Error& error) {
  if (error.message().is_fatal) throw;
  throw find_interleaved_images(bytes, error.message()).value_or(error);
}

RawFile RawDecoder::decode(const InputFile& input, FileFacts& facts) {
  std::optional<RawFile> trusted = input.fetch ? read_trusted(input, facts) : std::nullopt;
  if (input.fetch && !trusted) input.fetch({0, input.bytes.size()});
  RawFile file = trusted ? std::move(*trusted) : read_and_check(input.bytes, facts);
  if (input.fetch && !trusted) vouch_for(input.bytes, file);
  for (const std::string_view id : file.binary_ids) facts.binary_ids.emplace(id);
  u32 newest = 0;
  for (const Run& run : file.runs) {
    describe(run, facts);
    newest = std::max(newest, run.image.format.version);
    if (run.image.format.version == 10) file.hashes.add(run.layout->hashes);
  }
  facts.has_records =
      std::ranges::any_of(file.runs, [](const Run& run) { return !run.layout->names.empty(); });
  if (facts.has_records) {
    facts.format = fmt::format("LLVM raw {}", newest);
    facts.readers = readers_of_raw(newest);
    file.indexed_version =
        indexed_version_for_raw(newest, file.runs.front().image.format.flags, file.hashes.scheme());
  }
  return file;
}

void add_traits(u64 flags, FileFacts& facts) {
  const auto trait = [&](u64 flag, std::string_view conflict, const char* with, const char* without) {
    facts.traits.push_back({conflict, (flags & flag) != 0 ? with : without});
  };
  trait(flag::ir, "cannot mix front-end and IR instrumentation", "is from IR instrumentation",
        "is from front-end instrumentation");
  trait(flag::byte_coverage, "cannot mix single-byte coverage with counts", "has single-byte coverage",
        "has counts");
  trait(flag::function_entry_only, "cannot mix function-entry coverage with block counters",
        "covers only function entries", "has block counters");
  if ((flags & flag::ir) == 0) return;
  trait(flag::entry_first, "cannot mix profiles with and without -pgo-instrument-entry", "was built with it",
        "was built without it");
  trait(flag::loop_entries, "cannot mix profiles with and without -pgo-instrument-loop-entries",
        "was built with it", "was built without it");
}

}  // namespace profuse::instr
