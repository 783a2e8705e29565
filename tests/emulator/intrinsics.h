/* Stands in for the two files named intrinsics.cuh and for CUDA's built-in functions, so that the
 * kernels compile as plain C++. It is included first, and takes those files' guards. */
#ifndef GPULU_INTRINSICS_CUH
#define GPULU_INTRINSICS_CUH
#define GPULU_DEVICE_INTRINSICS_CUH

#include <cuda_fp16.h>
#include <math.h>
#include <string.h>

#include <type_traits>

#include "device.h"

#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __noinline__
#define __noinline__
#undef __forceinline__
#define __forceinline__ inline

using emulator::cluster_sync;
using emulator::launch_shape;
using emulator::mbarrier_expect;
using emulator::mbarrier_init;
using emulator::mbarrier_wait;
using emulator::poll;
using emulator::post;
using emulator::shared_memory;
using emulator::store_async;

template <typename Arguments, typename Launcher>
cudaError_t launch(void (*kernel)(Arguments), const launch_shape &shape, const Launcher *on,
                   Arguments arguments, const char *file = __builtin_FILE(),
                   int line = __builtin_LINE())
{
    if (shape.shared_bytes > size_t(on->limits->shared_bytes))
        return cudaErrorInvalidValue;
    const auto call = [](void (*function)(), const void *parameters) {
        reinterpret_cast<void (*)(Arguments)>(function)(
            *static_cast<const Arguments *>(parameters));
    };
    static_assert(sizeof arguments <= emulator::most_parameter_bytes);
    const char *bytes = reinterpret_cast<const char *>(&arguments);
    return emulator::enqueue_grid({shape,
                                   call,
                                   reinterpret_cast<void (*)()>(kernel),
                                   {bytes, bytes + sizeof arguments},
                                   file,
                                   line},
                                  on->stream);
}

template <typename Arguments>
bool cluster_fits(void (*)(Arguments), const launch_shape &shape, cudaStream_t)
{
    return emulator::check_shape(shape) == cudaSuccess;
}

template <typename Arguments> bool compiled_for_clusters(void (*)(Arguments))
{
    return true;
}

/* ---- Bits and numbers ---- */

template <typename To, typename From> To same_bits(From from)
{
    To to{};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

constexpr auto __double_as_longlong = same_bits<long long, double>;
constexpr auto __longlong_as_double = same_bits<double, long long>;
constexpr auto __float_as_uint = same_bits<unsigned, float>;
constexpr auto __uint_as_float = same_bits<float, unsigned>;
constexpr auto __float_as_int = same_bits<int, float>;
constexpr auto __int_as_float = same_bits<float, int>;
constexpr auto __double2loint = same_bits<int, double>;

inline int __double2hiint(double x)
{
    return int(__double_as_longlong(x) >> 32);
}

inline double __hiloint2double(int high, int low)
{
    return same_bits<double>(uint64_t(high) << 32 | unsigned(low));
}

#define __ffs __builtin_ffs
#define __popc __builtin_popcount

inline int __clz(unsigned x)
{
    return x ? __builtin_clz(x) : 32;
}

/* As CUDA's, these drop a NaN. */
template <typename A, typename B> constexpr std::common_type_t<A, B> min(A a, B b)
{
    return b < a || a != a ? b : a;
}

template <typename A, typename B> constexpr std::common_type_t<A, B> max(A a, B b)
{
    return b > a || a != a ? b : a;
}

template <typename T> T opaque(T value)
{
    return value;
}

inline int afresh(int value)
{
    return value;
}

/* No better than promised, and zero or infinite where the hardware flushes a subnormal number. */
template <typename Real> Real rough_reciprocal(Real x)
{
    const auto flush = [](Real y) { return fpclassify(y) == FP_SUBNORMAL ? y * 0 : y; };
    return flush(1 / flush(x) * Real(1 - 0x1p-20));
}

template <typename Real> Real unfused_product(Real a, Real b)
{
    const volatile Real product = a * b;
    return product;
}

/* ---- Within a warp and a block ---- */

/* A launch that uses this asks for it at the start of its dynamic shared memory. */
template <typename Object> Object &static_shared()
{
    return *reinterpret_cast<Object *>(shared_memory());
}

inline void __syncthreads(int line = __builtin_LINE())
{
    emulator::sync_block(line);
}

inline void sync_warps(int line = __builtin_LINE())
{
    emulator::sync_block(line);
}

inline void await_previous_kernel()
{
}

inline void block_barrier()
{
    emulator::sync_block(0);
}

inline void __syncwarp(unsigned mask = ~0u, int line = __builtin_LINE())
{
    emulator::exchange(mask, 0, 0, line);
}

template <typename T>
T __shfl_sync(unsigned mask, T value, int source, int width = 32, int line = __builtin_LINE())
{
    static_assert(std::is_arithmetic_v<T>);
    const unsigned lane = (threadIdx.x % 32 & -width) | (source & (width - 1));
    return same_bits<T>(
        emulator::exchange(mask, same_bits<uint64_t>(value), emulator::poison, line)[lane]);
}

template <typename T>
T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32, int line = __builtin_LINE())
{
    if (flip >= width)
        emulator::fail("line %d shuffles outside its group of lanes", line);
    return __shfl_sync(mask, value, int(threadIdx.x) ^ flip, width, line);
}

