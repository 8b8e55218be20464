#include "formats/common/limits.h"

namespace profuse {

// It names no place, because a cached part of a file is charged as a whole, and the message must not depend
// on the cache.
void MemoryBudget::fail() const {
  throw Error(diag::contents_too_large,
              "the file's contents expand to more than {} bytes, which is half of the memory allowed",
              limit_);
}

}  // namespace profuse
