#include <stdlib.h>

void* library_block(void) { return malloc(777); }
