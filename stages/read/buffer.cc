#include "stages/read/buffer.h"

#include <algorithm>
#include <new>

#include <sys/mman.h>

namespace profuse {

void Buffer::make_room(size_t bytes) {
  if (bytes <= room_size()) return;
  constexpr size_t page = size_t{4} << 10U;
  constexpr size_t huge_page = size_t{2} << 20U;
  const size_t wanted = std::max(size_ + bytes, capacity_ + capacity_ / 2);
  const size_t alignment = wanted >= huge_page / 2 ? huge_page : page;
  const size_t capacity = (wanted + alignment - 1) / alignment * alignment;

  std::unique_ptr<char, Free> data(static_cast<char*>(std::aligned_alloc(alignment, capacity)));
  if (!data) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) ::madvise(data.get(), capacity, MADV_HUGEPAGE);
#endif
  std::copy_n(data_.get(), size_, data.get());
  data_ = std::move(data);
  capacity_ = capacity;
}

}  // namespace profuse
