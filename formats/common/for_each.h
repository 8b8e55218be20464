// The code in formats/ starts no threads. Where it has independent pieces of work, the caller passes a
// ForEach that runs them.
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

// Calls make(batch) for consecutive batches of `functions`, and returns the results in order. A single
// function is too little work for a task.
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
