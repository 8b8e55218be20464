#include "pipeline/tally.h"

#include <algorithm>

namespace profuse {

void Tally::add_traits(const FileFacts& facts, InputIndex input) {
  for (const Trait& trait : facts.traits) keep_first(traits[{trait.conflict, trait.cure}], trait.value, input);
}

void Tally::add(const Tally& other) {
  finished += other.finished;
  merged += other.merged;
  stored_bytes += other.stored_bytes;
  expanded_bytes += other.expanded_bytes;
  for (const auto& [format, files] : other.formats) formats[format] += files;
  for (const auto& [conflict, firsts] : other.traits) {
    for (const auto& [value, input] : firsts) keep_first(traits[conflict], value, input);
  }
  std::ranges::transform(times, other.times, times.begin(), std::plus<>());
}

}  // namespace profuse
