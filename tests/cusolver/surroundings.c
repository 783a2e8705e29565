/* The routines among the program's streams, graphs, threads and devices. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "program.h"

#define MIB ((size_t)1 << 20)

/* The large ones are beyond the order from which gpulu's getrf uses streams of its own. */
static const shape shapes[] = {
    {BATCHED, 10, 1, .count = SIZED(20000, 40)},         {WIDE, 30, 2, .count = 1},
    {BATCHED, SIZED(450, 66), 5, .count = SIZED(40, 2)}, {TYPED, SIZED(1500, 70), 1, .count = 1},
    {WIDE, SIZED(1400, 40), SIZED(30, 17), .count = 1},
};
static const shape large = {TYPED, SIZED(2200, 100), 2, .count = 1};

static void solve(handles h, problem *p)
{
    CHECK_STATUS(call_getrf(h, p));
    CHECK_STATUS(call_getrs(h, p, CUBLAS_OP_N));
}

static void check_after(cudaStream_t stream, const problem *p)
{
    CHECK_STATUS(cudaStreamSynchronize(stream));
    check_solved(p);
}

static void solve_one(handles h, char type, shape s)
{
    problem p = make_problem(h, type, s);
    solve(h, &p);
    check_after(h.stream, &p);
    free_problem(&p);
}

/* ---- Streams ---- */

/* What follows a gate on its stream waits until it is opened, or for some seconds. */
static atomic_bool is_open, timed_out;

static void CUDART_CB stand_at_gate(void *unused)
{
    (void)unused;
    for (int naps = 0; naps < 5000 && !is_open; naps++)
        (void)nanosleep(&(struct timespec){0, 1000000}, NULL);
    timed_out = !is_open;
}

static void close_gate(cudaStream_t stream)
{
    is_open = timed_out = false;
    CHECK_STATUS(cudaLaunchHostFunc(stream, stand_at_gate, NULL));
}

static void open_gate(void)
{
    CHECK(!timed_out);
    is_open = true;
}

/* Each shape runs once beforehand, since loading a kernel may wait. */
void never_waits(void)
{
    const handles h = open_handles(new_stream());
    for (int s = 0; s < COUNT(shapes); s++) {
        solve_one(h, 'd', shapes[s]);
        problem p = make_problem(h, 'd', shapes[s]);
        close_gate(h.stream);
        solve(h, &p);
        CHECK(SIZED(is_as_written(&p, &p.b), true)); /* the emulator may run any stream in a wait */
        open_gate();
        check_after(h.stream, &p);
        free_problem(&p);
    }
    close_handles(h);
    /* A stream that has been destroyed must not be touched again. */
    CHECK_STATUS(cudaStreamDestroy(h.stream));
    solve_one(open_handles(new_stream()), 'd', shapes[0]);
}

/* One stream's calls finish while another's are held up. */
void streams_stay_apart(void)
{
    const handles held = open_handles(new_stream());
    const handles moving = open_handles(new_stream());
    solve_one(held, 'd', large);
    solve_one(moving, 'd', large);
    problem first = make_problem(held, 'd', large);
    problem second = make_problem(moving, 'd', large);
    close_gate(held.stream);
    solve(held, &first);
    solve(moving, &second);
    CHECK_STATUS(cudaStreamSynchronize(moving.stream));
    open_gate();
    check_solved(&second);
    check_after(held.stream, &first);
}

/* ---- Graphs ---- */

/* Returns the last of its instances. A graph that allocates memory can have only one. */
static cudaGraphExec_t capture(handles h, problem *p, int instances)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t last = NULL;
    CHECK_STATUS(cudaStreamBeginCapture(h.stream, cudaStreamCaptureModeGlobal));
    solve(h, p);
    CHECK_STATUS(cudaStreamEndCapture(h.stream, &graph));
    for (int i = 0; i < instances; i++) {
        cudaGraphExec_t earlier = last;
        CHECK_STATUS(cudaGraphInstantiate(&last, graph, 0));
        if (earlier)
            CHECK_STATUS(cudaGraphExecDestroy(earlier));
    }
    CHECK_STATUS(cudaGraphDestroy(graph));
    return last;
}

/* The stream is a blocking one, so that touching the default stream would spoil the capture. */
void first_call_is_captured(void)
{
    cudaStream_t stream = NULL;
    CHECK_STATUS(cudaStreamCreate(&stream));
    const handles h = open_handles(stream);
    /* The others need cuBLAS, which the drop-in does not start during a capture. The emulator has
     * no routine of NVIDIA's to take them. */
    for (int s = 0; s < SIZED(COUNT(shapes), 2); s++) {
        problem p = make_problem(h, 'z', shapes[s]);
        CHECK_STATUS(cudaGraphLaunch(capture(h, &p, 1), stream));
        check_after(stream, &p);
    }
}

/* Graphs of every shape are captured on one stream, and replayed side by side on others, beside a
 * larger call. Each has handles of its own, since cuSOLVER keeps scratch in them. cuBLAS's are
 * destroyed before any replay. Only the first call of all is not captured. */
