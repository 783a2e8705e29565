/* getrf and getrs of the narrowest bands, in large batches. A thread owns a member, or for getrs
 * one right-hand side, and keeps the little that later columns need in its registers.
 *
 * The kernels are compiled for kl = ku = B, and pad a narrower band with zeros. A block is one
 * warp, which loads the next tile of columns while it works on this one. */
#include "band/lane_tiles.cuh"
#include "gpulu_device/thread.cuh"

namespace
{

constexpr int WIDEST = 3;

/* Columns in a tile. It is at least B. */
template <typename T, int B> constexpr int TILE_COLUMNS = B == 1 && sizeof(T) < 16 ? 8 : 4;

/* A lane's band matrix. A tile of it has a row for each diagonal, from TOP above the main one. */
template <typename T> struct lane_band {
    const band_arguments &in;
    T *data;

    /* Moves the columns from `first` on, but only their diagonals from `above` to `below`. */
    template <bool STORES, int TOP, int ROWS, int COLS>
    DEVICE void move(lane_tiles<T, ROWS, COLS> &tiles, int first, int above, int below) const
    {
        const view &a = in.a;
        T *start = data ? data + ((first - TOP) * a.step + first * a.ld) : nullptr;
        tiles.template move<STORES>(
            {start, a.step, a.step + a.ld, is_interleaved(&a)}, [&](int r, int c) {
                const int j = first + c, distance = r - TOP;
                return distance >= -above && distance <= below && (unsigned)j < (unsigned)a.cols &&
                       (unsigned)(j + distance) < (unsigned)a.rows;
            });
    }
};

/* Moves the entries from `first` on, of a lane's vector. */
template <bool STORES, typename E, int LENGTH>
DEVICE void move_vector(lane_tiles<E, LENGTH, 1> &tiles, tile_place<E> vector, int first,
                        int length)
{
    vector.start = vector.start ? vector.start + first * vector.row_step : nullptr;
    tiles.template move<STORES>(
        vector, [&](int r, int) { return (unsigned)(first + r) < (unsigned)length; });
}

DEVICE tile_place<int32_t> pivots_of(const band_arguments &in, int64_t k, bool active)
{
    return {active ? in.p.data + k * in.p.stride : nullptr, 1, 0, false};
}

/* ---- getrf ---- */

/* Left-looking: a column takes the last 2 B steps, and is then factored. So it is read and written
 * once, and its sums go in the same order as if each step had updated it at once. */
template <typename T, int B> struct recent_steps {
    T multipliers[2 * B][B] = {};
    int distances[2 * B] = {}; /* of the pivot rows */
    int info = 0;

    /* The column has its diagonal in x[2 B], and `below` rows under that; or -1 if it has none. */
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
        return j + chosen + 1;
    }
};

template <typename T, int B> struct factor_memory {
    lane_tiles<T, 3 * B + 1, TILE_COLUMNS<T, B>> a[2];
    lane_tiles<int32_t, TILE_COLUMNS<T, B>, 1> pivots;
};

template <typename T, int B> __global__ void __launch_bounds__(32) thread_gbtrf(band_arguments in)
{
    constexpr int COLUMNS = TILE_COLUMNS<T, B>, HEIGHT = 3 * B + 1;
    factor_memory<T, B> &shared = *(factor_memory<T, B> *)shared_memory();
    const int64_t k = (int64_t)blockIdx.x * 32 + lane_index();
    const lane_band<T> a = {in, member_or_none<T>(in.a, k).data};
    const int m = (int)in.a.rows, n = (int)in.a.cols, lower = (int)in.lower, upper = (int)in.upper;
    recent_steps<T, B> steps;
    if (!__any_sync(~0u, a.data != nullptr))
        return;
#pragma unroll 1
    for (int first = -COLUMNS, turn = 0; first < n; first += COLUMNS, turn ^= 1) {
        if (first + COLUMNS < n)
            a.template move<false, 2 * B>(shared.a[turn ^ 1], first + COLUMNS, upper, lower);
        end_copy_group();
        if (first < 0)
            continue;
        finish_copies_except<1>();
        __syncwarp();
#pragma unroll
        for (int c = 0; c < COLUMNS; c++) {
            T *stored = shared.a[turn].own() + c * HEIGHT;
            T x[HEIGHT];
#pragma unroll
            for (int i = 0; i < HEIGHT; i++)
                x[i] = i < B ? T{} : stored[i];
            const int j = first + c, below = j < n ? min(lower, m - 1 - j) : -1;
            shared.pivots.own()[c] = steps.factor_column(x, j, below, in.searches);
#pragma unroll
            for (int i = 0; i < HEIGHT; i++)
                stored[i] = x[i];
        }
        __syncwarp();
        a.template move<true, 2 * B>(shared.a[turn], first, lower + upper, lower);
        move_vector<true>(shared.pivots, pivots_of(in, k, a.data), first, min(m, n));
        __syncwarp();
    }
    if (a.data)
        report_band_info(in, k, steps.info);
}

