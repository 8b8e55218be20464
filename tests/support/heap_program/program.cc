// The program that the generated heap dumps are from. It is never run: only its debug info is read.

namespace {

[[gnu::always_inline]] inline int inlined(int size) { return size + 1; }

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): the tests find them in the symbol table
extern "C" int allocate(int size) { return inlined(size); }

extern "C" int work(int size) { return 2 * size; }
// NOLINTEND(misc-use-internal-linkage)
