#include "stages/instr/options.h"

#include "formats/instr/versions.h"
#include "formats/memprof/section.h"

namespace profuse::cli {
namespace {

instr::CorrelationKind parse_correlation(Text kind) {
  return parse_choice<instr::CorrelationKind>(
      kind, {{"binary", instr::CorrelationKind::binary}, {"debug-info", instr::CorrelationKind::debug_info}});
}

}  // namespace

u32 parse_llvm_release(const std::string& text) {
  constexpr u64 newest_conceivable = 999;
  return static_cast<u32>(parse_in_range(text, instr::oldest_llvm_release, newest_conceivable));
}

void declare_raw_options(OptionParser& table, MergeOptions& options) {
  table.flag("skip-bad-functions", options.skips_bad_functions,
             "take a raw profile without the functions that have a counter above 2^56, and warn");
}

void declare_instr_options(OptionParser& table, MergeOptions& options) {
  declare_raw_options(table, options);
  instr::EmitOptions& emit = options.instr;
  table.value(
      "llvm-version", "N", [&](Text text) { emit.llvm_release = parse_llvm_release(text); },
      "write what LLVM release N reads (default: what suits the compiler that made the inputs)");
  table.mark_final();
  table.flag(
      "write-prev-version",
      [&](bool is_set) { emit.llvm_release = is_set ? parse_llvm_release("18") : emit.llvm_release; },
      "the same as --llvm-version=18");
  table.mark_final();
  table.flag("sparse", emit.sparse, "leave out functions that never ran");
  table.mark_final();
  table.flag("keep-vtable-symbols", emit.keep_vtable_names, "store the names of vtables");
  table.mark_final();
  table.value(
      "temporal-profile-trace-reservoir-size", "N",
      [&](Text text) { emit.traces.traces = parse_in_range(text, 0, saturated); },
      "keep a sample of at most N temporal traces (default: 100)");
  table.mark_final();
  table.value(
      "temporal-profile-max-trace-length", "N",
      [&](Text text) { emit.traces.length = parse_in_range(text, 0, saturated); },
      "keep the first N functions of each trace (default: 10000)");
  table.mark_final();
  table.value(
      "memprof-version", "N",
      [&](Text text) {
        emit.heap.version = static_cast<u32>(
            parse_in_range(text, memprof::oldest_section_version, memprof::newest_section_version));
      },
      "write heap data in MemProf version 2, 3 or 4 (default: 3)");
  table.mark_final();
  table.flag("memprof-full-schema", emit.heap.full_schema,
             "write every field of heap data, not only the four that compilers use");
  table.mark_final();
}

void declare_binary_options(OptionParser& table, MergeOptions& options) {
  BinarySearch& search = options.binaries;
  const auto add_path = [&](Text path) { search.paths.push_back(path); };
  table.repeatable("profiled-binary", "FILE", add_path,
                   "a program or library that heap dumps were taken from, or its debug file");
  table.repeatable("binary-file", "FILE", add_path, "a binary built with -profile-correlate=binary");
  table.repeatable("debug-info", "FILE", add_path,
                   "a binary built with -profile-correlate=debug-info, or its debug file");
  table.repeatable(
      "debug-file-directory", "DIR", [&](Text path) { search.directories.push_back(path); },
      "look for binaries under DIR/.build-id");
  table.flag("debuginfod", search.asks_debuginfod, "ask the servers in DEBUGINFOD_URLS for binaries");
  table.value(
      "correlate", "KIND", [&](Text kind) { options.correlation = parse_correlation(kind); },
      "correlate by binary or by debug-info (default: whichever the binary has)");
}

}  // namespace profuse::cli
