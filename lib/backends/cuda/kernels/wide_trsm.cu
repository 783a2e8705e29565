/* Solves with one triangle of order up to 256, in one launch.
 *
 * A warp owns a few whole vectors, and a lane every 32nd entry of them, so an unknown reaches the
 * others by a shuffle. The triangle passes through a ring in shared memory, a stage of a few
 * columns at a time, and that is all that a block's warps wait for. After each band of 32 unknowns
 * the registers shift down by one, so the current band is always the first. */
#include "triangle.cuh"

namespace
{

constexpr int MOST_THREADS = 256;
constexpr int BANDS = WIDEST_TRIANGLE / 32;
constexpr int STAGES = 4; /* in the ring */

struct wide_arguments {
    view t;
    array b; /* a vector is a column */
    orientation o;
};

template <typename T, bool UNIT> struct wide_solve {
    static constexpr int VECTORS = sizeof(T) == 16 ? 2 : 4;
    static constexpr int COLUMNS = 64 / sizeof(T); /* of a stage */

    /* The loops over bands reach up to one band past the order. */
    static __host__ __device__ int pitch_for(int n)
    {
        return (n + 63) / 64 * 64 + pack<T>::size;
    }

    static size_t shared_bytes(int n)
    {
        return (size_t)(STAGES * COLUMNS * pitch_for(n)) * sizeof(T) +
               (UNIT ? 0 : WIDEST_TRIANGLE * sizeof(divisor<T>));
    }

    const wide_arguments &in;
    int n, pitch;
    T *ring;
    divisor<T> *diagonal;
    const T *corner; /* of the forward form, whose rows and columns are this far apart: */
    int64_t row_step, column_step;
    T v[BANDS][VECTORS];

    DEVICE explicit wide_solve(const wide_arguments &arguments)
        : in(arguments), n((int)in.t.rows), pitch(pitch_for(n)), ring((T *)shared_memory()),
          diagonal((divisor<T> *)(ring + STAGES * COLUMNS * pitch))
    {
        const int64_t sign = in.o.reversed ? -1 : 1;
        corner = elements<T>(in.t, 0) + stored_index(in.o, n, 0) * (in.t.ld + 1);
        row_step = sign * (in.o.transposed ? in.t.ld : 1);
        column_step = sign * (in.o.transposed ? 1 : in.t.ld);
    }

    /* Its rows are counted from the start of its band. */
    DEVICE T *stage(int k) const
    {
        return ring + k / COLUMNS % STAGES * COLUMNS * pitch;
    }

    /* Starts to copy the stage that begins with column k. Neighbouring threads take entries that
     * are neighbours in memory. */
    DEVICE void fetch_stage(int k) const
    {
        const int top = k / 32 * 32;
        if (in.o.transposed) {
            const int c = thread_index() % COLUMNS;
            const int step = thread_count() / COLUMNS;
            int i = k + thread_index() / COLUMNS;
            const T *entry = corner + i * row_step + (k + c) * column_step;
            T *target = stage(k) + c * pitch - top;
#pragma unroll 4
            for (; i < n && k + c < n; i += step, entry += step * row_step)
                copy_async(target + i, entry);
        } else {
#pragma unroll 1
            for (int i = k + thread_index(); i < n; i += thread_count()) {
                const T *entry = corner + i * row_step + k * column_step;
#pragma unroll
                for (int c = 0; c < COLUMNS; c++, entry += column_step)
                    if (k + c < n)
                        copy_async(stage(k) + c * pitch + i - top, entry);
            }
        }
        end_copy_group();
    }

    /* Calls visit(c, entry) for this lane's entries of a band, in the warp's vectors. */
    template <typename Visit> DEVICE void for_band(int top, Visit visit) const
    {
        const int64_t first =
            ((int64_t)blockIdx.x * (thread_count() / 32) + warp_index()) * VECTORS;
        const int i = top + lane_index();
        T *entry =
            elements<T>(in.b.v, 0) + stored_index(in.o, n, i) * in.b.step + first * in.b.v.ld;
#pragma unroll
        for (int c = 0; c < VECTORS; c++)
            if (i < n && first + c < in.b.v.cols)
                visit(c, entry[c * in.b.v.ld]);
    }

    DEVICE T solved(T value, int k) const
    {
        return UNIT ? value : divided(value, diagonal[k]);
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
        for (; n - top > 32 * (LIVE - 2); top += 32) {
#pragma unroll 1
            for (int k = top; k < min(top + 32, n); k += COLUMNS) {
                finish_copies_except<STAGES - 2>();
                __syncthreads();
                fetch_stage(k + (STAGES - 1) * COLUMNS);
#pragma unroll 4
                for (int c = 0; c < COLUMNS; c++)
                    eliminate<LIVE>(k + c, stage(k) + c * pitch + lane_index());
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

    /* Conjugating the vectors before and after does for conjugating the triangle. */
    DEVICE void run()
    {
#pragma unroll 1
        for (int ahead = 0; ahead < STAGES - 1; ahead++)
            fetch_stage(ahead * COLUMNS);
#pragma unroll
        for (int band = 0; band < BANDS; band++) {
#pragma unroll
            for (int c = 0; c < VECTORS; c++)
                v[band][c] = T{};
            for_band(32 * band, [&](int c, const T &entry) {
                v[band][c] = conjugated(entry, in.o.conjugate);
            });
        }
        for (int k = thread_index(); k < n && !UNIT; k += thread_count())
            diagonal[k] = prepare_divisor(corner[k * (row_step + column_step)]);
        solve_bands<BANDS>(0);
    }
};

template <typename Solve>
__global__ void __launch_bounds__(MOST_THREADS, 2) wide_trsm(wide_arguments in)
{
    Solve work(in);
    work.run();
}

template <typename Solve> cudaError_t start(const launcher *on, const wide_arguments &in)
{
    /* Small blocks finish sooner, and large ones read the triangle less often. */
    const int64_t warps = ceil_div(in.b.v.cols, Solve::VECTORS);
    const int64_t threads =
        warps <= 4 * on->limits->multiprocessors ? MOST_THREADS / 2 : MOST_THREADS;
    return launch(
        wide_trsm<Solve>,
        plain_grid(ceil_div(32 * warps, threads), threads, Solve::shared_bytes((int)in.t.rows)),
        on->stream, in);
}

} // namespace

cudaError_t launch_wide_trsm(const launcher *on, triangle part, gpulu_trans trans, view t, array b)
{
    const wide_arguments in = {t, b, orient(part, trans)};
    return with_type(t.type, [&](auto zero) {
        using T = decltype(zero);
        return in.o.unit ? start<wide_solve<T, true>>(on, in) : start<wide_solve<T, false>>(on, in);
    });
}
