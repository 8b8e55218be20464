// Formats know no threads. Where one has independent pieces of work, its caller says how to run them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace profuse {

// Calls body(0) to body(count - 1), in any order and possibly at the same time.
using ForEach = void (*)(std::size_t count, const std::function<void(std::size_t)>& body);

inline void serial_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t i = 0; i < count; ++i) body(i);
}

// What make(batch) gives for consecutive batches of `functions`, which are too small to be a task each.
template <class Item, class Make>
auto map_batches(std::span<Item> functions, ForEach for_each, const Make& make) {
  constexpr std::size_t batch = 128;
  std::vector<decltype(make(functions))> results((functions.size() + batch - 1) / batch);
  for_each(results.size(), [&](std::size_t i) {
    results[i] = make(functions.subspan(i * batch, std::min(batch, functions.size() - i * batch)));
  });
  return results;
}

}  // namespace profuse
