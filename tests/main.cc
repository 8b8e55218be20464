#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdlib>

#include <doctest/doctest.h>

int main(int argc, char** argv) {
  // So that every thread of a job runs, however small the machine.
  ::setenv("PROFUSE_PROCESSORS", "1024", 1);  // NOLINT(concurrency-mt-unsafe)
  return doctest::Context(argc, argv).run();
}
