// The counts of one sample profile, for `blame`: its positions, at every depth. A function counts as run
// where it is inlined too.
#pragma once

#include "formats/sample/records.h"
#include "stages/inspect/tally.h"

namespace profuse::sample {

// `symbols` has the pooled symbol for each of records.symbols.
void tally(const Records& records, std::span<const Symbol* const> symbols, Tally& tally);
void tally(std::span<const Function> functions, Tally& tally);

}  // namespace profuse::sample
