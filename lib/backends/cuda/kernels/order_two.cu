/* getrf of a batch of 2 x 2 matrices that lie one after another. A thread owns a column. */
#include "pivoting.cuh"

namespace
{

constexpr int THREADS = 256;

struct order_two_arguments {
    view a;
    pivots p;
    int32_t *info;
    int *flag;
};

template <typename T> struct alignas(2 * sizeof(T) < 16 ? 8 : 16) column {
    T top, bottom;
};

template <typename T>
__global__ void __launch_bounds__(THREADS) getrf_order_two(order_two_arguments in)
{
    const int64_t index = (int64_t)blockIdx.x * THREADS + thread_index();
    const int64_t k = index / 2;
    const bool first = index % 2 == 0;
    const bool active = k < in.a.count && !is_skipped(in.a, k);
    column<T> *stored = (column<T> *)elements<T>(in.a, 0) + index;
    column<T> own = active ? *stored : column<T>{};
    const bool swaps =
        __shfl_sync(~0u, (int)(key_of(own.bottom, 0).size > key_of(own.top, 0).size), 0, 2);
    own = swaps ? column<T>{own.bottom, own.top} : own;
    const T factor = shuffled(multiplier(own.bottom, own.top, prepare_pivot(own.top)), 0, 2);
    own.bottom = first ? factor : minus_product(own.bottom, factor, own.top);
    const T diagonal = first ? own.top : own.bottom;
    const int mine = !is_finite(diagonal) ? GPULU_INFO_NOT_FINITE
                     : is_zero(diagonal)  ? 2 - first
                                          : 0;
    const int info = graver(mine, __shfl_xor_sync(~0u, mine, 1));
    if (!active)
        return;
    *stored = own;
    in.p.data[k * in.p.stride + index % 2] = first ? 1 + swaps : 2;
    if (first)
        in.info[k] = info;
    if (first && info != 0)
        *in.flag = 1;
}

} // namespace

bool suits_order_two(view a)
{
    return a.rows == 2 && !a.list && a.ld == 2 && a.stride == 4 &&
           (uintptr_t)(a.data + a.offset) % 16 == 0;
}

cudaError_t launch_getrf_order_two(const launcher *on, view a, pivots p, int32_t *info)
{
    return with_type(a.type, [&](auto zero) {
        return launch(getrf_order_two<decltype(zero)>,
                      plain_grid(ceil_div(2 * a.count, THREADS), THREADS), on->stream,
                      order_two_arguments{a, p, info, on->flags + FLAG_FAILED_MEMBER});
    });
}
