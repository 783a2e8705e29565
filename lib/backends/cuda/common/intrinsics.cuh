/* What the kernels need of CUDA beyond gpulu_device/intrinsics.cuh. The tests swap these two files
 * to run the kernels on the CPU, so kernels use no other PTX, no static shared memory and no
 * <<< >>>. */
#ifndef GPULU_INTRINSICS_CUH
#define GPULU_INTRINSICS_CUH

#include <cuda_runtime.h>
#include <stdint.h>

#include "backends/cuda/kernels.h"

/* CUDA 12.0 has clusters, but not st.async. */
#define GPULU_HAS_CLUSTERS (CUDART_VERSION >= 12010)

namespace
{

struct launch_shape {
    unsigned blocks;
    unsigned threads;
    size_t shared_bytes;
    unsigned cluster;  /* blocks in a cluster; 0 or 1 for none */
    bool cooperative;  /* all blocks must be resident together */
    bool starts_early; /* it begins with await_previous_kernel, and the device can use that */
};

using launch_attributes = cudaLaunchAttribute[2];

template <typename Arguments>
cudaError_t configure(void (*kernel)(Arguments), const launch_shape &shape, cudaStream_t stream,
                      cudaLaunchConfig_t &config, launch_attributes &attributes)
{
    config = cudaLaunchConfig_t{};
    config.gridDim = dim3(shape.blocks);
    config.blockDim = dim3(shape.threads);
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = stream;
    config.attrs = attributes;
    const auto add = [&](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue & {
        attributes[config.numAttrs].id = id;
        return attributes[config.numAttrs++].val;
    };
    if (shape.cluster > 1)
        add(cudaLaunchAttributeClusterDimension).clusterDim = {shape.cluster, 1, 1};
    if (shape.cooperative)
        add(cudaLaunchAttributeCooperative).cooperative = 1;
    else if (shape.starts_early)
        add(cudaLaunchAttributeProgrammaticStreamSerialization)
            .programmaticStreamSerializationAllowed = 1;
    cudaError_t error = cudaSuccess;
    if (shape.cluster > 8)
        error = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    if (error == cudaSuccess && shape.shared_bytes > 48 * 1024) {
        /* Always the device's maximum: another thread may be launching the same kernel. */
        int device = 0, most = 0;
        cudaGetDevice(&device);
        cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
        error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
    }
    return error;
}

/* Grids and blocks have one dimension, and a kernel takes one structure. Under a profile, a launch
 * that needs too much shared memory fails as it would on that GPU. */
template <typename Arguments>
cudaError_t launch(void (*kernel)(Arguments), const launch_shape &shape, const launcher *on,
                   Arguments arguments)
{
    if (shape.shared_bytes > (size_t)on->limits->shared_bytes)
        return cudaErrorInvalidValue;
    cudaLaunchConfig_t config;
    launch_attributes attributes;
    void *list[] = {&arguments};
    const cudaError_t error = configure(kernel, shape, on->stream, config, attributes);
    return error != cudaSuccess ? error : cudaLaunchKernelExC(&config, (const void *)kernel, list);
}

/* Whether the stream's multiprocessors can hold one cluster of this shape. */
template <typename Arguments>
bool cluster_fits(void (*kernel)(Arguments), const launch_shape &shape, cudaStream_t stream)
{
    cudaLaunchConfig_t config;
    launch_attributes attributes;
    int clusters = 0;
    if (configure(kernel, shape, stream, config, attributes) != cudaSuccess ||
        cudaOccupancyMaxActiveClusters(&clusters, (const void *)kernel, &config) != cudaSuccess)
        cudaGetLastError();
    return clusters > 0;
}

/* Whether the code loaded for this kernel was compiled with the cluster instructions. */
template <typename Arguments> bool compiled_for_clusters(void (*kernel)(Arguments))
{
    cudaFuncAttributes attributes;
    return GPULU_HAS_CLUSTERS && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess &&
           attributes.ptxVersion >= 90;
}

__device__ __forceinline__ char *shared_memory()
{
    extern __shared__ __align__(16) char block_memory[];
    return block_memory;
}

/* Waits until the stream's previous kernel has ended, and its stores can be seen. */
__device__ __forceinline__ void await_previous_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* As __syncthreads, but the warps of the block may arrive from different places in the code. */
__device__ __forceinline__ void sync_warps()
{
    asm volatile("barrier.sync.aligned 0;" ::: "memory");
}

/* Hides where a pointer or a 64-bit index came from. The compiler then steps a pointer along,
 * instead of keeping every column's offset in a register. */
template <typename T> __device__ __forceinline__ T opaque(T value)
{
    asm("" : "+l"(value));
    return value;
}

/* Makes the compiler work out again whatever depends on this. It would otherwise keep such things
 * in registers around an outer loop, and spill them to memory that L1 is too small to hold. */
__device__ __forceinline__ int afresh(int value)
{
    asm volatile("" : "+r"(value));
    return value;
}

/* Starts a copy of one element from global to shared memory, which needs no register to wait in. If
 * it does not exist, it becomes zero, and `global` may be any address. */
template <typename T>
__device__ __forceinline__ void copy_async(T *shared, const T *global, bool exists = true)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(
                     (unsigned)__cvta_generic_to_shared(shared)),
                 "l"(global), "n"(sizeof(T)), "r"(exists ? (int)sizeof(T) : 0)
                 : "memory");
#else
    *shared = exists ? *global : T{};
#endif
}

