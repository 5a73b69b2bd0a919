#include "gpu.h"

// More than one wave or warp on any GPU.
constexpr int thread_count = 128;

// The barriers keep every thread alive, with its label set, while any of them is between the two.
__global__ void label_kernel(int* labels) {
  int label = 1000 + threadIdx.x;
  __syncthreads();
  labels[threadIdx.x] = label;  // between the barriers
  __syncthreads();
  labels[threadIdx.x] += label;
}

int main() {
  int* labels = zeroed_device_ints(thread_count);
  label_kernel<<<1, thread_count>>>(labels);
  wait_for_kernel();
  return read_device_int(labels + 100) != 2200;
}
