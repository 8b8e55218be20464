// Functions so small that the front end hashes them without a digest.
#include <stdlib.h>
#include <string.h>

char buffer[64];

int twice(int n) { return 2 * n; }
int negate(int n) { return -n; }
int never(int n) { return n + 1; }
int (*volatile operations[])(int) = {twice, negate};

void clear(int size) { memset(buffer, 0, size); }

int in_range(int n) { return n > 2 && n < 7; }

void step(int i) {
  operations[i % 3 == 0](i);
  clear(i % 5);
  in_range(i);
}

int main(int argc, char** argv) {
  for (int i = atoi(argv[1]); i; --i) step(i);
}
