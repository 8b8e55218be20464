#include <dlfcn.h>
#include <pthread.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>

// Allocates by way of the C and C++ libraries and the loader, before main and in threads.
std::string early(100, 'x');

void* work(void*) {
  std::string text = early;
  text += early;
  if (FILE* file = fopen("/dev/null", "r")) fclose(file);
  return new char[text.size()];
}

int main() {
  pthread_t thread;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_join(thread, nullptr);
  std::thread(work, nullptr).join();
  return dlopen("libdl.so.2", RTLD_NOW) == work(nullptr);
}
