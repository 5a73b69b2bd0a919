#include "gpu.h"

int main() {
  int count = 0;
  exit_on_error(hipGetDeviceCount(&count));
  return read_device_int(zeroed_device_ints(1)) + count;
}
