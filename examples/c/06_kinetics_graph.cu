/* An implicit step of stiff chemical kinetics in 100000 cells, captured once as a CUDA graph and
 * then replayed. The host never waits inside a step. */
#include "kinetics.cuh"

/* In both kernels a thread owns one cell. */
__global__ static void linearize_cells(const Vector *y, Matrix *m, Vector *change)
{
    const int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (cell < CELLS)
        linearize(cell, y[cell], m[cell], change[cell]);
}

__global__ static void advance_cells(Vector *y, const Vector *change)
{
    const int cell = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (cell < CELLS)
        advance(y[cell], change[cell]);
}

struct Reactor {
    cudaStream_t stream;
    Vector *y, *change;
    Matrix *m;
    gpulu_matrix *matrices, *changes;
};

static void enqueue_step(const Reactor &r)
{
    const int blocks = (CELLS + THREADS - 1) / THREADS;
    linearize_cells<<<blocks, THREADS, 0, r.stream>>>(r.y, r.m, r.change);
    check(gpulu_getrf(r.matrices));
    check(gpulu_getrs(r.matrices, GPULU_NO_TRANS, r.changes));
    advance_cells<<<blocks, THREADS, 0, r.stream>>>(r.y, r.change);
}

int main()
{
    static Vector y[CELLS];
    static int32_t info[CELLS];
    for (Vector &cell : y)
        cell.at[0] = 1; /* only monomers at first */

    gpulu_context *context = context_on_gpu();
    Reactor r = {};
    check_cuda(cudaStreamCreateWithFlags(&r.stream, cudaStreamNonBlocking));
    check_cuda(cudaMalloc(&r.y, sizeof y));
    check_cuda(cudaMalloc(&r.change, sizeof y));
    check_cuda(cudaMalloc(&r.m, CELLS * sizeof(Matrix)));
    check_cuda(cudaMemcpyAsync(r.y, y, sizeof y, cudaMemcpyHostToDevice, r.stream));
    check(gpulu_set_stream(context, r.stream));
    check(gpulu_set_option(context, GPULU_OPTION_ASYNC, 1));
    check(gpulu_matrix_wrap(context, GPULU_DOUBLE, SPECIES, SPECIES, CELLS, r.m, SPECIES,
                            SPECIES * SPECIES, &r.matrices));
    check(gpulu_matrix_wrap(context, GPULU_DOUBLE, SPECIES, 1, CELLS, r.change, SPECIES, SPECIES,
                            &r.changes));

    /* The first step runs directly: it reserves the workspace, which a capture cannot do. */
    enqueue_step(r);

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t step = nullptr;
    check_cuda(cudaStreamBeginCapture(r.stream, cudaStreamCaptureModeGlobal));
    enqueue_step(r);
    check_cuda(cudaStreamEndCapture(r.stream, &graph));
    check_cuda(cudaGraphInstantiate(&step, graph, 0));
    time_steps(r.stream, [&] { check_cuda(cudaGraphLaunch(step, r.stream)); });

    /* GPULU_OK has meant only "enqueued". info has the outcome of the last step in each cell. */
    check(gpulu_get_info(r.matrices, info));
    check_cuda(cudaMemcpyAsync(y, r.y, sizeof y, cudaMemcpyDeviceToHost, r.stream));
    check(gpulu_synchronize(context));

    check_cuda(cudaGraphExecDestroy(step));
    check_cuda(cudaGraphDestroy(graph));
    gpulu_matrix_destroy(r.changes);
    gpulu_matrix_destroy(r.matrices);
    gpulu_context_destroy(context);
    check_cuda(cudaFree(r.m));
    check_cuda(cudaFree(r.change));
    check_cuda(cudaFree(r.y));
    check_cuda(cudaStreamDestroy(r.stream));
    return report(y, info);
}
