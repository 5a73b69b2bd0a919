volatile int inputs[] = {6, 42, 106, 7, 8};
volatile int sink;

__attribute__((noinline)) void checkpoint(int value) { sink = value; }

struct pair {
  int low;
  int high;
};

/* Each value is read before a checkpoint and written after it, so it must be kept somewhere. */
__attribute__((noinline)) int compute(int seed) {
  const int factor = 7;
  int value = inputs[1];
  checkpoint(1);
  sink = value;
  value = inputs[2];
  struct pair halves = {inputs[3], inputs[4]};
  checkpoint(2);
  sink = halves.low;
  sink = halves.high;
  sink = value;
  sink = seed;
  return factor;
}

int main(void) { return compute(inputs[0]) != 7; }
