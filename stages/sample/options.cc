#include "stages/sample/options.h"

#include "formats/common/text.h"
#include "formats/sample/gcov.h"
#include "stages/common/llvm_options.h"

namespace profuse::diag {
constexpr Diagnostic invalid_gcov_version{
    "invalid-gcov-version", "GCC 5 to 11 read version 1, GCC 12 to 15 version 2, and GCC 16 version 3"};
}  // namespace profuse::diag

namespace profuse::sample {
namespace {

void declare_discriminators(OptionGroup& result, Options& options) {
  enum class Mode : u8 { keep, fold, scale };
  Option& option = result.choice<Mode>(
      "discriminators", "MODE", {{"keep", Mode::keep}, {"fold", Mode::fold}, {"scale", Mode::scale}},
      [&](Mode mode) {
        options.emit.fold = mode != Mode::keep;
        options.scales_discriminators = mode == Mode::scale;
      },
      "keep discriminators; fold each to its base; or scale by multiplicity and then fold (default: fold for "
      "AutoFDO version 3, else keep)");
  option.serves_partial = [](Text mode) { return mode == "scale"; };
}

void declare_extbinary_options(OptionGroup& result, EmitOptions& emit) {
  result.flag("use-md5", emit.layout.hashes_names, "store names as their MD5");
  result.flag("compress-all-sections", emit.layout.compresses, "compress each section of extbinary output");
  result.flag("gen-partial-profile", emit.layout.is_partial,
              "say that a function with no samples need not be cold");
  result.flag("split-layout", emit.layout.is_split,
              "put functions with no inlined callees in a section of their own, or in text mark them !Flat");
  result.flag("extbinary-write-vtable-type-prof", emit.keeps_vtables,
              "write vtable counts, which LLVM 21 and older cannot read (default: true)");
  result.flag(
      "drop-profile-symbol-list", [&](bool drops) { emit.keeps_symbol_lists = !drops; },
      "leave out the inputs' symbol lists");
}

void declare_size_options(OptionGroup& result, EmitOptions& emit) {
  result.value(
      "min-function-count", "N", [&](Text text) { emit.min_total = parse_in_range(text, 0, saturated); },
      "leave out functions whose merged total is below N");
  result.value(
      "keep-hottest", "N", [&](Text text) { emit.max_functions = parse_in_range(text, 1, saturated); },
      "keep only the N functions with the largest totals");
  result.value(
      "output-size-limit", "SIZE", [&](Text text) { emit.size_limit = text == "0" ? 0 : parse_size(text); },
      "leave out the coldest functions until the output fits (default, or 0: no limit)");
  result.flag("sample-trim-cold-context", emit.cold_contexts.trims,
              "leave out the contexts whose total is below the cold threshold");
  result.flag("sample-merge-cold-context", emit.cold_contexts.merges,
              "cut cold contexts to their last frames, and add up what is then equal");
  result.value(
      "sample-frame-depth-for-cold-context", "N",
      [&](Text text) { emit.cold_contexts.frames = parse_in_range(text, 1, saturated); },
      "keep N frames of a cold context (default: 1)");
}

// Declares the options that every command has.
void declare_reading_options(OptionTable& table, Options& options, Command command) {
  table.group("Sample profiles", ActsOn::inputs)
      .flag("profile-isfs", options.marks_flow_sensitive,
            "the inputs have flow-sensitive discriminators, which only extbinary records");
  OptionGroup result =
      table.group("Sample profiles", command == Command::merge ? ActsOn::result : ActsOn::job);
  result.choice<unsigned>(
      "fs-discriminator-pass", "PASS",
      {{"Base", 8}, {"Pass1", 14}, {"Pass2", 20}, {"Pass3", 26}, {"PassLast", 32}},
      [&](unsigned bits) { options.emit.discriminator_bits = bits; },
      "keep flow-sensitive discriminators up to Base, Pass1, Pass2, Pass3 or PassLast (default)");
  result.flag("profile-summary-contextless", options.emit.folds_contexts_in_summary,
              "add up each function's contexts for the summary (default: true)");
}

void set_encoding(Encoding encoding, Options& options) {
  if (options.emit.encoding.value_or(encoding) != encoding)
    throw Error(diag::invalid_value, "another option has chosen the output's format");
  options.emit.encoding = encoding;
}

Encoding encoding_for(LlvmFormat format) {
  if (format == LlvmFormat::text) return Encoding::text;
  return format == LlvmFormat::extbinary ? Encoding::extbinary : Encoding::raw_binary;
}

}  // namespace

Encoding parse_gcov_version(const std::string& text) {
  if (text == "407*" || text == "407") return Encoding::gcov_407;
  const std::optional<u32> word = text.starts_with("0x")
                                      ? parse_number<u32>(std::string_view(text).substr(2), 16)
                                      : parse_number<u32>(text);
  const auto& words = gcov::version_words;
  const auto* known = std::ranges::find(words, word.value_or(0));
  if (known == words.end()) {
    throw Error(diag::invalid_gcov_version, "'{}' is none of 1, 2, 3 and 407*", text);
  }
  return static_cast<Encoding>(known - words.begin());
}

void declare_options(OptionTable& table, FamilySettings& settings, Command command) {
  auto& options = settings.of<Options>();
  if (command != Command::merge) {
    declare_reading_options(table, options, command);
    return;
  }
  declare_llvm_options(table, options.remapping, options.emit.filter, options.emit.thresholds,
                       [&](LlvmFormat format) { set_encoding(encoding_for(format), options); });
  OptionGroup result = table.group("Sample profiles", ActsOn::result);
  Option& version = result.value(
      "gcov-version", "N", [&](Text text) { set_encoding(parse_gcov_version(text), options); },
      "write GCC's AutoFDO version 1 (GCC 5 to 11), 2 (12 to 15), 3 (16) or 407* (default: the inputs')");
  version.choices = {"1", "2", "3", "407"};
  declare_discriminators(result, options);
  result.flag("wrap-counts", options.emit.wrap_counts,
              "let a sum that overflows wrap modulo 2^64, not saturate");
  declare_size_options(result, options.emit);
  result.choice<Nesting>(
      "convert-sample-profile-layout", "KIND", {{"flat", Nesting::flat}, {"nest", Nesting::nested}},
      [&](Nesting nesting) { options.emit.nesting = nesting; },
      "flat: make functions of inlined callees and of contexts; nest: make inlined callees of contexts");
  result.flag("generate-merged-base-profiles", options.emit.keeps_base_profiles,
              "when nesting, also add each inlined context to the function of its name");
  declare_reading_options(table, options, command);
  declare_extbinary_options(result, options.emit);
  result.list_file(
      "prof-sym-list", [&](Text name) { options.emit.extra_symbols.push_back(name); },
      "add the names in FILE, one on each line, to the symbol list");
  declare_path_prefixes(table, options.path_prefixes);
}

}  // namespace profuse::sample
