#include "stages/decode/instr_raw.h"

#include <algorithm>

#include "formats/instr/value_block.h"

namespace profuse::instr {
namespace {

// No program counts this far: at one step a nanosecond it takes two years.
constexpr u64 largest_plausible_count = u64{1} << 56U;

void check_counts(const Run& run, const Kernels& kernels) {
  const RawImage& image = run.image;
  if (image.format.counter_size() == 1) return;
  const bool is_word_array = run.layout->spans.empty();
  if (is_word_array &&
      kernels.any_bits(image.counters.data(), image.counters.size() / 8) < largest_plausible_count) {
    return;
  }
  const std::vector<RawFunction>& functions = run.layout->records.functions;
  for (size_t f = 0; f < functions.size(); ++f) {
    for (size_t i = 0; i < functions[f].counters; ++i) {
      const char* counter = image.counters.data() + functions[f].counter_offset + 8 * i;
      if (const u64 count = load<u64>(counter, image.format.order); count > largest_plausible_count) {
        throw damaged(image.place_of(counter), "counter {} of {} is {}, above the 2^56 that a run can reach",
                      i, run.layout->names[f]->text, count);
      }
    }
  }
}

// The two records of a weak function may share their values as they share their counters.
bool repeats_earlier_block(const Run& run, const ValueBlock& block) {
  const u32 first = run.layout->records.value_blocks[block.index].first_block;
  if (first == block.index) return false;
  const ValueBlock& earlier = *std::ranges::lower_bound(run.value_blocks, first, {}, &ValueBlock::index);
  return earlier.index == first && earlier.bytes == block.bytes;
}

void read_values(Run& run) {
  const RawRecords& records = run.layout->records;
  for (const ValueBlock& block : run.value_blocks) {
    if (repeats_earlier_block(run, block)) continue;
    const u32 function = records.value_blocks[block.index].function;
    read_value_block(run.image.reader(block.bytes, "its value block"), records.functions[function].sites,
                     [&](const SiteValue& seen) { run.values.push_back({function, seen}); });
  }
}

void describe(const Run& run, FileFacts& facts) {
  const u64 flags = run.image.format.flags;
  const auto trait = [&](u64 flag, std::string_view conflict, const char* with, const char* without) {
    facts.traits.push_back({conflict, (flags & flag) != 0 ? with : without});
  };
  trait(flag::ir, "cannot mix front-end and IR instrumentation", "is from IR instrumentation",
        "is from front-end instrumentation");
  trait(flag::byte_coverage, "cannot mix single-byte coverage with counts", "has single-byte coverage",
        "has counts");
  trait(flag::function_entry_only, "cannot mix function-entry coverage with block counters",
        "covers only function entries", "has block counters");
  if ((flags & flag::ir) != 0) {
    trait(flag::entry_first, "cannot mix profiles with and without -pgo-instrument-entry",
          "was built with it", "was built without it");
    trait(flag::loop_entries, "cannot mix profiles with and without -pgo-instrument-loop-entries",
          "was built with it", "was built without it");
  }

  if (run.lacks_value_data) {
    facts.warnings.push_back(
        Message("the value sites have no data, and are read as empty")
            .with_cure("continuous mode (%c) writes none; a file from any other run is truncated"));
  }
  if ((flags & flag::temporal) != 0)
    facts.warnings.push_back(Message("the temporal trace is dropped; the counts are kept"));
  if (!run.image.uniform_counters.empty()) {
    facts.warnings.push_back(Message("the uniform counters are dropped; the counts are kept"));
  }
}

}  // namespace

// Walks every header before any value is decoded, because a call target may lie in a later image.
RawFile RawDecoder::prescan(std::string_view bytes) {
  RawFile file;
  for (Reader in(bytes); !in.empty(); in.skip_zeros()) {
    const Place start = in.place();
    const RawImage image = read_raw_image(in, bytes);
    read_binary_ids(image.reader(image.binary_ids, "the binary id section"), file.binary_ids);
    if (image.records.empty()) {
      if (image.counters.empty()) continue;
      throw Error(start, "the image has counters but no function records: it was built for correlation")
          .with_cure(
              "profuse cannot correlate; convert it with llvm-profdata, or build without -profile-correlate");
    }
    Run& run = file.runs.emplace_back();
    run.image = image;
    run.layout = layouts_.find_or_decode(
        ImageImprint::key(image),
        [&](const Layout& known) { return known.imprint.matches(image, *kernels_); },
        [&] { return std::make_shared<const Layout>(image, *names_); });
    run.lacks_value_data = !run.layout->value_scanner.scan(in, run.value_blocks);
  }
  return file;
}

RawFile RawDecoder::decode(std::string_view bytes, FileFacts& facts) {
  RawFile file = prescan(bytes);
  u32 newest = 0;
  for (Run& run : file.runs) {
    check_counts(run, *kernels_);
    read_values(run);
    describe(run, facts);
    newest = std::max(newest, run.image.format.version);
    if (run.image.format.version == 10) file.hashes.add(run.layout->hashes);
  }
  facts.has_records = !file.runs.empty();
  if (facts.has_records) {
    facts.format = fmt::format("LLVM raw {}", newest);
    file.indexed_version = indexed_version_for_raw(newest, file.hashes.scheme());
  }
  return file;
}

}  // namespace profuse::instr
