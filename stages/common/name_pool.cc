#include "stages/common/name_pool.h"

#include <algorithm>

namespace profuse {
namespace {

// A batch goes through every step on one thread, while its texts are in that core's cache.
constexpr size_t names_in_a_batch = 2048;

}  // namespace

// Another thread may have added the name meanwhile. The wanted copy is then wasted.
const Name* NamePool::Shard::intern(u64 key, const Name* wanted) {
  for (;; ++key) {
    const auto [found, is_new] = names.try_emplace(key, wanted);
    if (is_new || found->second->text == wanted->text) return found->second;
  }
}

// Looking up a name costs two cache misses, so each step is done for many names at once, with prefetching.
void NamePool::find(std::span<const std::string_view> texts, std::span<const u64> keys,
                    std::span<const Name*> names) {
  shards_.add_groups_here(
      texts.size(), [&](size_t i) { return keys[i]; },
      [&](const Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) shard.names.prefetch(keys[i]);
        for (const u32 i : members) {
          if (const auto found = shard.names.find(keys[i]); found != shard.names.end())
            names[i] = found->second;
        }
      });
  constexpr size_t ahead = 8;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (i + ahead < texts.size() && names[i + ahead] != nullptr)
      prefetch(names[i + ahead], sizeof(Name) + texts[i + ahead].size());
    if (names[i] != nullptr && names[i]->text != texts[i]) names[i] = nullptr;
  }
}

void NamePool::intern_batch(std::span<const std::string_view> texts, std::span<const Name*> names,
                            Novelty& novelty) {
  std::vector<u64> keys(texts.size());
  std::ranges::transform(texts, keys.begin(), fast_hash);
  find(texts, keys, names);

  absl::flat_hash_map<u64, u32> first_with_key;
  std::vector<std::pair<u32, u32>> repeats;
  std::vector<u32> places;
  std::vector<std::string_view> unknown;
  std::vector<u64> hashes;
  size_t size = 0;
  first_with_key.reserve(std::ranges::count(names, nullptr));
  for (u32 i = 0; i < texts.size(); ++i) {
    if (names[i] != nullptr) continue;
    if (const u32 first = first_with_key.try_emplace(keys[i], i).first->second;
        first != i && texts[first] == texts[i]) {
      repeats.emplace_back(i, first);
      continue;
    }
    places.push_back(i);
    unknown.push_back(texts[i]);
    hashes.push_back(keys[i]);
    size += sizeof(Name) + Arena::aligned(texts[i].size());
  }
  if (unknown.empty()) return;
  novelty.names += unknown.size();
  novelty.text_size += size - unknown.size() * sizeof(Name);
  if (hash_each_ != nullptr) hash_each_(unknown, hashes.data());
  char* block = memory_.allocate(size);
  for (size_t i = 0; i < unknown.size(); ++i) {
    char* text = block + sizeof(Name);
    std::ranges::copy(unknown[i], text);
    names[places[i]] = new (block) Name{hashes[i], {text, unknown[i].size()}};
    block = text + Arena::aligned(unknown[i].size());
  }
  shards_.add_groups_here(
      places.size(), [&](size_t i) { return keys[places[i]]; },
      [&](Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) shard.names.prefetch(keys[places[i]]);
        for (const u32 i : members) names[places[i]] = shard.intern(keys[places[i]], names[places[i]]);
      });
  for (const auto& [repeat, first] : repeats) names[repeat] = names[first];
}

std::vector<const Name*> NamePool::intern(std::span<const std::string_view> texts, Novelty& novelty) {
  std::vector<const Name*> names(texts.size());
  parallel_for_batches(texts.size(), names_in_a_batch, [&](size_t first, size_t last) {
    intern_batch(texts.subspan(first, last - first), std::span(names).subspan(first, last - first), novelty);
  });
  return names;
}

}  // namespace profuse
