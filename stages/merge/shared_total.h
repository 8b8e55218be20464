// The total of the threads' dense sums, which are added to one another before the one total goes to the
// shards.
#pragma once

#include <mutex>
#include <optional>
#include <utility>

namespace profuse {

// Safe to use from any thread.
template <class Sums>
class SharedTotal {
 public:
  // add(sums, other) runs with no lock held, so threads add their pairs side by side.
  template <class Add>
  void add(Sums sums, const Add& add) {
    while (std::optional<Sums> other = take_or_leave(sums)) add(sums, std::move(*other));
  }

  // For when no thread adds any more.
  Sums take() {
    std::optional<Sums> total = std::exchange(total_, std::nullopt);
    if (!total) total.emplace();
    return std::move(*total);
  }

 private:
  std::optional<Sums> take_or_leave(Sums& sums) {
    const std::scoped_lock lock(mutex_);
    if (total_) return std::exchange(total_, std::nullopt);
    total_ = std::move(sums);
    return std::nullopt;
  }

  std::mutex mutex_;
  std::optional<Sums> total_;
};

}  // namespace profuse
