/* Solves with a triangle of order up to 256, in one launch.
 *
 * A warp owns a few whole vectors, and a lane every 32nd entry of them, so an unknown reaches the
 * others by a shuffle. After each band of 32 unknowns the registers shift down by one, so the
 * current band is always the first. The block's first warps own none: they pass the triangle
 * through a ring in shared memory, a stage of a few columns at a time, with a barrier for each. */
#include "blas/triangle.cuh"

namespace
{

constexpr int COPIERS = 128;    /* threads */
constexpr int MOST_SOLVERS = 8; /* warps */
constexpr int WIDEST_TRIANGLE = 256;
constexpr int BANDS = WIDEST_TRIANGLE / 32;
constexpr int STAGES = 4; /* in the ring */

struct wide_arguments {
    view t;
    view b; /* a vector is a column */
    orientation o;
    unsigned blocks; /* for one member */
};

/* The triangle's way through shared memory. */
template <typename T> struct triangle_ring {
    static constexpr int COLUMNS = 64 / sizeof(T); /* of a stage */

    /* The loops over bands reach up to one band past the order. */
    static __host__ __device__ int pitch_for(int n)
    {
        return (n + 63) / 64 * 64 + pack<T>::size;
    }

    static size_t shared_bytes(int n)
    {
        return (size_t)(STAGES * COLUMNS * pitch_for(n)) * sizeof(T) +
               (size_t)round_up(n, 32) * sizeof(divisor<T>);
    }

    int n, pitch;
    T *stages;
    divisor<T> *diagonal;

    DEVICE explicit triangle_ring(int order)
        : n(order), pitch(pitch_for(n)), stages((T *)shared_memory()),
          diagonal((divisor<T> *)(stages + STAGES * COLUMNS * pitch))
    {
    }

    /* The ring's stage that begins with column k. Its rows count from the start of k's band. */
    DEVICE T *stage(int k) const
    {
        return stages + k / COLUMNS % STAGES * COLUMNS * pitch;
    }

    /* The copying warps pass the triangle into the ring. Neighbouring threads take entries that are
     * neighbours in memory. */
    DEVICE void fill(const T *t, int64_t ld, orientation o) const
    {
        const int64_t sign = o.reversed ? -1 : 1;
        const int64_t row_step = sign * (o.transposed ? ld : 1);
        const int64_t column_step = sign * (o.transposed ? 1 : ld);
        const T *corner = t + stored_index(o, n, 0) * (ld + 1);
        constexpr int ROWS = COPIERS / COLUMNS; /* that are copied at once */
        const int row = o.transposed ? thread_index() / COLUMNS : thread_index() % ROWS;
        const int column = o.transposed ? thread_index() % COLUMNS : thread_index() / ROWS;
        const T *first = corner + row * row_step + column * column_step;
#pragma unroll 1
        for (int k = 0; k < n + (STAGES - 1) * COLUMNS; k += COLUMNS) {
            if (k >= (STAGES - 1) * COLUMNS) {
                finish_copies_except<STAGES - 2>();
                __syncwarp();
                block_barrier();
            }
            const T *entry = first + k * (row_step + column_step);
            T *target = stage(k) + column * pitch + k % 32 + row;
#pragma unroll 4
            for (int i = k + column < n ? k + row : n; i < n; i += ROWS) {
                copy_async(target, entry);
                target += ROWS;
                entry += ROWS * row_step;
            }
            end_copy_group();
        }
    }
};

template <typename T, int VECTORS, bool UNIT> struct wide_solve {
    const wide_arguments &in;
    const triangle_ring<T> ring;
    T *vectors;
    int count; /* of them, which may be none */
    /* What is to be subtracted from a band is added up first, which rounds a large entry less
     * often. */
    T v[BANDS][VECTORS] = {};
    T given[VECTORS] = {}; /* the next band of the right-hand sides */

    DEVICE explicit wide_solve(const wide_arguments &arguments)
        : in(arguments), ring((int)in.t.rows)
    {
        const int solvers = (thread_count() - COPIERS) / 32;
        const int64_t warp =
            (int64_t)(blockIdx.x % in.blocks) * solvers + warp_index() - COPIERS / 32;
        vectors = elements<T>(in.b, blockIdx.x / in.blocks) + warp * VECTORS * in.b.ld;
        count = (int)min((int64_t)VECTORS, in.b.cols - warp * VECTORS);
    }

    /* Calls visit(c, entry) for this lane's entries of a band, in the warp's vectors. */
    template <typename Visit> DEVICE void for_band(int top, Visit visit) const
    {
        const int i = top + lane_index();
        T *entry = vectors + stored_index(in.o, ring.n, i) * in.b.step;
#pragma unroll
        for (int c = 0; c < VECTORS; c++)
            if (i < ring.n && c < count)
                visit(c, entry[c * in.b.ld]);
    }

    DEVICE void load_band(int top)
    {
        for_band(top, [&](int c, const T &entry) { given[c] = entry; });
    }

    /* Conjugating the vectors before and after does for conjugating the triangle. */
    DEVICE void start_band(int top)
    {
#pragma unroll
        for (int c = 0; c < VECTORS; c++)
            v[0][c] = plus(v[0][c], conjugated(given[c], in.o.conjugate));
        load_band(top + 32);
    }

    DEVICE T solved(T value, int k) const
    {
        return UNIT ? value : divided(value, ring.diagonal[k]);
    }

    /* Rows at and beyond n hold anything, and never reach the others. */
    template <int LIVE> DEVICE void eliminate(int k, const T *column)
    {
        T entries[LIVE];
#pragma unroll
        for (int band = 0; band < LIVE; band++)
            entries[band] = column[32 * band];
#pragma unroll
        for (int c = 0; c < VECTORS; c++) {
            const T x = solved(shuffled(v[0][c], k % 32), k);
#pragma unroll
            for (int band = 0; band < LIVE; band++)
                if (band > 0 || lane_index() > k % 32)
                    v[band][c] = minus_product(v[band][c], entries[band], x);
        }
    }

    /* The bands from row `top` on, with loops that shorten as the live registers run out. */
    template <int LIVE> DEVICE void solve_bands(int top)
    {
#pragma unroll 1
        for (; ring.n - top > 32 * (LIVE - 2); top += 32) {
            start_band(top);
#pragma unroll 1
            for (int k = top; k < min(top + 32, ring.n); k += ring.COLUMNS) {
                const T *column = ring.stage(k) + lane_index();
                __syncwarp();
                block_barrier();
#pragma unroll 4
                for (int c = 0; c < ring.COLUMNS; c++, column += ring.pitch)
                    eliminate<LIVE>(k + c, column);
            }
            for_band(top, [&](int c, T &entry) {
                entry = conjugated(solved(v[0][c], top + lane_index()), in.o.conjugate);
            });
#pragma unroll
            for (int e = 0; e < (LIVE - 1) * VECTORS; e++)
                v[e / VECTORS][e % VECTORS] = v[e / VECTORS + 1][e % VECTORS];
        }
        if constexpr (LIVE > 2)
            solve_bands<LIVE - 2>(top);
    }

    DEVICE void run(const T *t)
    {
        load_band(0);
        for (int k = thread_index() - COPIERS; k < ring.n && !UNIT; k += thread_count() - COPIERS)
            ring.diagonal[k] = prepare_divisor(t[stored_index(in.o, ring.n, k) * (in.t.ld + 1)]);
        solve_bands<BANDS>(0);
    }
};

template <typename T, int VECTORS, bool UNIT>
__global__ void __launch_bounds__(COPIERS + 32 * MOST_SOLVERS, 1) wide_trsm(wide_arguments in)
{
    await_previous_kernel();
    if (is_skipped(in.b, blockIdx.x / in.blocks))
        return;
    const T *t = elements<T>(in.t, blockIdx.x / in.blocks);
    if (thread_index() < COPIERS)
        triangle_ring<T>((int)in.t.rows).fill(t, in.t.ld, in.o);
    else
        wide_solve<T, VECTORS, UNIT>(in).run(t);
}

/* Small blocks finish sooner, and large ones read the triangle less often. */
template <typename T, int VECTORS>
cudaError_t start(const launcher *on, view t, view b, orientation o)
{
    const int64_t warps = ceil_div(b.cols, VECTORS);
    const int64_t share = ceil_div(warps * b.count, on->limits->multiprocessors);
    const int64_t solvers = min64(MOST_SOLVERS, max64(share, 2));
    const int64_t blocks = ceil_div(warps, solvers);
    return launch(o.unit ? wide_trsm<T, VECTORS, true> : wide_trsm<T, VECTORS, false>,
                  starting_early(on, plain_grid(blocks * b.count, COPIERS + 32 * solvers,
                                                triangle_ring<T>::shared_bytes((int)t.rows))),
                  on, wide_arguments{t, b, o, (unsigned)blocks});
}

} // namespace

int64_t widest_triangle(datatype type, int shared_bytes)
{
    return with_type(type, [&](auto zero) {
        const size_t needed = triangle_ring<decltype(zero)>::shared_bytes(WIDEST_TRIANGLE);
        return needed <= (size_t)shared_bytes ? WIDEST_TRIANGLE : WIDEST_TRIANGLE / 2;
    });
}

cudaError_t launch_wide_trsm(const launcher *on, triangle part, gpulu_trans trans, view t, view b)
{
    return with_type(t.type, [&](auto zero) {
        using T = decltype(zero);
        constexpr int VECTORS = sizeof(T) == 16 ? 2 : 4;
        /* A warp takes half as many while that leaves at most four warps to a multiprocessor. */
        const bool narrow = b.cols * b.count <= 2 * VECTORS * on->limits->multiprocessors;
        return narrow ? start<T, VECTORS / 2>(on, t, b, orient(part, trans))
                      : start<T, VECTORS>(on, t, b, orient(part, trans));
    });
}
