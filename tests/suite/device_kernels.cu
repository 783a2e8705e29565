#include "device_kernels.h"

#include <cuComplex.h>
#include <gpulu_device.cuh>

/* Only for launching in a way that the emulator has too. */
#include "backends/cuda/common/intrinsics.cuh"
#include "backends/cuda/kernels.h"

namespace
{

/* In the emulator, the first bytes of dynamic shared memory stand for the static ones. */
constexpr int STATIC_BYTES = 1024;
constexpr int SHARED_BYTES = 46 << 10;
constexpr int MEMBERS = 2; /* of a block whose warps each own one */

template <class T, int N> __global__ void by_thread(device_call in)
{
    const int k = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    T m[N * N], x[N];
    int pivots[N];
    const auto move = [&](void *all, int cols, int first, int count, T *own, bool stores) {
        T *member = (T *)all + (k * cols + first) * in.ld;
#pragma unroll
        for (int e = 0; e < N * count; e++)
            (stores ? member[e % N + e / N * in.ld] : own[e]) =
                stores ? own[e] : member[e % N + e / N * in.ld];
    };
    if (k >= in.count)
        return;
    move(in.a, N, 0, N, m, false);
    in.info[2 * k] = gpulu::thread::getrf(m, pivots);
    move(in.a, N, 0, N, m, true);
#pragma unroll
    for (int i = 0; i < N; i++)
        in.pivots[k * N + i] = pivots[i];
#pragma unroll 1
    for (int j = 0; j < RIGHT_SIDES; j++) {
        move(in.b, RIGHT_SIDES, j, 1, x, false);
        gpulu::thread::getrs(m, pivots, x);
        move(in.b, RIGHT_SIDES, j, 1, x, true);
    }
    move(in.c, N, 0, N, m, false);
    in.info[2 * k + 1] = gpulu::thread::inverse<N>(m);
    move(in.c, N, 0, N, m, true);
}

/* THREADS is 0 for a warp. No barrier stands between the calls and the copies around them, since
 * the calls promise their own. */
template <class T, int N, int THREADS>
__global__ void __launch_bounds__(THREADS ? THREADS : 32 * MEMBERS) by_team(device_call in)
{
    constexpr int TEAM = THREADS + (THREADS ? 0 : 32);
    const int team = (int)threadIdx.x / TEAM;
    const int own = (int)threadIdx.x % TEAM;
    const int k = (int)blockIdx.x * (THREADS ? 1 : MEMBERS) + team;
    const int length = N * in.ld;
    T *shared = (T *)(shared_memory() + STATIC_BYTES) + team * length;
    const auto copy = [&](T *target, const T *source) {
        for (int e = own; e < length && in.in_shared; e += TEAM)
            target[e] = source[e];
    };
    if (k >= in.count)
        return;
    T *a = (T *)in.a + k * length;
    T *b = (T *)in.b + k * RIGHT_SIDES * in.ld;
    T *c = (T *)in.c + k * length;
    int *pivots = in.pivots + k * N;
    int *info = in.info + 2 * (k * TEAM + own);
    T *lu = in.in_shared ? shared : a;
    copy(shared, a);
    if constexpr (THREADS == 0) {
        info[0] = gpulu::warp::getrf<N>(lu, in.ld, pivots);
        gpulu::warp::getrs<N>(lu, in.ld, pivots, b, in.ld, RIGHT_SIDES);
    } else {
        info[0] = gpulu::block::getrf<N, THREADS>(lu, in.ld, pivots);
        gpulu::block::getrs<N, THREADS>(lu, in.ld, pivots, b, in.ld, RIGHT_SIDES);
    }
    copy(a, shared);
    copy(shared, c);
    if constexpr (THREADS == 0)
        info[1] = gpulu::warp::inverse<N>(in.in_shared ? shared : c, in.ld);
    else
        info[1] = gpulu::block::inverse<N, THREADS>(in.in_shared ? shared : c, in.ld);
    copy(c, shared);
}

cudaError_t run(void (*kernel)(device_call), device_call call, int threads, int members,
                size_t bytes)
{
    device_limits limits = {};
    launcher on = {};
    limits.shared_bytes = SHARED_BYTES;
    on.limits = &limits;
    call.in_shared &= STATIC_BYTES + bytes * (size_t)(members * call.ld) <= SHARED_BYTES;
    const launch_shape shape = {(unsigned)((call.count + members - 1) / members),
                                (unsigned)threads,
                                SHARED_BYTES,
                                0,
                                false,
                                false};
    const cudaError_t error = launch(kernel, shape, &on, call);
    return error != cudaSuccess ? error : cudaStreamSynchronize(nullptr);
}

template <class T, int N>
constexpr device_shape thread_shape = {
    "thread", N, 1, [](const device_call *call) { return run(by_thread<T, N>, *call, 32, 32, 0); }};
template <class T, int N>
constexpr device_shape warp_shape = {"warp", N, 32, [](const device_call *call) {
                                         return run(by_team<T, N, 0>, *call, 32 * MEMBERS, MEMBERS,
                                                    N * sizeof(T));
                                     }};
template <class T, int N, int THREADS>
constexpr device_shape block_shape = {"block", N, THREADS, [](const device_call *call) {
                                          return run(by_team<T, N, THREADS>, *call, THREADS, 1,
                                                     N * sizeof(T));
                                      }};

/* The types share out the shapes, which take long to compile. Each scope gets its smallest and
 * largest order. Some blocks have idle warps, and some fewer warps than the inverse has passes. */
const device_shape shapes[][5] = {
    {thread_shape<float, 1>, thread_shape<float, 8>, warp_shape<float, 32>,
     block_shape<float, 128, 96>},
    {thread_shape<double, 8>, warp_shape<double, 32>, block_shape<double, 1, 64>,
     block_shape<double, 53, 32>},
    {thread_shape<cuFloatComplex, 3>, warp_shape<cuFloatComplex, 1>, warp_shape<cuFloatComplex, 13>,
     block_shape<cuFloatComplex, 29, 256>},
    {thread_shape<cuDoubleComplex, 6>, warp_shape<cuDoubleComplex, 11>,
     block_shape<cuDoubleComplex, 96, 128>}};

} // namespace

const device_shape *device_shapes(int type)
{
    return shapes[type];
}
