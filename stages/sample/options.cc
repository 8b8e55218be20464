#include "stages/sample/options.h"

#include "formats/common/text.h"
#include "formats/sample/gcov.h"

namespace profuse::diag {
constexpr Diagnostic invalid_gcov_version{
    "invalid-gcov-version", "GCC 5 to 11 read version 1, GCC 12 to 15 version 2, and GCC 16 version 3"};
}  // namespace profuse::diag

namespace profuse::cli {
namespace {

void set_discriminators(Text mode, MergeOptions& options) {
  enum class Mode : u8 { keep, fold, scale };
  const auto chosen =
      parse_choice<Mode>(mode, {{"keep", Mode::keep}, {"fold", Mode::fold}, {"scale", Mode::scale}});
  options.sample.fold = chosen != Mode::keep;
  options.scale_discriminators = chosen == Mode::scale;
}

std::pair<std::string, std::string> parse_prefix_rule(Text text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    throw Error(diag::invalid_value, "'{}' is not OLD=NEW", text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

sample::Nesting parse_nesting(Text layout) {
  return parse_choice<sample::Nesting>(layout,
                                       {{"flat", sample::Nesting::flat}, {"nest", sample::Nesting::nested}});
}

void declare_extbinary_options(OptionParser& table, sample::EmitOptions& emit) {
  const auto final_flag = [&](const char* name, bool& target, const char* help) {
    table.flag(name, target, help);
    table.mark_final();
  };
  final_flag("use-md5", emit.layout.hashes_names, "store names as their MD5");
  final_flag("compress-all-sections", emit.layout.compresses, "compress each section");
  final_flag("gen-partial-profile", emit.layout.is_partial,
             "say that a function with no samples need not be cold");
  final_flag("split-layout", emit.layout.is_split,
             "put functions with no inlined callees in a section of their own, or in text mark them !Flat");
  final_flag("extbinary-write-vtable-type-prof", emit.keeps_vtables,
             "write vtable counts, which LLVM 21 and older cannot read (default: true)");
  table.flag(
      "drop-profile-symbol-list", [&](bool drops) { emit.keeps_symbol_lists = !drops; },
      "leave out the inputs' symbol lists");
  table.mark_final();
}

}  // namespace

void choose_encoding(sample::Encoding encoding, MergeOptions& options) {
  if (options.sample.encoding.value_or(encoding) != encoding)
    throw Error(diag::invalid_value, "another option has chosen the output's format");
  options.sample.encoding = encoding;
  options.instr.as_text = encoding == sample::Encoding::text;
}

sample::Encoding parse_gcov_version(const std::string& text) {
  if (text == "407*" || text == "407") return sample::Encoding::gcov_407;
  const std::optional<u32> word = text.starts_with("0x")
                                      ? parse_number<u32>(std::string_view(text).substr(2), 16)
                                      : parse_number<u32>(text);
  const auto& words = sample::gcov::version_words;
  const auto* known = std::ranges::find(words, word.value_or(0));
  if (known == words.end()) {
    throw Error(diag::invalid_gcov_version, "'{}' is none of 1, 2, 3 and 407*", text);
  }
  return static_cast<sample::Encoding>(known - words.begin());
}

void declare_sample_options(OptionParser& table, MergeOptions& options) {
  table.value(
      "gcov-version", "N", [&](Text text) { choose_encoding(parse_gcov_version(text), options); },
      "write GCC's AutoFDO version 1 (GCC 5 to 11), 2 (12 to 15), 3 (16) or 407* (default: the inputs')");
  table.mark_final();
  table.value(
      "discriminators", "MODE", [&](Text mode) { set_discriminators(mode, options); },
      "keep them; fold each to its base; or scale by multiplicity and then fold (default: fold for "
      "version 3, else keep)");
  table.repeatable(
      "path-prefix-map", "OLD=NEW",
      [&](Text text) { options.path_prefixes.push_back(parse_prefix_rule(text)); },
      "take source files under the directory OLD to be under NEW");
  table.value(
      "min-function-count", "N",
      [&](Text text) { options.sample.least_total = parse_in_range(text, 0, saturated); },
      "leave out functions whose merged total is below N");
  table.mark_final();
  table.flag("wrap-counts", options.sample.wrap_counts,
             "let a sum that overflows wrap modulo 2^64, not saturate");
  table.mark_final();
  table.value(
      "keep-hottest", "N",
      [&](Text text) { options.sample.most_functions = parse_in_range(text, 1, saturated); },
      "keep only the N functions with the largest totals");
  table.mark_final();
  table.value(
      "convert-sample-profile-layout", "KIND",
      [&](Text layout) { options.sample.nesting = parse_nesting(layout); },
      "flat: make functions of inlined callees and of contexts; nest: make inlined callees of contexts");
  table.mark_final();
  table.flag("profile-isfs", options.marks_flow_sensitive,
             "the inputs have flow-sensitive discriminators, which only extbinary records");
  declare_extbinary_options(table, options.sample);
}

}  // namespace profuse::cli
