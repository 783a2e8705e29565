#include "panel/panel_shapes.cuh"

const panel_kernels panel_kernels_s = panel_shapes<float>::table;
