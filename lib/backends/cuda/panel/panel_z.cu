#include "panel/panel_shapes.cuh"

const panel_kernels panel_kernels_z = panel_shapes<complex_of<double>>::table;
