/* getrf, getrs and gesv of narrow bands. A thread owns a member, or for getrs one right-hand side,
 * and keeps the little that later columns need in its registers.
 *
 * The kernels are compiled for kl = ku = B, and pad a narrower band with zeros. */
#include "band/lane_tiles.cuh"
#include "gpulu_device/thread.cuh"

namespace
{

constexpr int WIDEST = 3;
constexpr int THREADS = 32 + MOVERS;
constexpr int PIVOTS_AT_ONCE = 32; /* A tile's own would be only part of a cache line. */

/* Left-looking: a column takes the last 2 B steps, and is then factored. So it is read and written
 * once, and its sums go in the same order as if each step had updated it at once. */
template <typename T, int B> struct recent_steps {
    T multipliers[2 * B][B] = {};
    int distances[2 * B] = {}; /* of the pivot rows */
    int info = 0;

    /* The column has its diagonal in x[2 B], and `below` rows under that; or -1 if it has none.
     * Returns the distance of its pivot row. */
    DEVICE int factor_column(T (&x)[3 * B + 1], int j, int below, bool searches)
    {
#pragma unroll
        for (int s = 0; s < 2 * B; s++) {
            swap_entries<B + 1, 1>(x + s, 0, distances[s]);
#pragma unroll
            for (int i = 0; i < B; i++) {
                x[s + 1 + i] = minus_product(x[s + 1 + i], multipliers[s][i], x[s]);
                multipliers[s][i] = multipliers[min(s + 1, 2 * B - 1)][i];
            }
            distances[s] = distances[min(s + 1, 2 * B - 1)];
        }
        T *column = x + 2 * B;
        bits64 largest = key_of(column[0], 0).size;
        int chosen = 0;
#pragma unroll
        for (int i = 1; i <= B; i++) {
            const bits64 size = key_of(column[i], 0).size;
            const bool wins = searches && i <= below && size > largest;
            chosen = wins ? i : chosen;
            largest = wins ? size : largest;
        }
        swap_entries<B + 1, 1>(column, 0, chosen);
        const pivot_divisor<T> by = divisor_of<false>(column[0]);
#pragma unroll
        for (int i = 0; i < B; i++)
            multipliers[2 * B - 1][i] = column[1 + i] = multiplier(column[1 + i], column[0], by);
        distances[2 * B - 1] = chosen;

        /* With no diagonals below, a NaN would never reach the main one. So look at every entry. */
        bool finite = true;
#pragma unroll
        for (int i = 0; i <= 3 * B; i++)
            finite &= is_finite(x[i]);
        info = graver(info, !finite                            ? GPULU_INFO_NOT_FINITE
                            : below >= 0 && is_zero(column[0]) ? j + 1
                                                               : 0);
        return chosen;
    }
};

/* The solve with L. `ahead` has the B entries of x that the steps so far have changed. */
template <typename T, int B> struct elimination {
    T ahead[B + 1] = {};

    DEVICE void begin(const T *x, int64_t step, int n)
    {
#pragma unroll
        for (int i = 0; i < B; i++)
            ahead[i] = x && i < n ? x[i * step] : T{};
    }

    /* Takes in entry j + B, and returns entry j. */
    DEVICE T step(const T *multipliers, int distance, T entry)
    {
        ahead[B] = entry;
        swap_entries<B + 1, 1>(ahead, 0, distance);
        const T solved = ahead[0];
#pragma unroll
        for (int i = 0; i < B; i++)
            ahead[i] = minus_product(ahead[i + 1], multipliers[i], solved);
        return solved;
    }
};

template <typename T, int B> struct narrow_bands {
    static constexpr int COLUMNS = B == 1 && sizeof(T) < 16 ? 8 : 4; /* in a tile */
    static constexpr int HEIGHT = 3 * B + 1;

    struct memory {
        union {
            lane_tiles<T, 2 * B, HEIGHT, COLUMNS> whole;
            lane_tiles<T, -1, B, COLUMNS> lower;
            lane_tiles<T, 2 * B, 2 * B + 1, COLUMNS> upper;
        } a[TILES_IN_USE];
        vector_tiles<T, COLUMNS> x[TILES_IN_USE + 1]; /* It may leave in another layout. */
        union {
            vector_tiles<int32_t, COLUMNS> given[TILES_IN_USE];
            vector_tiles<int32_t, PIVOTS_AT_ONCE> found[2];
        } pivots;
        T *a_starts[32], *b_starts[32], *y_starts[32];
        int32_t *pivot_starts[32];
    };

    const band_arguments &in;
    memory &shared = *(memory *)shared_memory();
    int m = (int)in.a.rows, n = (int)in.a.cols, lower = (int)in.lower, upper = (int)in.upper;
    int tiles = (n - 1) / COLUMNS + 1;

    DEVICE lane_matrices<T> a() const
    {
        return {shared.a_starts, in.a.step, in.a.ld, m, n, is_interleaved(&in.a)};
    }

    DEVICE lane_matrices<T> b() const
    {
        const bool adjacent = is_interleaved(&in.b) || (is_row_major(in.b) && in.b.cols > 1);
        return {shared.b_starts, in.b.step, 0, n, n, adjacent};
    }

    /* gesv's vectors between the two triangles */
    DEVICE lane_matrices<T> y() const
    {
        return {shared.y_starts, in.a.count, 0, n, n, true};
    }

    DEVICE lane_matrices<int32_t> pivots() const
    {
        return {shared.pivot_starts, 1, 0, min(m, n), min(m, n), false};
    }

    DEVICE auto &a_tiles(int t) const
    {
        return shared.a[t % TILES_IN_USE];
    }

    DEVICE auto &x_tiles(int t) const
    {
        return shared.x[t % (TILES_IN_USE + 1)];
    }

    /* Gives this lane of the first warp member k, and its right-hand side j if the job has any. */
    DEVICE void assign(int64_t k, int64_t j, bool has_work) const
    {
        if (warp_index() != 0)
            return;
        const int lane = lane_index();
        const bool solves = has_work && in.operation != BAND_GETRF;
        shared.a_starts[lane] = has_work ? find_member<T>(in.a, k).data : nullptr;
        shared.b_starts[lane] = solves ? &find_member<T>(in.b, k)(0, j) : nullptr;
        shared.y_starts[lane] = solves && in.room ? (T *)in.room + k : nullptr;
        shared.pivot_starts[lane] = has_work ? in.p.data + k * in.p.stride : nullptr;
    }

    /* With ELIMINATES it also takes b through L, into y. The first warp gets the info. */
    template <bool ELIMINATES> DEVICE int factor() const
    {
        constexpr int GROUP = PIVOTS_AT_ONCE / COLUMNS;
        recent_steps<T, B> steps;
        elimination<T, B> side;
        T *next_y = nullptr;
        if (ELIMINATES && warp_index() == 0) {
            side.begin(shared.b_starts[lane_index()], in.b.step, n);
            next_y = shared.y_starts[lane_index()];
        }
        const auto load = [&](int t) {
            a_tiles(t).whole.template move<false>(a(), t * COLUMNS, upper, lower);
            if (ELIMINATES)
                x_tiles(t).template move<false>(b(), t * COLUMNS + B);
        };
        const auto work = [&](int t) {
            int32_t *found = shared.pivots.found[t / GROUP % 2].column(t % GROUP * COLUMNS);
            T entries[COLUMNS];
            int distances[COLUMNS];
#pragma unroll
            for (int c = 0; c < COLUMNS; c++)
                entries[c] = ELIMINATES ? *x_tiles(t).column(c) : T{};
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                T *stored = a_tiles(t).whole.column(c);
                T x[HEIGHT];
#pragma unroll
                for (int i = 0; i < HEIGHT; i++)
                    x[i] = i < B ? T{} : stored[i];
                const int j = t * COLUMNS + c, below = j < n ? min(lower, m - 1 - j) : -1;
                distances[c] = steps.factor_column(x, j, below, in.searches);
                entries[c] = side.step(x + 2 * B + 1, distances[c], entries[c]);
#pragma unroll
                for (int i = 0; i < HEIGHT; i++)
                    stored[i] = x[i];
            }
#pragma unroll
            for (int c = 0; c < COLUMNS; c++) {
                const int j = t * COLUMNS + c;
                found[c] = j + distances[c] + 1;
                if (ELIMINATES && next_y && j < n)
                    *in_global(next_y + j * in.a.count) = entries[c];
            }
        };
        const auto store = [&](int t) {
            a_tiles(t).whole.template move<true>(a(), t * COLUMNS, lower + upper, lower);
            if (t % GROUP == GROUP - 1 || t == tiles - 1)
                shared.pivots.found[t / GROUP % 2].template move<true>(pivots(),
                                                                       t / GROUP * PIVOTS_AT_ONCE);
        };
        pass_tiles(tiles, load, work, store);
        return steps.info;
    }