/* ---- getrs ---- */

template <typename T, int B> struct solve_memory {
    union {
        lane_tiles<T, B, TILE_COLUMNS<T, B>> lower;
        lane_tiles<T, 2 * B + 1, TILE_COLUMNS<T, B>> upper;
    } a[2];
    lane_tiles<T, TILE_COLUMNS<T, B>, 1> x[2];
    lane_tiles<int32_t, TILE_COLUMNS<T, B>, 1> pivots[2];
};

template <typename T, int B> struct substitution {
    static constexpr int COLUMNS = TILE_COLUMNS<T, B>;

    const band_arguments &in;
    lane_band<T> a;
    tile_place<T> x;
    tile_place<int32_t> pivots;

    /* Goes once through the columns of a triangle. For column j, step(column, pivot distance,
     * entry) is given entry j + READ_AHEAD of x, and returns the new entry j + WRITE_AHEAD. */
    template <triangle PART, bool FORWARD, int READ_AHEAD, int WRITE_AHEAD, typename Step>
    DEVICE void sweep(Step step) const
    {
        solve_memory<T, B> &shared = *(solve_memory<T, B> *)shared_memory();
        const int n = (int)in.a.cols, lower = (int)in.lower;
        /* A tile before the first column takes in, or gives out, the entries that are ahead. */
        const int start = PART == LOWER ? -COLUMNS : 0, tiles = (n - start - 1) / COLUMNS + 1;
        const auto first_of = [&](int t) {
            return start + COLUMNS * (FORWARD ? t : tiles - 1 - t);
        };
        const auto load = [&](int t) {
            move_vector<false>(shared.x[t % 2], x, first_of(t) + READ_AHEAD, n);
            if constexpr (PART == LOWER) {
                a.template move<false, -1>(shared.a[t % 2].lower, first_of(t), -1, lower);
                move_vector<false>(shared.pivots[t % 2], pivots, first_of(t), n);
            } else {
                a.template move<false, 2 * B>(shared.a[t % 2].upper, first_of(t),
                                              lower + (int)in.upper, 0);
            }
        };
#pragma unroll 1
        for (int t = -1; t < tiles; t++) {
            if (t + 1 < tiles)
                load(t + 1);
            end_copy_group();
            if (t < 0)
                continue;
            finish_copies_except<1>();
            __syncwarp();
            T *entries = shared.x[t % 2].own();
#pragma unroll
            for (int i = 0; i < COLUMNS; i++) {
                const int c = FORWARD ? i : COLUMNS - 1 - i, j = first_of(t) + c;
                if constexpr (PART == UPPER) {
                    entries[c] = step(shared.a[t % 2].upper.own() + c * (2 * B + 1), 0, entries[c]);
                } else {
                    const bool swaps = a.data && (unsigned)j < (unsigned)n;
                    const int distance =
                        swaps ? pivot_distance(in, shared.pivots[t % 2].own()[c], j) : 0;
                    entries[c] = step(shared.a[t % 2].lower.own() + c * B, distance, entries[c]);
                }
            }
            __syncwarp();
            move_vector<true>(shared.x[t % 2], x, first_of(t) + WRITE_AHEAD, n);
            __syncwarp();
        }
    }

    DEVICE void solve() const
    {
        T ahead[B + 1] = {};
        sweep<LOWER, true, B, 0>([&](const T *l, int distance, T entry) {
            ahead[B] = entry;
            swap_entries<B + 1, 1>(ahead, 0, distance);
            const T solved = ahead[0];
#pragma unroll
            for (int i = 0; i < B; i++)
                ahead[i] = minus_product(ahead[i + 1], l[i], solved);
            return solved;
        });
        T owed[2 * B + 1] = {}; /* what the rows above get from the columns so far */
        sweep<UPPER, false, 0, 0>([&](const T *u, int, T entry) {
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
        sweep<UPPER, true, 0, 0>([&](const T *u, int, T entry) {
#pragma unroll
            for (int i = 0; i < 2 * B; i++) {
                entry = minus_product(entry, conjugated(u[i], conjugates), before[i]);
                before[i] = before[min(i + 1, 2 * B - 1)];
            }
            return before[2 * B - 1] =
                       divided(entry, prepare_divisor(conjugated(u[2 * B], conjugates)));
        });
        T behind[B + 1] = {};
        sweep<LOWER, false, 0, B>([&](const T *l, int distance, T entry) {
#pragma unroll
            for (int i = B; i > 0; i--) {
                behind[i] = behind[i - 1];
                entry = minus_product(entry, conjugated(l[i - 1], conjugates), behind[i]);
            }
            behind[0] = entry;
            swap_entries<B + 1, 1>(behind, 0, distance);
            return behind[B];
        });
    }
};

template <typename T, int B> __global__ void __launch_bounds__(32) thread_gbtrs(band_arguments in)
{
    /* Neighbouring lanes take neighbouring members if those are interleaved, and otherwise the
     * columns of one member, whose factors they then read together. */
    const int64_t index = (int64_t)blockIdx.x * 32 + lane_index();
    const bool by_members = is_interleaved(&in.a) || is_interleaved(&in.b);
    const int64_t k = by_members ? index % in.b.count : index / in.b.cols;
    const int64_t j = by_members ? index / in.b.count : index % in.b.cols;
    T *b = j < in.b.cols ? member_or_none<T>(in.b, k).data : nullptr;
    if (!__any_sync(~0u, b != nullptr))
        return;
    const bool adjacent = by_members ? is_interleaved(&in.b) : is_row_major(in.b) && in.b.cols > 1;
    const substitution<T, B> own = {in,
                                    {in, b ? find_member<T>(in.a, k).data : nullptr},
                                    {b ? b + j * in.b.ld : nullptr, in.b.step, 0, adjacent},
                                    pivots_of(in, k, b)};
    if (in.trans == GPULU_NO_TRANS)
        own.solve();
    else
        own.solve_transposed(in.trans == GPULU_CONJ_TRANS);
}

template <typename T, int B> cudaError_t start(const launcher *on, const band_job *job)
{
    if constexpr (B > 1)
        if (max64(job->lower, job->upper) < B)
            return start<T, B - 1>(on, job);
    const band_arguments in = {*job, on->flags};
    const int64_t threads = job->a.count * (job->operation == BAND_GETRF ? 1 : job->b.cols);
    if (job->operation == BAND_GETRF)
        return launch(thread_gbtrf<T, B>,
                      plain_grid(ceil_div(threads, 32), 32, sizeof(factor_memory<T, B>)), on, in);
    return launch(thread_gbtrs<T, B>,
                  plain_grid(ceil_div(threads, 32), 32, sizeof(solve_memory<T, B>)), on, in);
}

bool fits(const launcher *, const band_job *job)
{
    return max64(job->lower, job->upper) <= WIDEST && has_int_indices(job);
}

cudaError_t launch_job(const launcher *on, const band_job *job)
{
    return with_type(job->a.type,
                     [&](auto zero) { return start<decltype(zero), WIDEST>(on, job); });
}

} // namespace

extern "C" const band_kernel thread_band_kernel = {fits, launch_job};
