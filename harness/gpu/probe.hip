// Exits 0 if the one visible device runs a kernel and gives back its result. Builds as HIP or as CUDA.
// With an argument it only starts the runtime, which is when a debugger attaches to the devices.
#include <cstdio>

#ifdef __NVCC__
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

__global__ void answer(int* result) { *result = 42; }

// The last of these lines tells dejaroc where the probe hung or died.
static void begin(const char* step) {
  std::printf("probe step: %s\n", step);
  std::fflush(stdout);
}

static bool failed(API(Error_t) status) {
  if (status != API(Success)) std::puts(API(GetErrorString)(status));
  return status != API(Success);
}

int main(int argc, char**) {
  begin("starting the runtime");
  int devices = 0;
  if (failed(API(GetDeviceCount)(&devices))) return 1;
  if (argc > 1) return 0;

  begin("allocating memory");
  int* on_device = nullptr;
  int result = 0;
  if (failed(API(Malloc)(&on_device, sizeof result))) return 1;

  begin("launching its kernel");
  answer<<<1, 1>>>(on_device);
  if (failed(API(GetLastError)())) return 1;

  begin("waiting for its kernel");
  if (failed(API(Memcpy)(&result, on_device, sizeof result, API(MemcpyDeviceToHost)))) return 1;
  if (result != 42) std::puts("the kernel gave a wrong result");
  return result == 42 ? 0 : 1;
}
