/* Sends its counters as firmware does, to standard output. Link it with gcov_info.ld. */
#include <gcov.h>
#include <stdlib.h>
#include <unistd.h>

extern const struct gcov_info *const __gcov_info_start[];
extern const struct gcov_info *const __gcov_info_end[];

#define UNCOUNTED __attribute__((no_profile_instrument_function))

UNCOUNTED static void send(const void *bytes, unsigned size, void *unused) { write(1, bytes, size); }
UNCOUNTED static void send_name(const char *name, void *unused) { __gcov_filename_to_gcfn(name, send, unused); }
UNCOUNTED static void *allocate(unsigned size, void *unused) { return malloc(size); }

static int work(int rounds) {
  int odd = 0;
  for (int i = 0; i < rounds; i++) odd += i % 2;
  return odd;
}

UNCOUNTED int main(int argc, char **argv) {
  work(atoi(argv[1]));
  for (const struct gcov_info *const *info = __gcov_info_start; info != __gcov_info_end; info++)
    __gcov_info_to_gcda(*info, send_name, send, allocate, NULL);
  return 0;
}
