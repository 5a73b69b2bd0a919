#include "gpu.h"

struct Box {
  int width;
  int height;
};

__device__ __attribute__((noinline)) int multiply(int left, int right) {
  int product = left * right;  // in multiply
  return product;
}

__device__ __attribute__((noinline)) int area(int width, int height) {
  int result = multiply(width, height);  // call of multiply
  return result;
}

__global__ void weigh_kernel(int* weight, int density, float margin) {
  Box box = {3, 4};
  int layers[3] = {density, density + 1, density + 2};
  float padded = margin * 2;                   // first step
  int surface = area(box.width, box.height);   // call of area
  int total = surface * layers[2];             // after the call
  *weight = total + static_cast<int>(padded);  // all values set
}

int launch(int density) {
  int* weight = zeroed_device_ints(1);
  weigh_kernel<<<1, 1>>>(weight, density, 1.5f);
  wait_for_kernel();
  return read_device_int(weight);
}

int main() {
  Box crate = {6, 7};
  int density = crate.width - 1;  // crate set
  return launch(density) != 87;
}
