/* Solves with a triangle of order up to 64, from the left and from the right. */
#include "blas/triangle.cuh"

namespace
{

constexpr int LEFT_THREADS = 256;
constexpr int RIGHT_THREADS = 128;

struct solve_arguments {
    view t, b;
    orientation o;
    int width, blocks; /* of one member */
};

/* A block owns `width` columns of one member, and a warp owns whole columns. */
template <typename T, bool UNIT>
__global__ void __launch_bounds__(LEFT_THREADS) trsm_left(solve_arguments in)
{
    const int64_t member = blockIdx.x / (unsigned)in.blocks;
    const int64_t first = (int64_t)(blockIdx.x % (unsigned)in.blocks) * in.width;
    const int n = (int)in.t.rows;
    T *t = (T *)shared_memory();
    if (is_skipped(in.b, member))
        return;
    load_triangle<LEFT_THREADS>(t, elements<T>(in.t, member), in.t.ld, n, in.o);
    __syncthreads();
    solve_columns<UNIT>(t, n, in.o, elements<T>(in.b, member) + first * in.b.ld, in.b.step, in.b.ld,
                        (int)min((int64_t)in.width, in.b.cols - first));
}

/* The triangle in bands of BAND rows. Within a band each column is contiguous, for wide loads. */
template <typename T> struct banded_triangle {
    static constexpr int BAND = complex_kind<T> ? 16 : 32;
    static constexpr int BANDS = LEAF / BAND;

    divisor<T> diagonal[LEAF];
    pack<T> columns[BAND * BANDS * (BANDS + 1) / 2][BAND / pack<T>::size];

    DEVICE pack<T> *column(int band, int k)
    {
        return columns[BAND * band * (band + 1) / 2 + k];
    }

    /* v[from...] -= x * the same rows of a column. */
    static DEVICE void eliminate(T (&v)[BAND], int from, T x, const pack<T> *entries)
    {
#pragma unroll
        for (int group = 0; group < BAND / pack<T>::size; group++) {
            if ((group + 1) * pack<T>::size <= from)
                continue;
            const pack<T> loaded = entries[group];
#pragma unroll
            for (int e = 0; e < pack<T>::size; e++)
                if (group * pack<T>::size + e >= from)
                    v[group * pack<T>::size + e] =
                        minus_product(v[group * pack<T>::size + e], x, loaded.at[e]);
        }
    }
};

/* A thread owns one row of b, and holds a band of it at a time. */
template <typename T>
__global__ void __launch_bounds__(RIGHT_THREADS) trsm_right(solve_arguments in)
{
    using banded = banded_triangle<T>;
    constexpr int BAND = banded::BAND;
    const int64_t member = blockIdx.x / (unsigned)in.blocks;
    const int64_t row =
        (int64_t)(blockIdx.x % (unsigned)in.blocks) * RIGHT_THREADS + thread_index();
    const int n = (int)in.t.rows;
    banded *t = (banded *)shared_memory();
    if (is_skipped(in.b, member))
        return;
    const T *stored = elements<T>(in.t, member);
    const int mine = stored_index(in.o, n, thread_index());
    const T pivot = thread_index() < n && !in.o.unit ? stored[mine + mine * in.t.ld] : T{};
    read_triangle<RIGHT_THREADS>(stored, in.t.ld, n, in.o, [&](int i, int k, T value) {
        ((T *)t->column(i / BAND, k))[i % BAND] = value;
    });
    if (thread_index() < LEAF)
        t->diagonal[thread_index()] = in.o.unit ? divisor<T>{} : prepare_divisor(pivot);
    __syncthreads();
    if (row >= in.b.rows)
        return;

    const int64_t step = in.o.reversed ? -in.b.ld : in.b.ld;
    T *b = elements<T>(in.b, member) + row + stored_index(in.o, n, 0) * in.b.ld;
    for (int band = 0; band * BAND < n; band++) {
        const int top = band * BAND;
        T v[BAND];
#pragma unroll
        for (int i = 0; i < BAND; i++)
            v[i] = top + i < n ? b[(top + i) * step] : T{};
        for (int first = 0; first < top; first += 16) {
            T known[16];
#pragma unroll
            for (int k = 0; k < 16; k++)
                known[k] = b[(first + k) * step];
#pragma unroll
            for (int k = 0; k < 16; k++)
                banded::eliminate(v, 0, known[k], t->column(band, first + k));
        }
#pragma unroll
        for (int k = 0; k < BAND; k++) {
            if (!in.o.unit)
                v[k] = divided(v[k], t->diagonal[top + k]);
            banded::eliminate(v, k + 1, v[k], t->column(band, top + k));
            if (top + k < n)
                b[(top + k) * step] = v[k];
        }
    }
}

cudaError_t launch_by_warps(const launcher *on, view t, orientation o, view b)
{
    const int width = columns_per_block(on, b.cols, b.count);
    const solve_arguments in = {t, b, o, width, (int)ceil_div(b.cols, width)};
    return with_type(t.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(o.unit ? trsm_left<T, true> : trsm_left<T, false>,
                      plain_grid(in.blocks * b.count, LEFT_THREADS, LEAF_ELEMENTS * sizeof(T)), on,
                      in);
    });
}

} // namespace

cudaError_t launch_trsm_left(const launcher *on, triangle part, gpulu_trans trans, view t, view b)
{
    if (b.count > 1 && !solves_wide(&on->tuning[b.type], b.count, b.cols))
        return launch_block_trsm(on, part, trans, t, b);
    if (t.rows > LEAF)
        return launch_wide_trsm(on, part, trans, t, b);
    return launch_by_warps(on, t, orient(part, trans), b);
}

cudaError_t launch_trsm_right(const launcher *on, triangle part, view t, view b)
{
    /* x t = b is the transposed system for each row. A warp finishes a row sooner than a thread
     * does, but reads it less well. */
    const orientation o = orient(part, GPULU_TRANS);
    if (t.rows > LEAF)
        return launch_wide_trsm(on, part, GPULU_TRANS, t, transposed(in_space(b, SPACE_DEVICE)).v);
    if (b.rows * b.count <= on->tuning[b.type].warp_rows)
        return launch_by_warps(on, t, o, transposed(in_space(b, SPACE_DEVICE)).v);
    const solve_arguments in = {t, b, o, RIGHT_THREADS, (int)ceil_div(b.rows, RIGHT_THREADS)};
    return with_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(trsm_right<T>,
                      plain_grid(in.blocks * b.count, RIGHT_THREADS, sizeof(banded_triangle<T>)),
                      on, in);
    });
}
