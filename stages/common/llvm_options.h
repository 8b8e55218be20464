// The options that LLVM's tools take for more than one kind of profile. Each such family declares them
// through this, and keeps its own copy of the values.
#pragma once

#include <functional>

#include "stages/common/name_filter.h"
#include "stages/common/option_table.h"
#include "stages/common/remapping.h"
#include "stages/common/thresholds.h"

namespace profuse {

enum class LlvmFormat : u8 { text, extbinary, binary };

void declare_llvm_options(OptionTable& table, Remapping& remapping, NameFilter& filter,
                          Thresholds& thresholds, const std::function<void(LlvmFormat)>& choose_format);

}  // namespace profuse
