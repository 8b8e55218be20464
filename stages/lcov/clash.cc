#include "stages/lcov/clash.h"

#include "formats/common/text.h"

namespace profuse::lcov {

std::string Clash::describe(std::string_view path) const {
  std::string what = fmt::format("{} has two versions", path);
  if (first.site.kind == Fingerprint::Kind::checksum)
    what = fmt::format("line {} of {} has two checksums", first.site.line, path);
  if (first.site.kind == Fingerprint::Kind::condition)
    what =
        fmt::format("condition {} on line {} of {} has two texts", first.site.index, first.site.line, path);
  return fmt::format("{}, '{}' and '{}'", what, excerpt(first.text->text), excerpt(second.text->text));
}

std::optional<Clash> find_clash(const std::vector<Fingerprint>& fingerprints) {
  const auto first = std::ranges::adjacent_find(fingerprints, {}, &Fingerprint::site);
  if (first == fingerprints.end()) return std::nullopt;
  std::vector<Fingerprint> rivals(
      first, std::ranges::upper_bound(fingerprints, first->site, {}, &Fingerprint::site));
  std::ranges::sort(rivals, {},
                    [](const Fingerprint& rival) { return std::pair(rival.origin, rival.text->text); });
  return Clash{rivals[0], rivals[1]};
}

}  // namespace profuse::lcov
