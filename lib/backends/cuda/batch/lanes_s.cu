#include "batch/lanes.cuh"

extern "C" const batch_kernel lanes_kernel_s = lanes_shapes<float>::kernel;
