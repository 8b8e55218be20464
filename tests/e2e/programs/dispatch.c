volatile int sink;
static inline void store(int x) {
  sink = x;
}
void dispatch(int x, void (*next)(void)) {
  if (x > 3)
    sink = 1;
  else
    store(x);
  next();
}
void finish(void) { sink = 9; }
