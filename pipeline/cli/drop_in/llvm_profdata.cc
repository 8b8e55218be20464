#include "pipeline/cli/drop_in/llvm_profdata.h"

#include <cstdlib>
#include <filesystem>

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "pipeline/cli/console.h"
#include "pipeline/cli/drop_in/llvm/dialect.h"
#include "pipeline/cli/drop_in/llvm/merge.h"
#include "pipeline/cli/drop_in/llvm/phrases.h"
#include "pipeline/cli/drop_in/llvm/show.h"
#include "pipeline/cli/drop_in/real_tool.h"
#include "stages/instr/options.h"
#include "stages/read/loader.h"
#include "stages/sample/options.h"

namespace profuse::diag {
constexpr Diagnostic unsupported_binary{"unsupported-binary", "use llvm-profdata itself for this"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

// Returns "Mach-O" or "COFF", or nothing for any other file. A .dSYM bundle is a directory.
std::optional<std::string_view> foreign_object_format(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(std::filesystem::path(path) / "Contents/Resources/DWARF", ignored))
    return "Mach-O";
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const std::string head = load_intact_head(path);
  for (const char* magic : {"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\xca\xfe\xba\xbf"}) {
    if (head.starts_with(magic)) return "Mach-O";
  }
  return head.starts_with("MZ") ? std::optional("COFF") : std::nullopt;
}

void check_binaries(const BinarySearch& binaries) {
  for (const std::string& path : binaries.paths) {
    if (const std::optional<std::string_view> format = foreign_object_format(path))
      throw Error(diag::unsupported_binary, "{}: profuse does not support {} binaries, only ELF", path,
                  *format);
  }
}

// Each of these is raised before anything is read or written, so the real tool can start afresh.
bool is_beyond_us(const Message& message) {
  const Diagnostic& diagnostic = message.diagnostic;
  return (diagnostic == diag::invalid_value && message.part == option_value) ||
         diagnostic == diag::unknown_command || diagnostic == diag::unknown_option ||
         diagnostic == diag::unsupported_option || diagnostic == diag::unsupported_binary;
}

int run_subcommand(std::string_view name, Invocation& invocation) {
  const std::string suffix(name.substr(name.rfind('-') + 1));
  const std::optional<u32> release =
      parse_number(suffix) ? std::optional(instr::parse_llvm_release(suffix)) : std::nullopt;
  Arguments& arguments = invocation.arguments;
  if (arguments.empty()) throw Error(diag::usage, "no command given").in_part("subcommand");
  std::transform(arguments.begin(), std::ranges::find(arguments, "--"), arguments.begin(), with_plain_help);
  const std::string command = arguments.front();
  arguments.erase(arguments.begin());
  if (command == "--help" || command == "--version" || command == "-version") {
    print_output(command == "--help" ? llvm_profdata_help() : llvm_version_text(release));
    return EXIT_SUCCESS;
  }

  MergeOptions& options = invocation.defaults;
  options.policy = {.reads_output_in_directory = true,
                    .empty_files_are_silent = true,
                    .foreign_options_are_warnings = true,
                    .preferred_family = instr::family_name,
                    .weights = Weights::whole,
                    .lists_every = has_phrase};
  options.inspect.notes_other_parts = false;
  options.of<instr::Options>().emit.llvm_release = release;
  invocation.adapt_parser = [&](OptionParser& table) { table.dialect = llvm_dialect(command, release); };
  invocation.finish_options = [](MergeOptions& parsed) {
    check_binaries(parsed.binaries);
    if (parsed.only_family == sample::family_name) print_with_phrases(PhrasesFor::samples);
  };
  if (command == "merge") return llvm_merge_command(invocation);
  if (command == "show") return llvm_show_command(invocation);
  return run_command(command, invocation);
}

}  // namespace

int llvm_profdata_command(std::string_view program, const Arguments& words, Invocation invocation) {
  const std::string_view name = program.substr(program.rfind('/') + 1);
  // A response file that is a pipe has been used up, so its words are passed on instead.
  const bool can_read_again = std::ranges::all_of(invocation.response_files, [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
  });
  const Arguments to_pass_on = can_read_again ? words : invocation.arguments;
  print_with_phrases(PhrasesFor::counts);
  try {
    return run_subcommand(name, invocation);
  } catch (const Error& error) {
    if (is_beyond_us(error.message())) hand_over(name, to_pass_on, error.message());
    throw;
  }
}

void warn_of_idle_llvm_options(const OptionParser& table) {
  const auto check = [&](std::initializer_list<const char*> names,
                         std::initializer_list<const char*> needed) {
    if (std::ranges::any_of(needed, [&](const char* name) { return table.was_given(name); })) return;
    for (const char* name : names) {
      if (table.was_given(name))
        print_warning(Message(diag::option_ignored, "--{} does nothing without --{}", name,
                              fmt::join(needed.begin(), needed.end(), " or --")));
    }
  };
  constexpr const char* supplement = "supplement-instr-with-sample";
  constexpr const char* merge_cold = "sample-merge-cold-context";
  check({"suppl-min-size-threshold", "zero-counter-threshold", "instr-prof-cold-threshold",
         "profile-summary-cutoff-hot", "profile-summary-hot-count"},
        {supplement});
  check({"profile-summary-cutoff-cold", "profile-summary-cold-count"},
        {supplement, merge_cold, "sample-trim-cold-context"});
  check({"sample-frame-depth-for-cold-context"}, {merge_cold});
  check({"generate-merged-base-profiles"}, {"convert-sample-profile-layout"});
}

void refuse_llvm_merge_options(OptionParser& table) {
  table.lacks("llvm-profdata",
              {"gcc", "compbinary", "memprof-random-hotness", "memprof-random-hotness-seed"});
}

}  // namespace profuse::cli
