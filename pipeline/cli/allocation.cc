// The program's operator new, through which the memory limit is kept. The library's other forms of new call
// this one.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "stages/common/memory_watch.h"

void* operator new(std::size_t size) {
  profuse::count_allocation(size);
  void* block = std::malloc(std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
