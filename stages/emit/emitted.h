// What the emit stage gives, in every family.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/common/writer.h"
#include "stages/common/parallel.h"

namespace profuse {

struct Emitted {
  Pieces bytes{};  // none if no output is wanted
  std::string format{};  // with its version
  bool is_text = false;
  u64 functions = 0;
  std::vector<std::pair<std::string, u64>> ranking{};  // hottest first, if one was asked for
};

// The pieces that write(batch) makes of consecutive batches of `functions`, side by side.
template <class Item, class Write>
Pieces write_in_batches(std::span<const Item> functions, const Write& write) {
  constexpr size_t batch = 256;
  Pieces pieces((functions.size() + batch - 1) / batch);
  in_batches(functions.size(), batch,
             [&](size_t first, size_t last) { pieces[first / batch] = write(functions.subspan(first, last - first)); });
  return pieces;
}

}  // namespace profuse
