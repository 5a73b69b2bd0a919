// Exits 0 if the one visible device runs a kernel and gives back its result. Builds as HIP or as CUDA.
#include <cstdio>

#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

__global__ void answer(int* result) { *result = 42; }

int main() {
  int* on_device = nullptr;
  int result = 0;
  auto status = API(Malloc)(&on_device, sizeof result);
  if (status == API(Success)) {
    answer<<<1, 1>>>(on_device);
    status = API(GetLastError)();
  }
  if (status == API(Success))
    status = API(Memcpy)(&result, on_device, sizeof result, API(MemcpyDeviceToHost));
  if (status == API(Success) && result == 42) return 0;
  std::puts(status == API(Success) ? "the kernel gave a wrong result" : API(GetErrorString)(status));
  return 1;
}