    /* Goes once through the columns of a triangle. For column j, step(column, pivot distance,
     * entry) is given entry j + READ_AHEAD of `from`, and returns entry j + WRITE_AHEAD of b. */
    template <triangle PART, bool FORWARD, int READ_AHEAD, int WRITE_AHEAD, typename Step>
    DEVICE void sweep(const lane_matrices<T> &from, Step step) const
    {
        const auto first_of = [&](int t) { return COLUMNS * (FORWARD ? t : tiles - 1 - t); };
        const auto load = [&](int t) {
            x_tiles(t).template move<false>(from, first_of(t) + READ_AHEAD);
            if constexpr (PART == LOWER) {
                a_tiles(t).lower.template move<false>(a(), first_of(t), -1, lower);
                shared.pivots.given[t % TILES_IN_USE].template move<false>(pivots(), first_of(t));
            } else {
                a_tiles(t).upper.template move<false>(a(), first_of(t), lower + upper, 0);
            }
        };
        const auto work = [&](int t) {
            T solved[COLUMNS];
#pragma unroll
            for (int i = 0; i < COLUMNS; i++) {
                const int c = FORWARD ? i : COLUMNS - 1 - i, j = first_of(t) + c;
                const T entry = *x_tiles(t).column(c);
                if constexpr (PART == UPPER) {
                    solved[c] = step(a_tiles(t).upper.column(c), 0, entry);
                } else {
                    const int given = *shared.pivots.given[t % TILES_IN_USE].column(c);
                    const bool swaps = j < n && shared.a_starts[lane_index()];
                    solved[c] = step(a_tiles(t).lower.column(c),
                                     swaps ? pivot_distance(in, given, j) : 0, entry);
                }
            }
#pragma unroll
            for (int c = 0; c < COLUMNS; c++)
                *x_tiles(t).column(c) = solved[c];
        };
        pass_tiles(tiles, load, work,
                   [&](int t) { x_tiles(t).template move<true>(b(), first_of(t) + WRITE_AHEAD); });
    }

