#include "stages/lcov/normalise.h"

#include <absl/container/flat_hash_set.h>

#include "stages/lcov/clash.h"

namespace profuse::diag {
constexpr Diagnostic file_has_two_sources{"file-has-two-sources",
                                          "it joins coverage from before and after an edit; give the parts "
                                          "as inputs of their own, or leave it out"};
}  // namespace profuse::diag

namespace profuse::lcov {
namespace {

// The sections are of one source file. Lines count from the start of the tracefile in the result.
std::optional<Clash> find_clash_among(std::span<const DecodedSection* const> sections) {
  if (sections.size() == 1 && !find_clash(sections.front()->layout->records().fingerprints))
    return std::nullopt;
  std::vector<Fingerprint> all;
  absl::flat_hash_set<const Layout*> seen;
  for (const DecodedSection* section : sections) {
    if (!seen.insert(section->layout.get()).second) continue;
    for (const Fingerprint& fingerprint : section->layout->records().fingerprints)
      all.emplace_back(fingerprint).origin.line += section->first_line;
  }
  fold(all);
  return find_clash(all);
}

}  // namespace

void check_sources_agree(const DecodedFile& sections) {
  absl::flat_hash_map<const Name*, std::vector<const DecodedSection*>> by_source;
  for (const DecodedSection& section : sections) {
    if (section.first_line != 0 && !section.layout->records().fingerprints.empty())
      by_source[section.source.path].push_back(&section);
  }
  std::optional<Message> earliest;
  for (const auto& [path, parts] : by_source) {
    const std::optional<Clash> clash = find_clash_among(parts);
    if (!clash || (earliest && earliest->place.number < clash->second.origin.line)) continue;
    earliest = Message(diag::file_has_two_sources, at_line(clash->second.origin.line),
                       "{}; the first is on line {}", clash->describe(path->text), clash->first.origin.line);
  }
  if (earliest) throw Error(std::move(*earliest));
}

}  // namespace profuse::lcov
