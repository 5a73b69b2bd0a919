#include "gpu.h"

// Some tens of seconds, so that the kernel ends by itself if the debugger never releases it.
constexpr int max_spins = 50000000;

struct Spinner {
  volatile int spins;
  volatile int released;
};

__global__ void spin_kernel(Spinner* spinner) {
  spinner->spins = 0;  // before the loop
  while (!spinner->released && spinner->spins < max_spins) spinner->spins = spinner->spins + 1;
}

int main() {
  int* memory = zeroed_device_ints(sizeof(Spinner) / sizeof(int));
  spin_kernel<<<1, 1>>>(reinterpret_cast<Spinner*>(memory));
  wait_for_kernel();
  return read_device_int(memory) == max_spins;
}
