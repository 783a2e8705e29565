#include "batch/lanes.cuh"

extern "C" const batch_kernel lanes_kernel_z = lanes_shapes<complex_of<double>>::kernel;
