// A file's bytes, as pieces that are made only when they are about to be written. A large output then never
// has to be in memory as a whole.
#pragma once

#include "formats/common/for_each.h"
#include "formats/common/writer.h"

namespace profuse {

struct LazyPieces {
  size_t count = 0;
  // May be called for any piece, on any thread, and more than once.
  std::function<std::string(size_t piece)> make{};
};

inline LazyPieces one_piece(std::string bytes) {
  return {1, [bytes = std::move(bytes)](size_t /*piece*/) { return bytes; }};
}

inline Pieces make_all(const LazyPieces& lazy, ForEach for_each = serial_for) {
  Pieces pieces(lazy.count);
  for_each(lazy.count, [&](size_t i) { pieces[i] = lazy.make(i); });
  return pieces;
}

}  // namespace profuse
