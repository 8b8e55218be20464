// Formats know no threads. Where one has independent pieces of work, its caller says how to run them.
#pragma once

#include <cstddef>
#include <functional>

namespace profuse {

// Calls body(0) to body(count - 1), in any order and possibly at the same time.
using ForEach = void (*)(std::size_t count, const std::function<void(std::size_t)>& body);

inline void one_by_one(std::size_t count, const std::function<void(std::size_t)>& body) {
  for (std::size_t i = 0; i < count; ++i) body(i);
}

}  // namespace profuse
