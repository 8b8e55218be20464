#include "stages/common/name_pool.h"

#include <algorithm>

namespace profuse {

const Name* NamePool::Shard::intern(const Entry& wanted, Hash hash) {
  if (const auto found = names.find(wanted); found != names.end()) return found->name;
  auto* block = static_cast<char*>(memory.allocate(sizeof(Name) + wanted.text.size(), alignof(Name)));
  char* text = block + sizeof(Name);
  std::ranges::copy(wanted.text, text);
  const Name* copy = new (block) Name{hash(wanted.text), {text, wanted.text.size()}};
  names.insert({wanted.fast_hash, copy->text, copy});
  return copy;
}

std::vector<const Name*> NamePool::intern(std::span<const std::string_view> texts) {
  constexpr size_t names_in_a_task = 256;
  std::vector<u64> hashes(texts.size());
  in_batches(texts.size(), names_in_a_task, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) hashes[i] = fast_hash(texts[i]);
  });
  std::vector<const Name*> names(texts.size());
  shards_.add_groups(
      texts.size(), [&](size_t i) { return hashes[i]; },
      [&](Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) {
          shard.names.prefetch({hashes[i], {}});
          prefetch(texts[i].data(), texts[i].size());
        }
        for (const u32 i : members) names[i] = shard.intern({hashes[i], texts[i]}, hash_);
      });
  return names;
}

}  // namespace profuse
