/* One thread works on a column-major matrix of order N. Every index is a constant, so the arrays
 * can be in registers. */
#ifndef GPULU_DEVICE_THREAD_CUH
#define GPULU_DEVICE_THREAD_CUH

#include "pivoting.cuh"

namespace gpulu::detail
{

/* Swaps x[k * STEP] and x[other * STEP], where other >= k is known only at run time. */
template <int N, int STEP, typename T> GPULU_INLINE void swap_entries(T *x, int k, int other)
{
    const T displaced = x[k * STEP];
#pragma unroll
    for (int i = k + 1; i < N; i++) {
        x[k * STEP] = i == other ? x[i * STEP] : x[k * STEP];
        x[i * STEP] = i == other ? displaced : x[i * STEP];
    }
}

/* Returns the info. NaN and infinity always reach the diagonal. */
template <int N, typename T> GPULU_INLINE int thread_factor(T (&a)[N * N], int *pivots)
{
    int info = 0;
#pragma unroll
    for (int k = 0; k < N; k++) {
        T *column = a + k * N;
        bits64 largest = key_of(column[k], 0).size;
        int chosen = k;
#pragma unroll
        for (int i = k + 1; i < N; i++) {
            const bits64 size = key_of(column[i], 0).size;
            chosen = size > largest ? i : chosen;
            largest = size > largest ? size : largest;
        }
        pivots[k] = chosen + 1;
#pragma unroll
        for (int j = 0; j < N; j++)
            swap_entries<N, 1>(a + j * N, k, chosen);
        const T pivot = column[k];
        const pivot_divisor<T> by = prepare_pivot(pivot);
        info = graver(info, info_of_pivot(pivot, k));
#pragma unroll
        for (int i = k + 1; i < N; i++) {
            column[i] = multiplier(column[i], pivot, by);
#pragma unroll
            for (int j = k + 1; j < N; j++)
                a[i + j * N] = minus_product(a[i + j * N], column[i], a[k + j * N]);
        }
    }
    return info;
}

/* Solves with L and then with U. The swaps have been applied to x. */
template <int N, typename T> GPULU_INLINE void thread_substitute(const T *lu, T (&x)[N])
{
#pragma unroll
    for (int k = 1; k < N; k++)
#pragma unroll
        for (int j = 0; j < k; j++)
            x[k] = minus_product(x[k], lu[k + j * N], x[j]);
#pragma unroll
    for (int k = N - 1; k >= 0; k--) {
#pragma unroll
        for (int j = N - 1; j > k; j--)
            x[k] = minus_product(x[k], lu[k + j * N], x[j]);
        x[k] = divided(x[k], prepare_divisor(lu[k + k * N]));
    }
}

/* As getri: solves Y U = I and X L = Y in place. The swaps are left to be undone on X's columns. */
template <int N, typename T> GPULU_INLINE void thread_invert(T (&a)[N * N])
{
#pragma unroll
    for (int j = 0; j < N; j++) {
        const divisor<T> by = prepare_divisor(a[j + j * N]);
#pragma unroll
        for (int i = 0; i <= j; i++) {
            T y = make<T>(i == j ? 1 : 0);
#pragma unroll
            for (int k = i; k < j; k++)
                y = minus_product(y, a[i + k * N], a[k + j * N]);
            a[i + j * N] = divided(y, by);
        }
    }
#pragma unroll
    for (int j = N - 2; j >= 0; j--) {
        T x[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            x[i] = i <= j ? a[i + j * N] : T{};
#pragma unroll
            for (int k = N - 1; k > j; k--)
                x[i] = minus_product(x[i], a[i + k * N], a[k + j * N]);
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            a[i + j * N] = x[i];
    }
}

} // namespace gpulu::detail

#endif
