#include "stages/instr/options.h"

#include "formats/instr/versions.h"
#include "formats/memprof/section.h"
#include "stages/common/llvm_options.h"

namespace profuse::instr {
namespace {

constexpr const char* options_title = "Instrumentation and heap profiles";

void declare_emit_options(OptionTable& table, EmitOptions& emit) {
  OptionGroup result = table.group(options_title, ActsOn::result);
  Option& release = result.value(
      "llvm-version", "N", [&](Text text) { emit.llvm_release = parse_llvm_release(text); },
      "write what LLVM release N reads (default: what suits the compiler that made the inputs)");
  release.choices = numbers_between(oldest_llvm_release, newest_llvm_release);
  result.flag(
      "write-prev-version",
      [&](bool is_set) { emit.llvm_release = is_set ? parse_llvm_release("18") : emit.llvm_release; },
      "the same as --llvm-version=18");
  result.flag("sparse", emit.sparse, "leave out functions that never ran");
  table.mark_common({{"llvm-version", "write what LLVM release N reads"},
                     {"sparse", "leave out functions that never ran"}});
  result.flag("keep-vtable-symbols", emit.keep_vtable_names, "store the names of vtables");
  result.flag("enable-name-compression", emit.compresses_names,
              "compress the names of vtables and of heap data (default: true)");
  result.value(
      "temporal-profile-trace-reservoir-size", "N",
      [&](Text text) { emit.traces.traces = parse_in_range(text, 0, saturated); },
      "keep a sample of at most N temporal traces (default: 100)");
  result.value(
      "temporal-profile-max-trace-length", "N",
      [&](Text text) { emit.traces.length = parse_in_range(text, 0, saturated); },
      "keep the first N functions of each trace (default: 10000)");
  Option& heap_version = result.value(
      "memprof-version", "N",
      [&](Text text) {
        emit.heap.version = static_cast<u32>(
            parse_in_range(text, memprof::oldest_section_version, memprof::newest_section_version));
      },
      "write heap data in MemProf version 2, 3 or 4 (default: 3)");
  heap_version.choices = numbers_between(memprof::oldest_section_version, memprof::newest_section_version);
  result.flag("memprof-full-schema", emit.heap.full_schema,
              "write every field of heap data, not only the four that compilers use");
}

void declare_supplement_options(OptionTable& table, SupplementOptions& supplement) {
  OptionGroup result = table.group("Correcting counts with samples", ActsOn::result);
  result.value(
      "supplement-instr-with-sample", "FILE", [&](Text path) { supplement.path = path; },
      "raise the counts of functions that are cold here, but not in this sample profile");
  result.value(
      "suppl-min-size-threshold", "N",
      [&](Text text) { supplement.min_counters = parse_in_range(text, 0, saturated); },
      "do not correct functions with fewer than N counters (default: 10)");
  result.value(
      "zero-counter-threshold", "SHARE",
      [&](Text text) { supplement.max_zero_share = static_cast<float>(parse_real(text, 1)); },
      "only mark a function as hot or warm, if more than this share of its counters is 0 (default: 0.7)");
  result.value(
      "instr-prof-cold-threshold", "N",
      [&](Text text) { supplement.cold_count = parse_in_range(text, 0, saturated); },
      "functions with no counter above N are cold (default, or 0: the cold threshold)");
}

void declare_binary_options(OptionTable& table, BinarySearch& search, CorrelationKind& correlation) {
  OptionGroup inputs = table.group("Binaries, for heap dumps and correlation", ActsOn::inputs);
  const auto add_path = [&](Text path) { search.paths.push_back(path); };
  inputs.repeatable("profiled-binary", "FILE", add_path,
                    "a program or library that heap dumps were taken from, or its debug file");
  inputs.repeatable("binary-file", "FILE", add_path, "a binary built with -profile-correlate=binary");
  inputs.repeatable("debug-info", "FILE", add_path,
                    "a binary built for correlation by debug info, or its debug file");
  inputs.repeatable(
      "debug-file-directory", "DIR", [&](Text path) { search.directories.push_back(path); },
      "look for binaries under DIR/.build-id");
  inputs.flag("debuginfod", search.asks_debuginfod, "ask the servers in DEBUGINFOD_URLS for binaries");
  inputs.choice<CorrelationKind>(
      "correlate", "KIND", {{"binary", CorrelationKind::binary}, {"debug-info", CorrelationKind::debug_info}},
      [&](CorrelationKind kind) { correlation = kind; },
      "correlate by binary or by debug-info (default: whichever the binary has)");
}

void declare_part_options(OptionTable& table, FamilySettings& settings) {
  ShowOptions& parts = settings.of<Options>().show;
  OptionGroup group = table.group(options_title, ActsOn::job);
  group.flag("memory", parts.of_heap, "read the heap data, where a file has counters too");
  group.flag("showcs", parts.of_context_sensitive,
             "read the records of -fcs-profile-generate, and not the others");
  table.after_parsing.emplace_back([&] {
    if (parts.of_heap) settings.only_family = family_name;
  });
}

}  // namespace

u32 parse_llvm_release(const std::string& text) {
  constexpr u64 newest_conceivable = 999;
  return static_cast<u32>(parse_in_range(text, oldest_llvm_release, newest_conceivable));
}

void declare_options(OptionTable& table, FamilySettings& settings, Command command) {
  auto& options = settings.of<Options>();
  if (command == Command::merge) {
    declare_llvm_options(table, options.remapping, options.emit.filter, options.emit.thresholds,
                         [&](LlvmFormat format) { options.emit.as_text = format == LlvmFormat::text; });
  } else if (command == Command::show || command == Command::diff) {
    declare_part_options(table, settings);
  }
  table.group(options_title, ActsOn::inputs)
      .flag("skip-bad-functions", options.skips_bad_functions,
            "take a raw profile without the functions that have a counter above 2^56, and warn");
  if (command == Command::merge) {
    declare_emit_options(table, options.emit);
    declare_supplement_options(table, options.emit.supplement);
  }
  declare_binary_options(table, settings.binaries, options.correlation);
}

}  // namespace profuse::instr
