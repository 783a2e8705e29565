#include "batch/lanes.cuh"

extern "C" const batch_kernel lanes_kernel_c = lanes_shapes<complex_of<float>>::kernel;
