#include "stages/common/llvm_options.h"

#include "formats/common/error.h"
#include "formats/common/text.h"

namespace profuse::diag {
constexpr Diagnostic invalid_remapping{"invalid-remapping"};
}  // namespace profuse::diag

namespace profuse {

namespace {

// If several lines rename one name, the first wins.
void add_remapping(std::string_view line, Remapping& remapping) {
  const size_t space = line.find_first_of(" \t");
  const std::string_view new_name = space == std::string_view::npos ? "" : trim(line.substr(space));
  if (new_name.empty() || new_name.find_first_of(" \t") != std::string_view::npos) {
    throw Error(diag::invalid_remapping, "'{}' is not OLD NEW: two names, with a space between them",
                excerpt(line));
  }
  remapping.emplace(line.substr(0, space), new_name);
}

}  // namespace

void declare_llvm_options(OptionTable& table, Remapping& remapping, NameFilter& filter,
                          Thresholds& thresholds, const std::function<void(LlvmFormat)>& choose_format) {
  constexpr const char* title = "Instrumentation and sample profiles";
  table.group(title, ActsOn::inputs)
      .list_file(
          "remapping-file,r", [&](Text line) { add_remapping(line, remapping); },
          "rename functions: FILE has OLD NEW on each line");

  OptionGroup result = table.group(title, ActsOn::result);
  result.value(
      "function", "REGEX", [&](Text text) { filter.include(text); },
      "keep only the functions whose names match");
  result.value(
      "no-function", "REGEX", [&](Text text) { filter.exclude(text); },
      "leave out the functions whose names match");
  const auto choosing = [&](LlvmFormat format) {
    return [choose_format, format](bool is_set) {
      if (is_set) choose_format(format);
    };
  };
  result.flag("text", choosing(LlvmFormat::text), "write LLVM's text form");
  result.flag("extbinary", choosing(LlvmFormat::extbinary), "write extbinary samples, or indexed counts");
  result.flag("binary", choosing(LlvmFormat::binary), "write raw binary samples, or indexed counts");
  declare_hot_threshold(result, thresholds);
  declare_cold_threshold(result, thresholds);
}

}  // namespace profuse
