// Many functions whose front-end hashes are digests, each of another shape.
#include <stdlib.h>

volatile int sink;

#define BRANCHES(n)            \
  if (n % 2 == 0) sink += 1;   \
  if (n % 3 == 0) sink += 2;   \
  if (n % 5 == 0) sink += 3;   \
  for (int i = 0; i < n % 4; ++i) sink += i;

#define FUNCTION(name, extra) \
  void name(int n) { BRANCHES(n) extra }

FUNCTION(a, )
FUNCTION(b, BRANCHES(n))
FUNCTION(c, BRANCHES(n) BRANCHES(n))
FUNCTION(d, while (n > 8) n /= 2;)
FUNCTION(e, do --n; while (n > 0);)
FUNCTION(f, sink = n > 4 ? 1 : 2;)
FUNCTION(g, if (n > 1 && n < 9) sink = 0;)
FUNCTION(h, if (n < 1 || n > 9) sink = 0;)
FUNCTION(j, switch (n) { case 1: sink = 1; break; default: sink = 2; })
FUNCTION(k, if (!n) return; sink = n;)

void (*functions[])(int) = {a, b, c, d, e, f, g, h, j, k};

int main(int argc, char** argv) {
  for (int i = atoi(argv[1]); i; --i) functions[i % 10](i / 3);
}
