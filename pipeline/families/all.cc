#include "pipeline/families/instr.h"
#include "pipeline/family.h"

namespace profuse {

Mergers make_mergers(const MergeOptions& options, size_t lanes) {
  Mergers mergers;
  mergers.push_back(std::make_unique<MergerOf<InstrFamily>>(options, lanes));
  return mergers;
}

}  // namespace profuse
