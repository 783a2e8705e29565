#include "batch/lanes.cuh"

extern "C" const batch_kernel lanes_kernel_d = lanes_shapes<double>::kernel;
