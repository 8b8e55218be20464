#include "stages/read/buffer.h"

#include <algorithm>
#include <cstdint>
#include <new>
#include <tuple>

#include <sys/mman.h>

#include "stages/common/memory_watch.h"

namespace profuse {

void Buffer::Unmap::operator()(char* data) const { ::munmap(data, size); }

Buffer::Pages Buffer::map(size_t size, size_t alignment) {
  void* const mapped =
      ::mmap(nullptr, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t before = -reinterpret_cast<std::uintptr_t>(mapped) % alignment;
  char* const start = static_cast<char*>(mapped) + before;
  if (before > 0) ::munmap(mapped, before);
  ::munmap(start + size, alignment - before);
  return {start, Unmap{size}};
}

void Buffer::make_room(size_t bytes) {
  if (bytes <= room_size()) return;
  constexpr size_t largest_page = size_t{64} << 10U;
  constexpr size_t huge_page = size_t{2} << 20U;
  const size_t wanted = std::max(size_ + bytes, capacity() + capacity() / 2);
  const size_t alignment = wanted >= huge_page / 2 ? huge_page : largest_page;
  const size_t size = (wanted + alignment - 1) / alignment * alignment;
  if (before_growing) before_growing(size - capacity());
  count_allocation(size - capacity());
  Pages data = map(size, alignment);
  // mremap does not turn small pages into huge ones, so a small buffer is copied instead.
  if (capacity() >= huge_page &&
      ::mremap(data_.get(), capacity(), size, MREMAP_MAYMOVE | MREMAP_FIXED, data.get()) != MAP_FAILED) {
    std::ignore = data_.release();
  } else {
    if (alignment == huge_page) ::madvise(data.get(), size, MADV_HUGEPAGE);
    std::copy_n(data_.get(), size_, data.get());
  }
  data_ = std::move(data);
}

}  // namespace profuse
