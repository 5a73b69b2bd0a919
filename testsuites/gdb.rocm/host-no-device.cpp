#include "gpu.h"

int give_up(hipError_t status, int devices) {
  std::printf("found %d devices: %s\n", devices, hipGetErrorName(status));
  return 3;
}

int main() {
  int devices = 0;
  hipError_t status = hipGetDeviceCount(&devices);
  if (status != hipSuccess) return give_up(status, devices);
  return 0;
}
