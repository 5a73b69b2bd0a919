#include "gpu.h"

__global__ void faulty_kernel(volatile int* target, volatile int* progress) {
  *target = 1;
  // GPUs report a fault some instructions late; the kernel must still be there by then.
  for (int i = 0; i < 1000; ++i) *progress = i;
}

int main() {
  faulty_kernel<<<1, 1>>>(nullptr, zeroed_device_ints(1));
  wait_for_kernel();
  return 0;
}
