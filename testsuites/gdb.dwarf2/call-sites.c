volatile int sink;

__attribute__((noinline)) void leaf(int value) { sink = value; }

__attribute__((noinline)) void jumper(int value) { leaf(value + 1); }

__attribute__((noinline)) void forgetter(int value) {
  jumper(value * 2);
  sink = 0;
}

int main(void) {
  forgetter(20);
  return 0;
}