    DEVICE void solve_lower() const
    {
        elimination<T, B> side;
        if (warp_index() == 0)
            side.begin(shared.b_starts[lane_index()], in.b.step, n);
        sweep<LOWER, true, B, 0>(
            b(), [&](const T *l, int distance, T entry) { return side.step(l, distance, entry); });
    }

    DEVICE void solve_upper(const lane_matrices<T> &from) const
    {
        T owed[2 * B + 1] = {}; /* what the rows above get from the columns so far */
        sweep<UPPER, false, 0, 0>(from, [&](const T *u, int, T entry) {
            const T solved = divided(plus(entry, owed[0]), prepare_divisor(u[2 * B]));
#pragma unroll
            for (int i = 0; i < 2 * B; i++)
                owed[i] = minus_product(owed[i + 1], u[2 * B - 1 - i], solved);
            return solved;
        });
    }

    DEVICE void solve_transposed(bool conjugates) const
    {
        T before[2 * B] = {};
        sweep<UPPER, true, 0, 0>(b(), [&](const T *u, int, T entry) {
#pragma unroll
            for (int i = 0; i < 2 * B; i++) {
                entry = minus_product(entry, conjugated(u[i], conjugates), before[i]);
                before[i] = before[min(i + 1, 2 * B - 1)];
            }
            return before[2 * B - 1] =
                       divided(entry, prepare_divisor(conjugated(u[2 * B], conjugates)));
        });
        T behind[B + 1] = {};
        sweep<LOWER, false, 0, B>(b(), [&](const T *l, int distance, T entry) {
#pragma unroll
            for (int i = B; i > 0; i--) {
                behind[i] = behind[i - 1];
                entry = minus_product(entry, conjugated(l[i - 1], conjugates), behind[i]);
            }
            behind[0] = entry;
            swap_entries<B + 1, 1>(behind, 0, distance);
            return behind[B];
        });
        T *x = warp_index() == 0 ? shared.b_starts[lane_index()] : nullptr;
#pragma unroll
        for (int i = 0; i < B; i++)
            if (x && i < n)
                x[i * in.b.step] = behind[i];
    }
};

