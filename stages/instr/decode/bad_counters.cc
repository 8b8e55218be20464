#include "stages/instr/decode/bad_counters.h"

#include <algorithm>

namespace profuse::diag {
constexpr Diagnostic implausible_counter{
    "implausible-counter",
    "the program probably wrote over its counters, or did not zero them at its start; "
    "to take the rest of the file without that function, pass --skip-bad-functions"};
constexpr Diagnostic function_skipped{
    "function-skipped", "the program probably wrote over its counters, so those nearby may be wrong too",
    Topic::loss};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

// No program counts this far: at one step a nanosecond it takes two years.
constexpr u64 largest_plausible_count = u64{1} << 56U;

std::optional<Message> find_implausible_count(const Run& run, u32 index) {
  const RawFunction& function = run.layout->records.functions[index];
  for (size_t i = 0; i < function.counters; ++i) {
    const char* counter = run.image.counters.data() + function.counter_offset + 8 * i;
    if (const u64 count = load<u64>(counter, run.image.format.order); count > largest_plausible_count) {
      return Message(diag::implausible_counter, run.image.place_of(counter),
                     "counter {} of {} is {}, above the 2^56 that a run can reach", i,
                     run.layout->names[index]->text, count)
          .about(std::to_string(count));
    }
  }
  return std::nullopt;
}

// Removes functions from the run. Zeroing their counters instead would tell the compiler that they are cold.
void omit_functions(Run& run, std::span<const u32> omitted) {
  run.layout = std::make_shared<const Layout>(*run.layout, omitted);
  run.value_blocks.clear();
  std::erase_if(run.values, [&](const FunctionValue& value) {
    return std::ranges::binary_search(omitted, value.function);
  });
  for (FunctionValue& value : run.values)
    value.function -= static_cast<u32>(std::ranges::lower_bound(omitted, value.function) - omitted.begin());
}

}  // namespace

void check_counts(Run& run, const Kernels& kernels, bool skips_bad_functions,
                  std::vector<Message>& warnings) {
  const RawImage& image = run.image;
  if (image.format.counter_size() == 1) return;
  const bool is_word_array = run.layout->spans.empty();
  const auto is_plausible = [&](size_t first, size_t size) {
    return kernels.any_bits(&image.counters[first], size / 8) < largest_plausible_count;
  };
  if (is_word_array && all_stretches(image.counters.size(), sizeof(u64), is_plausible)) return;
  std::vector<u32> omitted;
  for (u32 i = 0; i < run.layout->names.size(); ++i) {
    std::optional<Message> fault = find_implausible_count(run, i);
    if (!fault) continue;
    // Another image's magic among the counters means that nothing after it can be trusted, so fail the file.
    if (!skips_bad_functions ||
        (omitted.empty() && find_raw_magic(image.counters, 0) != std::string_view::npos))
      throw Error(*std::move(fault));
    warnings.push_back(Message(diag::function_skipped, fault->place,
                               "{}; this file's counts for the function are left out", fault->cause));
    omitted.push_back(i);
  }
  if (!omitted.empty()) omit_functions(run, omitted);
}

}  // namespace profuse::instr
