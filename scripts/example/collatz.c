// The program behind profiles/, which holds its runs for 1000, 2000 and 3000:
//
//   clang-19 -O1 -fprofile-generate collatz.c -o collatz && LLVM_PROFILE_FILE=1000.profraw ./collatz 1000
#include <stdio.h>
#include <stdlib.h>

long halve(long n) { return n / 2; }
long triple(long n) { return 3 * n + 1; }
long (*volatile steps[])(long) = {halve, triple};

int main(int argc, char** argv) {
  long taken = 0;
  for (long start = argc > 1 ? atol(argv[1]) : 10; start > 0; --start) {
    for (long n = start; n != 1; n = steps[n % 2](n)) ++taken;
  }
  printf("%ld steps\n", taken);
}
