#include "stages/gcda/inspect.h"

#include <fmt/ranges.h>

#include "stages/common/name_pool.h"
#include "stages/gcda/emit/conflicts.h"

namespace profuse::gcda {
namespace {

std::string name_in(const Sum& sum, const Function& function) {
  return fmt::format("{}:{}", sum.path, function.ident);
}

std::span<const u64> arcs_of(const Object& object, size_t function) {
  const std::vector<Kind>& kinds = object.shape.kinds;
  return !kinds.empty() && kinds.front() == Kind::arcs ? object.counters_of(function * kinds.size())
                                                       : std::span<const u64>();
}

std::string spell_site(const Site& site) {
  std::vector<Site::Value> values = site.values;
  std::ranges::sort(values, {},
                    [](const Site::Value& value) { return std::pair(~value.count, value.value); });
  std::string text = fmt::format("total {}{}", site.total, site.has_lost_values ? ", some values lost" : "");
  for (const auto [value, count] : values) text += fmt::format("; {} x {}", count, static_cast<i64>(value));
  return text;
}

std::string detail_of(const Object& object, size_t index) {
  const Function& function = object.shape.functions[index];
  std::string text = fmt::format("  Checksums: {:#010x} of the line, {:#010x} of the CFG\n",
                                 function.line_checksum, function.cfg_checksum);
  for (size_t record = index * object.shape.kinds.size(); const Kind kind : object.shape.kinds) {
    const u32 size = object.shape.sizes[record];
    if (holds(kind) == Holds::sites) {
      for (const Site& site : object.sites_of(record))
        text += fmt::format("  {}: {}\n", name_of(kind), spell_site(site));
    } else if (const std::span<const u64> counters = object.counters_of(record); counters.empty()) {
      if (size > 0) text += fmt::format("  {}: {} x 0\n", name_of(kind), size);
    } else if (holds(kind) == Holds::bits) {
      text += fmt::format("  {}: {:#x}\n", name_of(kind), fmt::join(counters, " "));
    } else {
      text += fmt::format("  {}: {}\n", name_of(kind), fmt::join(counters, " "));
    }
    ++record;
  }
  return text;
}

FunctionDigest digest_of(const Sum& sum, size_t index, const InspectOptions& wanted) {
  const Function& function = sum.object.shape.functions[index];
  FunctionDigest digest{name_in(sum, function)};
  digest.version =
      absl::HashOf(function.cfg_checksum, sum.object.shape.sizes[index * sum.object.shape.kinds.size()]);
  for (u64 arc = 0; const u64 count : arcs_of(sum.object, index))
    digest.add(absl::HashOf(digest.version, arc++), count, wanted);
  if (wanted.details(digest.name)) digest.detail = detail_of(sum.object, index);
  return digest;
}

}  // namespace

Inspection inspect(Merged merged, const InspectOptions& wanted, Diagnostics& diagnostics) {
  rank_shapes(merged);
  report_conflicts(merged, Severity::warning, diagnostics);
  Inspection inspection{"gcov arcs"};
  std::set<std::string_view> paths;
  u64 runs = 0;
  for (Sum& sum : merged) {
    paths.insert(sum.path);
    runs = std::max(runs, sum.object.runs);
    for (Site& site : sum.object.sites) fold(site);
    for (size_t i = 0; i < sum.object.shape.functions.size(); ++i) {
      if (sum.object.shape.functions[i].is_placeholder == 0)
        inspection.functions.push_back(digest_of(sum, i, wanted));
    }
  }
  inspection.totals = {{"Object files", paths.size()}, {"Runs", runs}};
  return inspection;
}

void tally(const Sum& file, Tally& tally) {
  const u64 path = fast_hash(file.path);
  const bool wants_all = tally.wants(file.path);
  for (size_t i = 0; i < file.object.shape.functions.size(); ++i) {
    const std::span<const u64> arcs = arcs_of(file.object, i);
    if (arcs.empty()) continue;
    const Function& function = file.object.shape.functions[i];
    const bool is_wanted = wants_all || (tally.wants_a_function() && tally.wants(name_in(file, function)));
    for (u64 arc = 0; arc < arcs.size(); ++arc) {
      if (arcs[arc] > 0)
        tally.add(absl::HashOf(path, function.ident, function.cfg_checksum, arc), arcs[arc], is_wanted);
    }
  }
}

}  // namespace profuse::gcda
