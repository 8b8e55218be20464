#include "pipeline/families/bolt_yaml.h"
#include "pipeline/families/fdata.h"
#include "pipeline/families/instr.h"
#include "pipeline/families/sample.h"
#include "pipeline/family.h"

namespace profuse {

Mergers make_mergers(const FamilyContext& context, size_t lanes) {
  Mergers mergers;
  mergers.push_back(std::make_unique<MergerOf<InstrFamily>>(context, lanes));
  mergers.push_back(std::make_unique<MergerOf<SampleFamily>>(context, lanes));
  mergers.push_back(std::make_unique<MergerOf<BoltYamlFamily>>(context, lanes));
  mergers.push_back(std::make_unique<MergerOf<FdataFamily>>(context, lanes));
  return mergers;
}

}  // namespace profuse