void graphs_own_their_scratch(void)
{
    enum { GRAPHS = 2 * COUNT(shapes) };
    const handles h = open_handles(new_stream());
    problem problems[GRAPHS];
    cudaGraphExec_t graphs[GRAPHS];
    cudaStream_t streams[GRAPHS];
    solve_one(h, 'd', (shape){TYPED, SIZED(600, 50), 1, .count = 1});
    for (int g = 0; g < GRAPHS; g++) {
        const handles own = open_handles(h.stream);
        problems[g] = make_problem(own, 'd', shapes[g / 2]);
        graphs[g] = capture(own, &problems[g], 1);
        streams[g] = new_stream();
        if (problems[g].shape.family == BATCHED)
            close_handles(own);
    }
    problem beside = make_problem(h, 'z', large);
    for (int round = 0; round < 2; round++) {
        refill(&beside);
        for (int g = 0; g < GRAPHS; g++)
            refill(&problems[g]);
        solve(h, &beside);
        for (int g = 0; g < GRAPHS; g++)
            CHECK_STATUS(cudaGraphLaunch(graphs[g], streams[g]));
        CHECK_STATUS(cudaDeviceSynchronize());
        check_solved(&beside);
        for (int g = 0; g < GRAPHS; g++)
            check_solved(&problems[g]);
    }
}

static size_t free_bytes(void)
{
    size_t unused = 0;
    size_t total = 0;
    CHECK_STATUS(cudaDeviceSynchronize());
    CHECK_STATUS(cudaMemGetInfo(&unused, &total));
    return unused;
}

/* Each graph's scratch is over 4 MiB. */
void graphs_free_their_scratch(void)
{
    const handles h = open_handles(new_stream());
    problem p = make_problem(h, 's', (shape){TYPED, SIZED(300, 34), 1, .count = 1});
    solve(h, &p);
    const size_t before = free_bytes();
    for (int round = 0; round < SIZED(200, 30); round++) {
        cudaGraphExec_t graph = capture(h, &p, 2);
        refill(&p);
        CHECK_STATUS(cudaGraphLaunch(graph, h.stream));
        CHECK_STATUS(cudaGraphExecDestroy(graph));
        check_after(h.stream, &p);
    }
    CHECK(free_bytes() + 100 * MIB > before);
}

/* ---- Threads and devices ---- */

static void *work_in_thread(void *index)
{
    const int own = *(const int *)index;
    const handles h = open_handles(own % 3 == 0 ? cudaStreamPerThread
                                   : own == 1   ? NULL
                                                : new_stream());
    for (int round = 0; round < SIZED(COUNT(shapes), 2); round++)
        solve_one(h, "sdcz"[own % 4], shapes[(own + round) % COUNT(shapes)]);
    close_handles(h);
    return NULL;
}

void many_threads(void)
{
    enum { THREADS = SIZED(12, 4) };
    pthread_t threads[THREADS];
    int indices[THREADS];
    for (int t = 0; t < THREADS; t++) {
        indices[t] = t;
        CHECK_STATUS(pthread_create(&threads[t], NULL, work_in_thread, &indices[t]));
    }
    for (int t = 0; t < THREADS; t++)
        CHECK_STATUS(pthread_join(threads[t], NULL));
}

void two_devices(void)
{
    int devices = 0;
    int current = -1;
    CHECK_STATUS(cudaGetDeviceCount(&devices));
    if (devices < 2)
        skip("needs two GPUs");
    for (int round = 0; round < 4; round++) {
        CHECK_STATUS(cudaSetDevice(round % 2));
        solve_one(open_handles(new_stream()), 'd', shapes[round]);
        CHECK_STATUS(cudaGetDevice(&current));
        CHECK(current == round % 2);
    }
}

void device_reset(void)
{
    for (int round = 0; round < 2; round++) {
        const handles h = open_handles(new_stream());
        problem p = make_problem(h, 'd', shapes[3]);
        solve_one(h, 'd', shapes[3]);
        cudaGraphExec_t graph = capture(h, &p, 2);
        CHECK_STATUS(cudaGraphLaunch(graph, h.stream));
        check_after(h.stream, &p);
        CHECK_STATUS(cudaGraphExecDestroy(graph));
        close_handles(h);
        CHECK_STATUS(cudaDeviceReset());
    }
}

/* There is room for NVIDIA's kernels, but not for a cuBLAS handle of gpulu's. Afterwards there is.
 */
void full_gpu(void)
{
    const handles h = open_handles(new_stream());
    problem p = make_problem(h, 'd', shapes[2]);
    void *ballast = NULL;
    CHECK_STATUS(cudaMalloc(&ballast, free_bytes() - 76 * MIB));
    solve(h, &p);
    check_after(h.stream, &p);
    CHECK_STATUS(cudaFree(ballast));
    solve_one(h, 'd', shapes[2]);
}
