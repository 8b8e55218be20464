#include "pipeline/cli/sample_options.h"

#include "formats/common/text.h"
#include "formats/sample/gcov.h"

namespace profuse::cli {
namespace {

using Text = const std::string&;

void set_discriminators(Text mode, MergeOptions& options) {
  if (mode != "keep" && mode != "fold" && mode != "scale") throw Error("'{}' is none of keep, fold and scale", mode);
  options.sample.fold = mode != "keep";
  options.scale_discriminators = mode == "scale";
}

std::pair<std::string, std::string> parse_prefix_rule(Text text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0) throw Error("'{}' is not OLD=NEW", text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace

sample::Encoding parse_gcov_version(const std::string& text) {
  if (text == "407*" || text == "407") return sample::Encoding::gcov_407;
  const std::optional<u32> word =
      text.starts_with("0x") ? parse_number<u32>(std::string_view(text).substr(2), 16) : parse_number<u32>(text);
  const auto& words = sample::gcov::version_words;
  const auto* known = std::ranges::find(words, word.value_or(0));
  if (known == words.end()) {
    throw Error("'{}' is none of 1, 2, 3 and 407*", text)
        .with_cure("GCC 5 to 11 read version 1, GCC 12 to 15 version 2, and GCC 16 version 3");
  }
  return static_cast<sample::Encoding>(known - words.begin());
}

void declare_sample_options(OptionTable& table, MergeOptions& options) {
  table.value(
      "gcov-version", "N", [&](Text text) { options.sample.encoding = parse_gcov_version(text); },
      "write GCC's AutoFDO version 1 (GCC 5 to 11), 2 (12 to 15), 3 (16) or 407* (default: the inputs')");
  table.mark_final();
  table.value(
      "discriminators", "MODE", [&](Text mode) { set_discriminators(mode, options); },
      "keep them; fold each to its base; or scale by multiplicity and then fold (default: fold for "
      "version 3, else keep)");
  table.repeatable(
      "path-prefix-map", "OLD=NEW",
      [&](Text text) { options.sample_renaming.path_prefixes.push_back(parse_prefix_rule(text)); },
      "take source files under the directory OLD to be under NEW");
  table.value(
      "min-function-count", "N", [&](Text text) { options.sample.least_total = parse_in_range(text, 0, saturated); },
      "leave out functions whose merged total is below N");
  table.mark_final();
  table.flag("wrap-counts", options.sample.wrap_counts, "let a sum that overflows wrap modulo 2^64, not saturate");
  table.mark_final();
}

}  // namespace profuse::cli
