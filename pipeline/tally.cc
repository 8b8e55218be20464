#include "pipeline/tally.h"

#include <algorithm>

namespace profuse {
namespace {

void keep_first(std::map<std::string, InputIndex>& firsts, const std::string& value, InputIndex input) {
  InputIndex& first = firsts.try_emplace(value, input).first->second;
  first = std::min(first, input);
}

}  // namespace

void Tally::add_merged(const FileFacts& facts, InputIndex input) {
  ++merged;
  ++formats[facts.format];
  for (const Trait& trait : facts.traits) keep_first(traits[trait.conflict], trait.value, input);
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