/* The same for neighbouring lanes with neighbouring elements on both sides. Those of 16 bytes then
 * bypass L1, which has room for few copies at once when shared memory is large. */
template <typename T>
__device__ __forceinline__ void copy_async_in_order(T *shared, const T *global)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                         (unsigned)__cvta_generic_to_shared(shared)),
                     "l"(global)
                     : "memory");
    else
#endif
        copy_async(shared, global);
}

/* Asks for an address to be brought into L2. */
__device__ __forceinline__ void prefetch(const void *global)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

/* Waits for all the asynchronous copies that this thread has started. */
__device__ __forceinline__ void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* The copies that this thread has started since the last such call become a group. */
__device__ __forceinline__ void end_copy_group()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for all of this thread's groups but the LATEST few. */
template <int LATEST> __device__ __forceinline__ void finish_copies_except()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(LATEST) : "memory");
#endif
}

/* c += a b on the FP64 tensor cores, for a of 16 x 8 and b of 8 x 8. Lane 4 g + t holds
 * a(g + 8 r, t + 4 h) in a[r][h], b(t + 4 h, g) in b[h], and c(g + 8 r, 2 t + h) in c[r][h]. Each
 * sum is rounded as eight fused multiply-adds in a row are. */
__device__ __forceinline__ void mma(double (&c)[2][2], const double (&a)[2][2],
                                    const double (&b)[2])
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(c[0][0]), "+d"(c[0][1]), "+d"(c[1][0]), "+d"(c[1][1])
        : "d"(a[0][0]), "d"(a[1][0]), "d"(a[0][1]), "d"(a[1][1]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(c[i % 2][0]), "+d"(c[i % 2][1])
            : "d"(a[i % 2][i / 2]), "d"(b[i / 2]));
#else
    /* Code for 7.5 can be loaded on a later GPU, so it has to give the same result. */
    const int quad = (int)threadIdx.x % 32 / 4, lane = (int)threadIdx.x % 4;
#pragma unroll 1
    for (int k = 0; k < 8; k++)
        for (int i = 0; i < 4; i++)
            c[i / 2][i % 2] =
                fma(__shfl_sync(~0u, k < 4 ? a[i / 2][0] : a[i / 2][1], 4 * quad + k % 4),
                    __shfl_sync(~0u, k < 4 ? b[0] : b[1], 4 * (2 * lane + i % 2) + k % 4),
                    c[i / 2][i % 2]);
