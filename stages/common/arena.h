// Memory that lasts as long as its owner, for data that threads share and that never moves.
#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace profuse {

// Safe to use from any thread. Each call takes a lock, so ask for many items at once.
class Arena {
 public:
  // The bytes are not initialised, and are aligned as a pointer is.
  char* allocate(size_t size) {
    constexpr size_t block_size = size_t{64} << 10U;
    size = aligned(size);
    const std::scoped_lock lock(mutex_);
    if (size > block_size / 8) return add_block(size);
    if (size > left_) next_ = add_block(left_ = block_size);
    left_ -= size;
    return std::exchange(next_, next_ + size);
  }

  static constexpr size_t aligned(size_t size) { return (size + alignof(void*) - 1) & ~(alignof(void*) - 1); }

  // For when no thread uses the memory any more.
  void clear() {
    blocks_.clear();
    left_ = 0;
  }

 private:
  using Block = char[];  // NOLINT(modernize-avoid-c-arrays)

  char* add_block(size_t size) {
    return blocks_.emplace_back(std::make_unique_for_overwrite<Block>(size)).get();
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;
  char* next_ = nullptr;
  size_t left_ = 0;
};

}  // namespace profuse
