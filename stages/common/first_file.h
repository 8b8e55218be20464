// Lets one file fill a shared cache before the others are decoded. Without that, every thread would parse its
// first file in full.
#pragma once

#include <optional>

#include "formats/common/counts.h"
#include "stages/common/decode_cache.h"

namespace profuse {

class FirstFile {
 public:
  explicit FirstFile(WaitTimer waits = {}) : turn_(saturated, waits) {}

  // Returns decode(). While the first call runs, later ones wait, and help with its parallel loops.
  template <class Decode>
  auto decode(const Decode& decode_file) {
    std::optional<decltype(decode_file())> result;
    if (!is_over_.load(std::memory_order_relaxed)) {
      turn_.find_or_decode(
          0, [](const Done& /*done*/) { return true; },
          [&] {
            result.emplace(decode_file());
            return std::make_shared<const Done>();
          });
      is_over_.store(true, std::memory_order_relaxed);
    }
    return result ? std::move(*result) : decode_file();
  }

 private:
  struct Done : Cacheable {
    static u64 memory() { return 0; }
    static u64 surplus() { return 0; }
  };

  DecodeCache<Done> turn_;
  std::atomic<bool> is_over_ = false;
};

}  // namespace profuse
