#include "formats/instr/repeated_values.h"

#include <absl/container/flat_hash_set.h>

namespace profuse::diag {
constexpr Diagnostic repeated_value{"repeated-value",
                                    "the program may have written over its profile, or its threads raced"};
}  // namespace profuse::diag

namespace profuse::instr {

const FunctionValue* find_repeated_size(std::span<const FunctionValue> values) {
  absl::flat_hash_set<u64> sizes;
  for (size_t i = 1; i < values.size(); ++i) {
    const FunctionValue& value = values[i];
    const FunctionValue& previous = values[i - 1];
    if (value.seen.site.kind != memory_size) continue;
    if (value.function != previous.function || value.seen.site != previous.seen.site) {
      sizes.clear();
      continue;
    }
    sizes.insert(previous.seen.value);
    if (sizes.contains(value.seen.value)) return &value;
  }
  return nullptr;
}

Message repeated_size(std::string_view function, const SiteValue& value) {
  return {diag::repeated_value, "{}: memory site {} has the size {} twice, and the counts are added",
          function, value.site.index, value.value};
}

}  // namespace profuse::instr
