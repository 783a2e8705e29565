/* gpulu's getrf, getrs and inverse, to call from your own kernel. There is nothing to link. It
 * needs C++17 and compute capability 7.5, and compiles with nvcc and NVRTC. See docs/device.md.
 *
 * Matrices are column-major squares of order N. Factors and pivots are LAPACK's: pivots start at 1.
 * T is float, double, or a pair of them, such as cuComplex, cuda::std::complex or thrust::complex.
 * getrf and inverse return the info: 0, the index of the first zero pivot, or
 * GPULU_INFO_NOT_FINITE. A failed inverse is all NaN, and so is a solution with the factors of a
 * failed getrf. */
#ifndef GPULU_DEVICE_CUH
#define GPULU_DEVICE_CUH

#include "gpulu_device/block.cuh"
#include "gpulu_device/column.cuh"
#include "gpulu_device/lanes.cuh"
#include "gpulu_device/thread.cuh"
#include "gpulu_device/warp.cuh"

/* Everything in this namespace may change from release to release. */
namespace gpulu::detail
{

/* The type with T's bits that the arithmetic is written for. */
template <typename T, int BYTES = __is_class(T) ? (int)sizeof(T) : 0> struct element {
    static_assert(BYTES < 0, "T must be float, double, or a pair of floats or of doubles");
};
template <> struct element<float> : kind_of<float> {
};
template <> struct element<double> : kind_of<double> {
};
template <typename T> struct element<T, 8> : kind_of<complex_of<float>> {
};
template <typename T> struct element<T, 16> : kind_of<complex_of<double>> {
};
template <typename T> using element_of = typename element<T>::type;

template <int LARGEST, int N, int THREADS, typename T> GPULU_INLINE void check_parameters()
{
    static_assert(N >= 1 && N <= LARGEST, "N must be 1 to 32 for a warp, and 1 to 128 for a block");
    static_assert(THREADS >= 32 && THREADS % 32 == 0, "THREADS must be a multiple of 32");
    static_assert(alignof(T) == sizeof(T), "a complex T must be aligned to its size, as cuComplex");
}

/* The static shared memory of all block calls. */
struct block_scratch {
    strip_moves moves;
    int info;
    unsigned char lists[LIST_COUNT * 128];
};

/* This lane's row of a, or zeros. */
template <int N, typename T> GPULU_INLINE void load_row(T (&row)[N], const T *a, long long lda)
{
#pragma unroll
    for (int j = 0; j < N; j++)
        row[j] = lane_index() < N ? a[lane_index() + j * lda] : T{};
}

/* Leaves the factors in a, and step k's pivot, counted from 0, in lane k's `swap`. */
template <int N, typename T> GPULU_INLINE int warp_factor(T *a, long long lda, int &swap)
{
    T row[N];
    int position = lane_index() < N ? lane_index() : -1;
    __syncwarp();
    load_row(row, a, lda);
    const int info = factor_rows<32>(row, position, swap, N, N, true);
    __syncwarp();
#pragma unroll
    for (int j = 0; j < N; j++)
        if (position >= 0)
            a[position + j * lda] = row[j];
    return info;
}

} // namespace gpulu::detail

