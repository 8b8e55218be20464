// The names of functions and vtables, by the hashes with which value sites and traces refer to them.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/instr/profile.h"

namespace profuse::instr {

struct Directory {
  // Returns an empty string for a name that the profile does not have.
  [[nodiscard]] std::string_view name_of(u64 hash) const {
    const auto found = names.find(hash);
    return found != names.end() ? found->second : std::string_view();
  }

  absl::flat_hash_map<u64, std::string_view> names;
};

}  // namespace profuse::instr
