#include "pipeline/families.h"

#include "stages/bolt/family/fdata.h"
#include "stages/bolt/family/yaml.h"
#include "stages/family.h"
#include "stages/instr/family.h"
#include "stages/sample/family.h"

namespace profuse {
namespace {

template <Family... Each>
struct FamilyList {
  static bool recognises(std::string_view bytes) { return (Each::recognises(bytes) || ...); }

  static Mergers make(const FamilyContext& context, size_t lanes) {
    Mergers mergers;
    (mergers.push_back(std::make_unique<MergerOf<Each>>(context, lanes)), ...);
    return mergers;
  }
};

using Families = FamilyList<InstrFamily, SampleFamily, BoltYamlFamily, FdataFamily>;

}  // namespace

Mergers make_mergers(const FamilyContext& context, size_t lanes) { return Families::make(context, lanes); }

bool is_recognised(std::string_view bytes) { return Families::recognises(bytes); }

}  // namespace profuse