/* One thread, in its registers. They hold up to about order 9 in s and d, 8 in c and 6 in z. */
namespace gpulu::thread
{

template <int N, class T> __device__ int getrf(T (&a)[N * N], int (&pivots)[N])
{
    detail::element_of<T> lu[N * N];
    memcpy(lu, a, sizeof lu);
    const int info = detail::thread_factor<N>(lu, pivots);
    memcpy((void *)a, lu, sizeof lu);
    return info;
}

template <int N, class T>
__device__ void getrs(const T (&lu)[N * N], const int (&pivots)[N], T (&b)[N])
{
    using E = detail::element_of<T>;
    E factors[N * N], x[N];
    bool failed = false;
    memcpy(factors, lu, sizeof factors);
    memcpy(x, b, sizeof x);
#pragma unroll
    for (int k = 0; k < N; k++) {
        detail::swap_entries<N, 1>(x, k, pivots[k] - 1);
        failed |= detail::info_of_pivot(factors[k + k * N], k) != 0;
    }
    detail::thread_substitute<N>(factors, x);
#pragma unroll
    for (int k = 0; k < N; k++)
        x[k] = failed ? detail::not_a_number<E>() : x[k];
    memcpy((void *)b, x, sizeof x);
}

template <int N, class T> __device__ int inverse(T (&a)[N * N])
{
    using E = detail::element_of<T>;
    E x[N * N];
    int pivots[N];
    memcpy(x, a, sizeof x);
    const int info = detail::thread_factor<N>(x, pivots);
    detail::thread_invert<N>(x);
#pragma unroll
    for (int k = N - 1; k >= 0; k--)
#pragma unroll
        for (int i = 0; i < N; i++)
            detail::swap_entries<N, N>(x + i, k, pivots[k] - 1);
#pragma unroll
    for (int e = 0; e < N * N; e++)
        x[e] = info != 0 ? detail::not_a_number<E>() : x[e];
    memcpy((void *)a, x, sizeof x);
    return info;
}

} // namespace gpulu::thread

/* All 32 lanes of a warp call these together, with the same arguments, in shared or global memory.
 * They synchronize first, and on return each lane sees the result. N is at most 32. */
namespace gpulu::warp
{

template <int N, class T> __device__ int getrf(T *a, int lda, int *pivots)
{
    detail::check_parameters<32, N, 32, T>();
    int swap = 0;
    const int info = detail::warp_factor<N>((detail::element_of<T> *)a, lda, swap);
    if (detail::lane_index() < N)
        pivots[detail::lane_index()] = swap + 1;
    __syncwarp();
    return info;
}

template <int N, class T>
__device__ void getrs(const T *lu, int lda, const int *pivots, T *b, int ldb, int nrhs)
{
    using namespace detail;
    using E = element_of<T>;
    check_parameters<32, N, 32, T>();
    const int row = lane_index();
    E entries[N];
    __syncwarp();
    load_row(entries, (const E *)lu, lda);
    const E diagonal = row < N ? ((const E *)lu)[row * (lda + 1LL)] : make<E>(1);
    const divisor<E> by = prepare_divisor(diagonal);
    const bool failed = __any_sync(~0u, info_of_pivot(diagonal, row) != 0);
    const int source = source_row<32, N>(row < N ? pivots[row] - 1 : row);
    for (E *column = (E *)b; nrhs > 0; nrhs--, column += ldb) {
        E v = row < N ? column[source] : E{};
        v = substitute_rows<32, true, true>(v, entries, by, row < N);
        v = substitute_rows<32, false, false>(v, entries, by, row < N);
        __syncwarp();
        if (row < N)
            column[row] = failed ? not_a_number<E>() : v;
    }
    __syncwarp();
}

template <int N, class T> __device__ int inverse(T *a, int lda)
{
    using namespace detail;
    using E = element_of<T>;
    check_parameters<32, N, 32, T>();
    const int row = lane_index();
    const auto at = [=](int i, int j) -> E & { return ((E *)a)[i + (long long)j * lda]; };
    int swap = row;
    const int info = warp_factor<N>((E *)a, lda, swap);
    E x[N];
#pragma unroll
    for (int j = 0; j < N; j++)
        x[j] = make<E>(j == row ? 1 : 0);
    __syncwarp();
    const divisor<E> own = prepare_divisor(row < N ? at(row, row) : E{});
    invert_row<1>(
        x, N, [&](int k, int j) { return pack<E, 1>{{at(k, j)}}; },
        [&](int k) {
            return divisor<E>{shuffled(own.inverse, k), shuffled(own.scale, k)};
        });
    const int source = source_row<32, N>(swap);
    __syncwarp();
#pragma unroll
    for (int j = 0; j < N; j++) {
        const int column = shuffled(source, j);
        if (row < N)
            at(row, column) = info != 0 ? not_a_number<E>() : x[j];
    }
    __syncwarp();
    return info;
}

} // namespace gpulu::warp

