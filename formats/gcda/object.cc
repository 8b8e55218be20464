#include "formats/gcda/object.h"

#include <array>

#include "formats/common/counts.h"
#include "formats/common/grouping.h"

namespace profuse::gcda {

std::string_view name_of(Kind kind) {
  constexpr std::array names = {"arcs",    "interval", "pow2",          "topn",       "indirect_call",
                                "average", "ior",      "time_profiler", "conditions", "paths"};
  return names.at(static_cast<size_t>(kind));
}

bool Shape::is_for_optimising() const {
  return std::ranges::any_of(kinds, [](Kind kind) { return kind > Kind::arcs && kind < Kind::conditions; });
}

bool Object::is_written_as_clang() const {
  if (layout != Layout::bare) return layout == Layout::clang;
  return shape.version.major() < oldest_gcc || (shape.version == clang_version && !shape.is_for_optimising());
}

void fold(Site& site) {
  sort_and_combine(
      site.values, [](const Site::Value& value) { return value.value; },
      [](Site::Value& sum, const Site::Value& other) { add_to(sum.count, other.count); });
  site.folded = site.values.size();
}

}  // namespace profuse::gcda
