volatile int sink;

__attribute__((noinline)) void record(int value) { sink = value; }

static inline __attribute__((always_inline)) void inner(int depth) {
  record(depth); /* call in inner */
  sink = depth;
}

static inline __attribute__((always_inline)) void outer(int depth) {
  inner(depth + 1); /* call in outer */
  sink = depth;
}

int main(void) {
  outer(10); /* first call in main */
  outer(20); /* second call in main */
  return 0;
}
