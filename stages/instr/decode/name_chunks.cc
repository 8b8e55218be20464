#include "stages/instr/decode/name_chunks.h"

namespace profuse::instr {

// A large program has a chunk for each of its object files, and most are too small to be a task.
std::vector<std::vector<HashedName>> ChunkReader::read(std::span<const NameChunk> chunks,
                                                       NamePool::Novelty& novelty) {
  constexpr size_t bytes_in_a_batch = size_t{48} << 10U;
  std::vector<std::span<const NameChunk>> batches;
  while (!chunks.empty()) {
    size_t count = 0;
    for (size_t size = 0; count < chunks.size() && size < bytes_in_a_batch; ++count)
      size += chunks[count].payload.size();
    batches.push_back(chunks.first(count));
    chunks = chunks.subspan(count);
  }
  std::vector<std::vector<HashedName>> lists(batches.size());
  const u64 text_before = novelty.text_size;
  parallel_for(batches.size(), [&](size_t i) { lists[i] = read_batch(batches[i], novelty); });
  new_text_ += novelty.text_size - text_before;
  return lists;
}

std::vector<HashedName> ChunkReader::read_batch(std::span<const NameChunk> chunks,
                                                NamePool::Novelty& novelty) {
  struct Reading {
    const Cached* cached = nullptr;
    bool was_seen = false;
    Inflated storage;
    size_t count = 0;
  };
  std::vector<Reading> readings(chunks.size());
  std::vector<std::string_view> texts;
  for (size_t i = 0; i < chunks.size(); ++i) {
    Reading& reading = readings[i];
    const u64 key = fast_hash(chunks[i].whole);
    cache_.with_shard(key, [&](Shard& shard) {
      const auto [found, is_new] = shard.try_emplace(key);
      reading.was_seen = !is_new;
      reading.cached = found->second.get();
    });
    if (reading.cached != nullptr && reading.cached->bytes == chunks[i].whole) continue;
    reading.cached = nullptr;
    const size_t first = texts.size();
    chunks[i].append_names(reading.storage, texts);
    reading.count = texts.size() - first;
    for (const std::string_view text : std::span(texts).subspan(first))
      limits_->check_name(text, chunks[i].place);
  }

  const std::vector<const Name*> pooled = pool_->intern(texts, novelty);
  std::vector<HashedName> names;
  names.reserve(texts.size());
  for (size_t i = 0, next = 0; i < chunks.size(); ++i) {
    const Reading& reading = readings[i];
    if (reading.cached != nullptr)
      names.insert(names.end(), reading.cached->names.begin(), reading.cached->names.end());
    for (const size_t end = next + reading.count; next < end; ++next)
      names.emplace_back(pooled[next]->hash, pooled[next]);
    if (reading.was_seen && reading.cached == nullptr) keep(chunks[i], std::span(names).last(reading.count));
  }
  return names;
}

// The cache stays smaller than the names themselves, which it could outgrow if chunks only grouped them
// differently.
void ChunkReader::keep(const NameChunk& chunk, std::span<const HashedName> names) {
  constexpr u64 least_room = u64{1} << 20U;
  const u64 size = sizeof(Cached) + chunk.whole.size() + names.size_bytes();
  if (used_ + size > std::min(budget_, least_room + new_text_ / 2)) return;
  used_ += size;
  auto cached =
      std::make_unique<const Cached>(Cached{std::string(chunk.whole), {names.begin(), names.end()}});
  const u64 key = fast_hash(chunk.whole);
  cache_.with_shard(key, [&](Shard& shard) {
    if (!shard[key]) shard[key] = std::move(cached);
  });
}

void ChunkReader::clear() {
  for (size_t i = 0; i < shard_count; ++i) Shard().swap(cache_[i]);
}

}  // namespace profuse::instr
