#include "panel/panel_shapes.cuh"

const panel_kernels panel_kernels_c = panel_shapes<complex_of<float>>::table;
