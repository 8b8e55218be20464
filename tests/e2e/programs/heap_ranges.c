#include <stdlib.h>

// The unlikely branch moves to the end of main, so the inlined call covers two ranges of addresses.
static inline void* allocate(int size) {
  if (__builtin_expect(size < 100, 0)) return calloc(size, 2);
  return malloc(size);
}

void* volatile block;

int main(int argc, char** argv) {
  block = allocate(argc);
  free(block);
  block = allocate(argc * 200);
  free(block);
}
