// Calls walk() as often as its argument says. Longer runs reach a second target of the indirect call.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static long halve(long n) { return n / 2; }
__attribute__((noinline)) static long triple(long n) { return 3 * n + 1; }
__attribute__((noinline)) static long negate(long n) { return -n; }
long (*volatile steps[])(long) = {halve, triple, negate};

static inline long step(long n) { return steps[n > 2000 ? 2 : n & 1](n); }

__attribute__((noinline)) long walk(long n) {
  long sum = 0;
  for (long i = 0; i < n % 7; ++i) sum += step(n + i);
  return sum;
}

int main(int argc, char** argv) {
  long sum = 0;
  for (long n = argc > 1 ? atol(argv[1]) : 1; n > 0; --n) sum += walk(n);
  printf("%ld\n", sum);
  return 0;
}
