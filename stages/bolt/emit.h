// The emit stage for BOLT's two forms.
#pragma once

#include "stages/bolt/merge/fdata.h"
#include "stages/bolt/merge/yaml.h"
#include "stages/write/artefact.h"

namespace profuse::diag {
inline constexpr Diagnostic bolt_headers_differ{
    "bolt-headers-differ", "check that the profiles were taken in one way, on one binary", Topic::conflict};
}  // namespace profuse::diag

namespace profuse::bolt {

enum class Ranking : u8 { none, executions, branches };

struct EmitOptions {
  bool bolted_header_first = false;  // as merge-fdata writes it, although llvm-bolt cannot read that
  bool joins_events = false;         // the header names the events of all inputs, and not those of one
  bool withhold_yaml = false;
  Ranking ranking = Ranking::none;  // of a YAML profile's functions
};

// The lines are sorted bytewise, which also puts the memory lines last.
Artefact emit_fdata(MergedFdata merged, const EmitOptions& options, Diagnostics& diagnostics);

// Conflicts between the inputs are errors in `diagnostics`.
Artefact emit_yaml(MergedYaml merged, const EmitOptions& options, Diagnostics& diagnostics);

// Returns one of the inputs' values for a header field: the first in byte order that is neither empty nor
// "<unknown>". Warns if the values differ.
std::string choose_one(const std::set<std::string>& values, std::string_view field, Diagnostics& diagnostics);

// Applies llvm-bolt's ceiling to a count of `function`.
void cap(u64& count, std::string_view function, Diagnostics& diagnostics);

}  // namespace profuse::bolt
