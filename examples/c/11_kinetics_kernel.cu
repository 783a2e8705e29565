/* The step of 06_kinetics_graph.cu in one kernel, which forms each cell's matrix and solves with
 * it. There is no array of matrices. Only the check on the host links the library. */
#include <gpulu_device.cuh>

#include "kinetics.cuh"

/* A thread owns one cell. */
__global__ static void step_cells(Vector *y, int32_t *info)
{
    const int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (cell >= CELLS)
        return;
    Matrix m;
    Vector change;
    int32_t pivots[SPECIES];
    linearize(cell, y[cell], m, change);
    info[cell] = gpulu::thread::getrf(m.at, pivots);
    gpulu::thread::getrs(m.at, pivots, change.at);
    advance(y[cell], change);
}

int main()
{
    static Vector y[CELLS];
    static int32_t info[CELLS];
    for (Vector &cell : y)
        cell.at[0] = 1; /* only monomers at first */

    gpulu_context_destroy(context_on_gpu()); /* to skip where there is no GPU */
    Vector *device_y = nullptr;
    int32_t *device_info = nullptr;
    check_cuda(cudaMalloc(&device_y, sizeof y));
    check_cuda(cudaMalloc(&device_info, sizeof info));
    check_cuda(cudaMemcpy(device_y, y, sizeof y, cudaMemcpyHostToDevice));

    const auto step = [&] {
        step_cells<<<(CELLS + THREADS - 1) / THREADS, THREADS>>>(device_y, device_info);
        check_cuda(cudaGetLastError());
    };
    step(); /* this one also loads the kernel */
    time_steps(nullptr, step);

    check_cuda(cudaMemcpy(y, device_y, sizeof y, cudaMemcpyDeviceToHost));
    check_cuda(cudaMemcpy(info, device_info, sizeof info, cudaMemcpyDeviceToHost));
    check_cuda(cudaFree(device_info));
    check_cuda(cudaFree(device_y));
    return report(y, info);
}
