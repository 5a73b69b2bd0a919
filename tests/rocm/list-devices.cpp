// Prints a line for each device that HIP sees: its PCI bus, which is its node on the mock, and its target.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstring>

int main() {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess) return 0;
  for (int index = 0; index < count; ++index) {
    hipDeviceProp_t device;
    if (hipGetDeviceProperties(&device, index) != hipSuccess) return 1;
    std::printf("%d %s\n", device.pciBusID, std::strtok(device.gcnArchName, ":"));
  }
}