inline unsigned __ballot_sync(unsigned mask, bool vote, int line = __builtin_LINE())
{
    const uint64_t *votes = emulator::exchange(mask, vote, 0, line);
    unsigned result = 0;
    for (int lane = 0; lane < 32; lane++)
        result |= unsigned(votes[lane]) << lane;
    return result;
}

inline bool __any_sync(unsigned mask, bool vote, int line = __builtin_LINE())
{
    return __ballot_sync(mask, vote, line) != 0;
}

inline unsigned warp_max(unsigned value, int line = __builtin_LINE())
{
    const uint64_t *values = emulator::exchange(~0u, value, ~0u, line);
    for (int lane = 0; lane < 32; lane++)
        value = max(value, unsigned(values[lane]));
    return value;
}

inline void mma(double (&c)[2][2], const double (&a)[2][2], const double (&b)[2],
                int line = __builtin_LINE())
{
    const auto from_all = [&](double value, double(&values)[32]) {
        memcpy(values, emulator::exchange(~0u, same_bits<uint64_t>(value), emulator::poison, line),
               sizeof values);
    };
    const unsigned g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    for (int half = 0; half < 2; half++) {
        double left[32], right[32];
        from_all(b[half], right);
        for (int r = 0; r < 2; r++) {
            from_all(a[r][half], left);
            for (unsigned k = 0; k < 4; k++)
                for (unsigned h = 0; h < 2; h++)
                    c[r][h] = fma(left[4 * g + k], right[4 * (2 * t + h) + k], c[r][h]);
        }
    }
}

template <typename T> void copy_async(T *shared, const T *global, bool exists = true)
{
    *shared = exists ? *global : T{};
}

template <typename T> void copy_async_in_order(T *shared, const T *global)
{
    *shared = *global;
}

inline void prefetch(const void *)
{
}

inline void finish_copies()
{
}

inline void end_copy_group()
{
}

template <int LATEST> void finish_copies_except()
{
}

/* ---- Between blocks ---- */

template <typename T> void atomicMax(T *word, T value)
{
    *word = max(*word, value);
    emulator::publish();
}

template <typename T> T atomicAdd(T *word, std::common_type_t<T> amount)
{
    const T old = *word;
    *word += amount;
    emulator::publish();
    return old;
}

struct alignas(16) word_pair {
    uint64_t low, high;
};

inline word_pair poll(const word_pair *words)
{
    return {poll(&words->low), words->high};
}

/* Other blocks may run between the two stores, and see half of the pair. */
inline void post(word_pair *words, word_pair value)
{
    post(&words->low, value.low);
    post(&words->high, value.high);
}

inline uint64_t poll_acquire(const uint64_t *word)
{
    return poll(word);
}

inline void post_release(uint64_t *word, uint64_t value)
{
    post(word, value);
}

inline void __threadfence()
{
}

inline void nap(unsigned)
{
}

#endif
