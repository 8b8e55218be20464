// The program's operator new, through which the memory limit is kept and huge pages are asked for. The
// library's other forms of new call this one.
#include <algorithm>
#include <cstdlib>
#include <new>

#include "stages/common/huge_pages.h"
#include "stages/common/memory_watch.h"

void* operator new(std::size_t size) {
  profuse::count_allocation(size);
  void* block = std::malloc(std::max<std::size_t>(size, 1));
  if (block == nullptr) throw std::bad_alloc();
  profuse::advise_on_block(block, size);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
