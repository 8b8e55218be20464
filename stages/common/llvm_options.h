// The options that LLVM's tools take for more than one kind of profile. Each such family declares them
// through this, and keeps its own copy of the values.
#pragma once

#include <functional>

#include "stages/common/name_filter.h"
#include "stages/common/option_table.h"
#include "stages/common/remapping.h"

namespace profuse {

enum class LlvmFormat : u8 { text, extbinary, binary };

inline void declare_llvm_options(OptionTable& table, Remapping& remapping, NameFilter& filter,
                                 const std::function<void(LlvmFormat)>& choose_format) {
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
}

}  // namespace profuse