template <typename T, int B, bool SOLVES>
__global__ void __launch_bounds__(THREADS) thread_gbtrf(band_arguments in)
{
    const narrow_bands<T, B> bands = {in};
    const int64_t k = (int64_t)blockIdx.x * 32 + lane_index();
    const bool has_work = k < in.a.count && !is_skipped(in.a, k);
    if (!__any_sync(~0u, has_work))
        return;
    bands.assign(k, 0, has_work);
    const int info = bands.template factor<SOLVES>();
    if (has_work && warp_index() == 0)
        report_band_info(in, k, info);
    if constexpr (SOLVES) {
        bands.assign(k, 0, has_work && info == 0);
        bands.solve_upper(bands.y());
    }
}

template <typename T, int B>
__global__ void __launch_bounds__(THREADS) thread_gbtrs(band_arguments in)
{
    /* Neighbouring lanes take neighbouring members if those are interleaved, and otherwise the
     * columns of one member, whose factors they then read together. */
    const narrow_bands<T, B> bands = {in};
    const int64_t index = (int64_t)blockIdx.x * 32 + lane_index();
    const bool by_members = is_interleaved(&in.a) || is_interleaved(&in.b);
    const int64_t k = by_members ? index % in.b.count : index / in.b.cols;
    const int64_t j = by_members ? index / in.b.count : index % in.b.cols;
    const bool has_work = j < in.b.cols && k < in.b.count && !is_skipped(in.b, k);
    if (!__any_sync(~0u, has_work))
        return;
    bands.assign(k, j, has_work);
    if (in.trans != GPULU_NO_TRANS) {
        bands.solve_transposed(in.trans == GPULU_CONJ_TRANS);
        return;
    }
    bands.solve_lower();
    bands.solve_upper(bands.b());
}

struct choice {
    void (*kernel)(band_arguments);
    int64_t shared_bytes;
};

template <typename T, int B> choice choose_from(const band_job *job)
{
    if constexpr (B > 1)
        if (max64(job->lower, job->upper) < B)
            return choose_from<T, B - 1>(job);
    return {job->operation == BAND_GETRS  ? thread_gbtrs<T, B>
            : job->operation == BAND_GESV ? thread_gbtrf<T, B, true>
                                          : thread_gbtrf<T, B, false>,
            sizeof(typename narrow_bands<T, B>::memory)};
}

choice choose(const band_job *job)
{
    return with_type(job->a.type,
                     [&](auto zero) { return choose_from<decltype(zero), WIDEST>(job); });
}

bool fits(const launcher *on, const band_job *job)
{
    return max64(job->lower, job->upper) <= WIDEST && has_int_indices(job) &&
           choose(job).shared_bytes <= on->limits->shared_bytes;
}

cudaError_t launch_job(const launcher *on, const band_job *job)
{
    const choice c = choose(job);
    const int64_t owners = job->a.count * (job->operation == BAND_GETRS ? job->b.cols : 1);
    return launch(c.kernel, plain_grid(ceil_div(owners, 32), THREADS, (size_t)c.shared_bytes), on,
                  band_arguments{*job, on->flags});
}

} // namespace

extern "C" const band_kernel thread_band_kernel = {fits, launch_job};
