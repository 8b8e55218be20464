#include <unistd.h>

#include <cstdlib>
#include <cstring>

// One `new` has two callers: one leaves its block untouched for a while, and the other's are busy and short-lived.
static inline char* allocate(size_t size) { return new char[size]; }
__attribute__((noinline)) char* make_block(size_t size) { return allocate(size); }
__attribute__((noinline)) char* idle_block() { return make_block(4096); }
__attribute__((noinline)) char* busy_block() { return make_block(64); }

extern "C" __attribute__((weak)) int __memprof_profile_dump();
extern "C" __attribute__((weak)) void* library_block();

int main(int argc, char** argv) {
  char* volatile idle = idle_block();
  for (int round = 0; round < 10; ++round) {
    volatile char* busy = busy_block();
    for (int i = 0; i < 6400; ++i) busy[i % 64] = static_cast<char>(i);
    delete[] busy;
  }
  if (library_block != nullptr) free(library_block());
  if (argc > 1 && strcmp(argv[1], "wait") == 0) usleep(1'200'000);
  if (argc > 1 && strcmp(argv[1], "twice") == 0) __memprof_profile_dump();
  delete[] idle;
}