#endif
}

/* ---- Between blocks, through global memory. Also atomicAdd, atomicMax and __threadfence. ---- */

/* Every loop that waits for another block reads with this, or with poll_acquire. */
__device__ __forceinline__ uint64_t poll(const uint64_t *word)
{
    uint64_t value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

__device__ __forceinline__ void post(uint64_t *word, uint64_t value)
{
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

/* Two words in one access. Each is read or written whole, but the pair need not be. */
struct alignas(16) word_pair {
    uint64_t low, high;
};

__device__ __forceinline__ word_pair poll(const word_pair *words)
{
    word_pair value;
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(value.low), "=l"(value.high)
                 : "l"(words)
                 : "memory");
    return value;
}

__device__ __forceinline__ void post(word_pair *words, word_pair value)
{
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(words), "l"(value.low),
                 "l"(value.high)
                 : "memory");
}

/* After these two, the reader sees what the writer had seen or written. A barrier extends that to
 * their blocks. */
__device__ __forceinline__ uint64_t poll_acquire(const uint64_t *word)
{
    uint64_t value;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

__device__ __forceinline__ void post_release(uint64_t *word, uint64_t value)
{
    asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

__device__ __forceinline__ void nap(unsigned nanoseconds)
{
    __nanosleep(nanoseconds);
}

/* ---- Between the blocks of a cluster ----
 * An mbarrier is a word of shared memory that counts arriving bytes. Each round, one thread says
 * how many to expect; the round ends when it has, and they have all come, in either order. */

#if __CUDA_ARCH__ >= 900 && GPULU_HAS_CLUSTERS
#define GPULU_CLUSTER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define GPULU_CLUSTER_ASM(...) __trap()
#endif

__device__ __forceinline__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

/* A barrier for all threads of the cluster, which also orders their memory accesses. */
__device__ __forceinline__ void cluster_sync()
{
    GPULU_CLUSTER_ASM("barrier.cluster.arrive.release;\n"
                      "barrier.cluster.wait.acquire;" ::
                          : "memory");
}

__device__ __forceinline__ void mbarrier_init(uint64_t *mbarrier)
{
    GPULU_CLUSTER_ASM("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                      "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(mbarrier))
                      : "memory");
}

__device__ __forceinline__ void mbarrier_expect(uint64_t *mbarrier, unsigned bytes)
{
    GPULU_CLUSTER_ASM(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(mbarrier)),
        "r"(bytes)
        : "memory");
}

/* Stores `value` in block `rank` of the cluster and counts it there. Both pointers are this
 * block's own addresses of the same places. */
__device__ __forceinline__ void store_async(uint64_t *mbarrier, uint4 *target, unsigned rank,
                                            uint4 value)
{
    GPULU_CLUSTER_ASM("{\n.reg .b32 box, slot;\n"
                      "mapa.shared::cluster.u32 box, %0, %2;\n"
                      "mapa.shared::cluster.u32 slot, %1, %2;\n"
                      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 "
                      "[slot], {%3, %4, %5, %6}, [box];\n}" ::"r"(shared_address(mbarrier)),
                      "r"(shared_address(target)), "r"(rank), "r"(value.x), "r"(value.y),
                      "r"(value.z), "r"(value.w)
                      : "memory");
}

/* Waits for the end of the round whose number, counted from 0, has this parity. */
__device__ __forceinline__ void mbarrier_wait(uint64_t *mbarrier, unsigned parity)
{
    GPULU_CLUSTER_ASM("{\n.reg .pred ended;\nAGAIN:\n"
                      "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 ended, [%0], %1;\n"
                      "@!ended bra AGAIN;\n}" ::"r"(shared_address(mbarrier)),
                      "r"(parity)
                      : "memory");
}

} // namespace

#endif