/* The same, for all THREADS threads of a block. N is at most 128. getrf and inverse take 592 bytes
 * of static shared memory, once for each kernel. */
namespace gpulu::block
{

template <int N, int THREADS, class T> __device__ int getrf(T *a, int lda, int *pivots)
{
    using namespace detail;
    using E = element_of<T>;
    check_parameters<128, N, THREADS, T>();
    constexpr int ROWS = (N + 31) / 32;
    strip_moves &moves = static_shared<block_scratch>().moves;
    const block_lu<E, ROWS, false> lu = {
        moves, (E *)a, 1, lda, N, N, N, N, THREADS / 32, uniform(warp_index()), pivots, 1};
    __syncthreads();
    lu.factor();
    const int info = lu.info();
    __syncthreads();
    return info;
}

/* A warp takes each right-hand side. */
template <int N, int THREADS, class T>
__device__ void getrs(const T *lu, int lda, const int *pivots, T *b, int ldb, int nrhs)
{
    using namespace detail;
    using E = element_of<T>;
    check_parameters<128, N, THREADS, T>();
    constexpr int ROWS = (N + 31) / 32;
    const E *factors = (const E *)lu;
    __syncthreads();
    for (int j = uniform(warp_index()); j < nrhs; j += THREADS / 32) {
        E *x = (E *)b + (long long)j * ldb;
        E swapped[ROWS];
        bool failed = false;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            int row = min(lane_index() + 32 * r, N - 1);
            failed |= info_of_pivot(factors[row * (lda + 1LL)], row) != 0;
            for (int k = N - 1; k >= 0; k--)
                row = detail::after_swap(row, k, pivots[k] - 1);
            swapped[r] = x[row];
        }
        failed = __any_sync(~0u, failed);
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (lane_index() + 32 * r < N)
                x[lane_index() + 32 * r] = failed ? not_a_number<E>() : swapped[r];
        __syncwarp();
        substitute_column(factors, 1, lda, N, {true, false, false, false}, x, 1);
        substitute_column(factors, 1, lda, N, {false, false, false, true}, x, 1);
    }
    __syncthreads();
}

template <int N, int THREADS, class T> __device__ int inverse(T *a, int lda)
{
    using namespace detail;
    using E = element_of<T>;
    check_parameters<128, N, THREADS, T>();
    constexpr int WIDTH = sizeof(E) < 16 && N > THREADS / 4 ? 16 : 8;
    const auto at = [=](int i, int j) -> E & { return ((E *)a)[i + (long long)j * lda]; };
    const int first = (int)flat_thread_index();
    block_scratch &scratch = static_shared<block_scratch>();
    lanes_lu<E, 32, (N + 31) / 32, WIDTH, true> lu(
        {(E *)a, N, lda, scratch.lists, N, &scratch.info}, THREADS / 32, true, true);
    if (first == 0)
        scratch.info = 0;
    __syncthreads();
    lu.template factor<true>(false);
    lu.share_positions();
    lu.divide_by_lower();
    /* Rows were only relabelled. Move them now, and undo the swaps on the columns. */
    for (int j = first; j < N; j += THREADS)
        for (int k = 0; k < N; k++)
            swap_values(at(k, j), at(lu.list(SWAPS)[k], j));
    __syncthreads();
    for (int i = first; i < N; i += THREADS)
        for (int k = N - 1; k >= 0; k--)
            if (lu.info != 0)
                at(i, k) = not_a_number<E>();
            else
                swap_values(at(i, k), at(i, lu.list(SWAPS)[k]));
    __syncthreads();
    return lu.info;
}

} // namespace gpulu::block

#endif
