#include "stages/gcda/emit/conflicts.h"

#include <fmt/ranges.h>

#include "formats/common/grouping.h"
#include "formats/common/text.h"
#include "stages/gcda/decode.h"

namespace profuse::diag {
constexpr Diagnostic object_changed{
    "object-changed",
    "merge only the runs of one build; --max-skipped=N or --failure-mode=all keeps the build with the most "
    "runs; --current keeps today's",
    Topic::conflict};
constexpr Diagnostic stamps_differ{
    "stamps-differ", "gcov reads it only with the .gcno file of that build; --current chooses the build"};
constexpr Diagnostic paths_unmatched{
    "paths-unmatched",
    "files match by their path in a root; name the directory that holds the runs with --roots, "
    "as DIR or ARCHIVE:DIR"};
}  // namespace profuse::diag

namespace profuse::gcda {
namespace {

bool has_one_path(const Sum& a, const Sum& b) { return a.path == b.path; }

std::span<const u32> sizes_of(const Shape& shape, size_t function) {
  return std::span(shape.sizes).subspan(function * shape.kinds.size(), shape.kinds.size());
}

std::string kinds_of(const Shape& shape) {
  std::vector<std::string_view> names(shape.kinds.size());
  std::ranges::transform(shape.kinds, names.begin(), name_of);
  return fmt::to_string(fmt::join(names, ", "));
}

// Says how the first shape differs from the second, or returns an empty string if they match.
std::string difference(const Shape& a, const Shape& b) {
  if (a.version != b.version)
    return fmt::format("the first has the version {} and the second {}", a.version.text(), b.version.text());
  if (a.functions.size() != b.functions.size())
    return fmt::format("the first has {} and the second {}", plural(a.functions.size(), "function"),
                       b.functions.size());
  if (a.kinds != b.kinds && !a.kinds.empty() && !b.kinds.empty())
    return fmt::format("the first counts {}, and the second {}", kinds_of(a), kinds_of(b));
  for (size_t i = 0; i < a.functions.size(); ++i) {
    if (a.functions[i].is_placeholder != 0 || b.functions[i].is_placeholder != 0) continue;
    if (a.functions[i] != b.functions[i] || !std::ranges::equal(sizes_of(a, i), sizes_of(b, i)))
      return fmt::format("the function with the ident {} has changed or moved", a.functions[i].ident);
  }
  return a.checksum != b.checksum ? "their checksums differ" : "";
}

void fill_placeholders(Shape& shape, const Shape& other) {
  for (size_t i = 0; i < shape.functions.size(); ++i) {
    if (shape.functions[i].is_placeholder == 0 || other.functions[i].is_placeholder != 0) continue;
    shape.functions[i] = other.functions[i];
    std::ranges::copy(sizes_of(other, i), &shape.sizes[i * shape.kinds.size()]);
  }
}

size_t placeholders_in(const Sum& sum) {
  return static_cast<size_t>(std::ranges::count(sum.object.shape.functions, 1, &Function::is_placeholder));
}

bool is_better(const Sum& a, const Sum& b) {
  return std::tie(b.object.runs, b.object.stamp, a.object.shape) <
         std::tie(a.object.runs, a.object.stamp, b.object.shape);
}

// A placeholder matches any function, so a shape may match two that conflict. It goes to the better one.
void rank_one_path(std::span<Sum> sums, Merged& out) {
  std::ranges::sort(sums, is_better);
  std::vector<std::pair<size_t, size_t>> order(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) order[i] = {placeholders_in(sums[i]), i};
  std::ranges::sort(order);
  const size_t first = out.size();
  for (const auto& [placeholders, index] : order) {
    Sum& sum = sums[index];
    const std::span<Sum> candidates = std::span(out).subspan(placeholders > 0 ? first : out.size());
    const auto match = std::ranges::find_if(candidates, [&](const Sum& other) {
      return difference(other.object.shape, sum.object.shape).empty();
    });
    if (match == candidates.end()) {
      out.push_back(std::move(sum));
      continue;
    }
    fill_placeholders(match->object.shape, sum.object.shape);
    match->add(sum, 1);
    std::ranges::sort(match->sources);
  }
  std::ranges::sort(std::span(out).subspan(first), is_better);
}

std::string standing_of(const Sum& sum) {
  return fmt::format("{} and the stamp {:#010x}", plural(sum.object.runs, "run"), sum.object.stamp);
}

InputIndex first_input(const Sum& sum) { return sum.sources.front().input; }

// One build of an object file has one stamp, wherever its runs were put. Stamps are all alike under
// -frandom-seed, so the shapes must agree too.
void report_unmatched(const Merged& merged, Diagnostics& diagnostics) {
  absl::flat_hash_map<std::tuple<std::string, u32, u64>, const Sum*> seen;
  for (const Sum& sum : merged) {
    const Object& object = sum.object;
    if (object.shape.functions.empty()) continue;
    const auto [known, is_new] = seen.try_emplace(
        {sum.path.substr(sum.path.rfind('/') + 1), object.stamp, hash_of(object.shape)}, &sum);
    if (is_new) continue;
    diagnostics.warn_once(
        Message(diag::paths_unmatched,
                "{} and {} are from one object file, but their paths differ, so they are not added",
                known->second->path, sum.path));
  }
}

}  // namespace

void rank_shapes(Merged& merged) {
  Merged ranked;
  ranked.reserve(merged.size());
  for_each_run(std::span(merged), has_one_path, [&](std::span<Sum> sums) { rank_one_path(sums, ranked); });
  merged = std::move(ranked);
}

void report_conflicts(const Merged& merged, Severity severity, Diagnostics& diagnostics) {
  for_each_run(std::span(merged), has_one_path, [&](std::span<const Sum> sums) {
    for (const Sum& other : sums.subspan(1)) {
      const auto [a, b] = std::minmax(
          sums.front(), other, [](const Sum& x, const Sum& y) { return first_input(x) < first_input(y); });
      const std::string what = difference(a.object.shape, b.object.shape);
      if (what.empty()) continue;
      diagnostics.conflict(Message(diag::object_changed, "{} is from two builds: {}", a.path, what),
                           first_input(a), first_input(b), severity);
    }
  });
}

std::vector<Outvoted> take_outvoted(Merged& merged) {
  std::vector<Outvoted> outvoted;
  Merged kept;
  for_each_run(std::span(merged), has_one_path, [&](std::span<Sum> sums) {
    const Sum& best = kept.emplace_back(std::move(sums.front()));
    for (const Sum& other : sums.subspan(1)) {
      const Message reason(diag::object_changed, "{} is from a build with {}, and one with {} is kept: {}",
                           other.path, standing_of(other), standing_of(best),
                           difference(other.object.shape, best.object.shape));
      for (const Source& source : other.sources)
        outvoted.push_back({source.input, source.files, source.bytes, format_of(other.object.shape), reason});
    }
  });
  merged = std::move(kept);
  return outvoted;
}

void report_oddities(const Merged& merged, Diagnostics& diagnostics) {
  for (const Sum& sum : merged) {
    if (sum.smallest_stamp == sum.object.stamp) continue;
    diagnostics.warn_once(
        Message(diag::stamps_differ,
                "{} is from several builds of the same code, and gets the largest stamp, {:#010x}", sum.path,
                sum.object.stamp));
  }
  report_unmatched(merged, diagnostics);
}

}  // namespace profuse::gcda
