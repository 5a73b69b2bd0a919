volatile int sink;

__attribute__((noinline)) void bottom(void) { sink = 1; }

__attribute__((noinline)) void descend(int depth) {
  volatile int padding[16];
  padding[3] = depth * 11;
  if (depth > 0) {
    descend(depth - 1);
  } else {
    bottom();
  }
  sink = padding[3];
}

int main(void) {
  descend(2);
  return 0;
}
