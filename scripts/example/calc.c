// A calculator in reverse Polish notation, for the tutorial: `echo 2 3 + 4 x | ./calc` prints 20.
#include <stdio.h>
#include <stdlib.h>

static void fail(const char* cause) {
  fprintf(stderr, "calc: %s\n", cause);
  exit(1);
}

long add(long a, long b) { return a + b; }
long subtract(long a, long b) { return a - b; }
long multiply(long a, long b) { return a * b; }
long divide(long a, long b) {
  if (b == 0) fail("division by zero");
  return a / b;
}

long (*operators[256])(long, long) = {['+'] = add, ['-'] = subtract, ['x'] = multiply, ['/'] = divide};

int main(void) {
  enum { capacity = 64 };
  long stack[capacity];
  int depth = 0;
  for (char word[32]; scanf("%31s", word) == 1;) {
    char* end;
    long number = strtol(word, &end, 10);
    long (*apply)(long, long) = operators[(unsigned char)word[0]];
    if (*end == '\0' && depth < capacity) {
      stack[depth++] = number;
    } else if (apply != NULL && depth >= 2) {
      --depth;
      stack[depth - 1] = apply(stack[depth - 1], stack[depth]);
    } else {
      fail("bad input");
    }
  }
  if (depth > 0) printf("%ld\n", stack[depth - 1]);
}
