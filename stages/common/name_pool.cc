#include "stages/common/name_pool.h"

#include <algorithm>

namespace profuse {
namespace {

constexpr size_t names_in_a_task = 256;

}  // namespace

const Name* NamePool::Shard::intern(u64 key, const Name& wanted) {
  for (;; ++key) {
    const auto found = names.find(key);
    if (found == names.end()) break;
    if (found->second->text == wanted.text) return found->second;
  }
  auto* block = static_cast<char*>(memory.allocate(sizeof(Name) + wanted.text.size(), alignof(Name)));
  char* text = block + sizeof(Name);
  std::ranges::copy(wanted.text, text);
  return names[key] = new (block) Name{wanted.hash, {text, wanted.text.size()}};
}

// Looking up a name costs two cache misses, so each step is done for many names at once, with prefetching.
std::vector<const Name*> NamePool::find(std::span<const std::string_view> texts, std::span<const u64> keys) {
  std::vector<const Name*> names(texts.size());
  shards_.add_groups(
      texts.size(), [&](size_t i) { return keys[i]; },
      [&](const Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) shard.names.prefetch(keys[i]);
        for (const u32 i : members) {
          if (const auto found = shard.names.find(keys[i]); found != shard.names.end())
            names[i] = found->second;
        }
      });
  parallel_for_batches(texts.size(), names_in_a_task, [&](size_t first, size_t last) {
    constexpr size_t ahead = 8;
    for (size_t i = first; i < last; ++i) {
      if (i + ahead < last && names[i + ahead] != nullptr)
        prefetch(names[i + ahead], sizeof(Name) + texts[i + ahead].size());
      if (names[i] != nullptr && names[i]->text != texts[i]) names[i] = nullptr;
    }
  });
  return names;
}

std::vector<const Name*> NamePool::intern(std::span<const std::string_view> texts) {
  std::vector<u64> keys(texts.size());
  parallel_for_batches(texts.size(), names_in_a_task, [&](size_t first, size_t last) {
    for (size_t i = first; i < last; ++i) keys[i] = fast_hash(texts[i]);
  });
  std::vector<const Name*> names = find(texts, keys);

  std::vector<size_t> places;
  std::vector<std::string_view> unknown;
  std::vector<u64> hashes;
  u64 size = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (names[i] != nullptr) continue;
    places.push_back(i);
    unknown.push_back(texts[i]);
    hashes.push_back(keys[i]);
    size += texts[i].size();
  }
  text_size_.fetch_add(size, std::memory_order_relaxed);
  parallel_for_batches(hash_each_ != nullptr ? unknown.size() : 0, names_in_a_task,
                       [&](size_t first, size_t last) {
                         hash_each_(std::span(unknown).subspan(first, last - first), &hashes[first]);
                       });
  shards_.add_groups(
      unknown.size(), [&](size_t i) { return keys[places[i]]; },
      [&](Shard& shard, std::span<const u32> members) {
        for (const u32 i : members) prefetch(unknown[i].data(), unknown[i].size());
        for (const u32 i : members) names[places[i]] = shard.intern(keys[places[i]], {hashes[i], unknown[i]});
      });
  return names;
}

}  // namespace profuse
