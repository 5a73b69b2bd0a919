// HIP, or as much of it as the tests use on top of CUDA: HIP's own NVIDIA headers are rarely installed.
#pragma once

#include <cstdio>
#include <cstdlib>

#ifdef __NVCC__
#include <cuda_runtime.h>
#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipError_t cudaError_t
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetErrorName cudaGetErrorName
#define hipGetLastError cudaGetLastError
#define hipMalloc cudaMalloc
#define hipMemcpy cudaMemcpy
#define hipMemcpyDeviceToHost cudaMemcpyDeviceToHost
#define hipMemset cudaMemset
#define hipSuccess cudaSuccess
#else
#include <hip/hip_runtime.h>
#endif

inline void exit_on_error(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "GPU error: %s\n", hipGetErrorName(status));
  std::exit(2);
}

inline int* zeroed_device_ints(int count) {
  int* memory = nullptr;
  exit_on_error(hipMalloc(&memory, count * sizeof(int)));
  exit_on_error(hipMemset(memory, 0, count * sizeof(int)));
  return memory;
}

inline void wait_for_kernel() {
  exit_on_error(hipGetLastError());
  exit_on_error(hipDeviceSynchronize());
}

inline int read_device_int(const int* address) {
  int value = 0;
  exit_on_error(hipMemcpy(&value, address, sizeof value, hipMemcpyDeviceToHost));
  return value;
}
