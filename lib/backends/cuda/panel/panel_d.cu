#include "panel/panel_shapes.cuh"

const panel_kernels panel_kernels_d = panel_shapes<double>::table;

int largest_cluster(cudaStream_t stream, int most)
{
    const auto kernel = getrf_panel<panel<double, 2, 32, true>>;
    if (most == 0 || !compiled_for_clusters(kernel))
        return 0;
    for (unsigned blocks = (unsigned)most; blocks > 1; blocks /= 2)
        if (cluster_fits(kernel,
                         launch_shape{blocks, PANEL_THREADS, 64 << 10, blocks, false, false},
                         stream))
            return (int)blocks;
    return 0;
}
