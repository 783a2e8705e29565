/* getrs of a band. A block owns one right-hand side, and goes through each triangle with a thread
 * for each of the entries that a column changes.
 *
 * Those entries lie in a ring in shared memory. The factors and the entries to come are loaded a
 * tile of columns ahead. A triangle's steps are counted from 0, whichever way it is gone through.
 */
#include "band/members.cuh"

namespace
{

constexpr int MOST_THREADS = 512;
constexpr int WIDEST_TILE = 16;

struct solve_arguments : band_arguments {
    int tile; /* columns */
    int ring; /* entries: a power of two */
};

template <typename T> struct alignas(16) solve_head {
    T solved[WIDEST_TILE];
    T by_warp[MOST_THREADS / 32];
    int pivots[2][WIDEST_TILE];
};

template <typename T, triangle PART, bool TRANSPOSED> struct band_triangle {
    static constexpr bool FORWARD = (PART == UPPER) == TRANSPOSED;
    /* The swaps leave L with no rows to speak of, so its transpose needs sums down its columns.
     * Those read the entries that are behind. The other three change those that are ahead. */
    static constexpr bool SUMS = PART == LOWER && TRANSPOSED;

    const solve_arguments &in;
    matrix<T> a;
    const T *from; /* the right-hand side */
    int64_t from_step;
    T *x;
    const int32_t *pivots;
    int n = a.cols;
    int reach = (int)(PART == LOWER ? in.lower : in.lower + in.upper);

    static DEVICE solve_head<T> &head()
    {
        return *(solve_head<T> *)shared_memory();
    }

    DEVICE T &entry(int step) const
    {
        return ((T *)(&head() + 1))[step & (in.ring - 1)];
    }

    /* Element d of a step's factors belongs to the entry that is d steps away. */
    DEVICE T *factors(int turn, int c) const
    {
        return &entry(0) + in.ring + (turn * in.tile + c) * (reach + 1);
    }

    DEVICE int row_of(int step) const
    {
        return FORWARD ? step : n - 1 - step;
    }

    DEVICE T &in_x(int step) const
    {
        return *in_global(x + row_of(step) * in.b.step);
    }

    DEVICE void load_entries(int first, int end) const
    {
        for (int step = first + thread_index(); step < end; step += thread_count())
            copy_async(&entry(step), in_global(from + row_of(step) * from_step), step < n);
    }

    DEVICE void load_tile(int turn, int first) const
    {
        const int64_t away = PART == LOWER ? a.step : TRANSPOSED ? a.ld : -a.step;
        const int64_t onward = FORWARD ? a.step + a.ld : -(a.step + a.ld);
        const int lead = SUMS ? 0 : reach;
        load_entries(first + lead, first + lead + in.tile);
        for (int d = thread_index() + (PART == LOWER); d <= reach; d += thread_count()) {
            const T *global = &a(row_of(first), row_of(first)) + d * away;
            T *shared = factors(turn, 0) + d;
#pragma unroll 4
            for (int step = first; step < first + in.tile;
                 step++, global += onward, shared += reach + 1)
                copy_async(shared, global, SUMS ? d <= step && step < n : step + d < n);
        }
        if (PART == LOWER && thread_index() < min(in.tile, n - first))
            copy_async(&head().pivots[turn][thread_index()],
                       pivots + row_of(first + thread_index()));
    }

    DEVICE T applied(T factor) const
    {
        return TRANSPOSED ? conjugated(factor, in.trans == GPULU_CONJ_TRANS) : factor;
    }

    /* The first warp solves for the tile's own entries. Then each later one takes them all. */
    DEVICE void solve_upper_tile(int turn, int first, int count) const
    {
        if (uniform(warp_index()) == 0) {
            const int lane = min(lane_index(), count - 1);
            const divisor<T> by = prepare_divisor(applied(factors(turn, lane)[0]));
            T own = entry(first + lane);
#pragma unroll 4
            for (int c = 0; c < count - 1; c++) {
                const T solved = shuffled(divided(own, by), c);
                if (lane > c && lane - c <= reach)
                    own = minus_product(own, applied(factors(turn, c)[lane - c]), solved);
            }
            if (lane_index() < count)
                head().solved[lane] = divided(own, by);
        }
        __syncthreads();
        for (int e = count + thread_index(); e < count + reach; e += thread_count()) {
            T own = entry(first + e);
#pragma unroll 4
            for (int c = 0; c < count; c++)
                if (e - c <= reach)
                    own = minus_product(own, applied(factors(turn, c)[e - c]), head().solved[c]);
            entry(first + e) = own;
        }
    }

    /* Swaps come between the columns of L, so those go one at a time. */
    DEVICE void solve_lower_tile(int turn, int first, int count) const
    {
        int *distances = head().pivots[turn];
        if (const int c = thread_index(); c < count)
            distances[c] = pivot_distance(in, distances[c], row_of(first + c));
        __syncthreads();
#pragma unroll 1
        for (int c = 0; c < count; c++) {
            if constexpr (SUMS)
                sum_entries_behind(turn, c, first + c);
            else
                change_entries_ahead(turn, c, first + c);
            __syncthreads();
        }
    }

    DEVICE void change_entries_ahead(int turn, int c, int step) const
    {
        const int distance = head().pivots[turn][c];
        const T displaced = entry(step), solved = entry(step + distance);
        const T *column = factors(turn, c);
        if (distance != 0)
            __syncthreads();
#pragma unroll 1
        for (int d = 1 + thread_index(); d <= reach; d += thread_count()) {
            T &own = entry(step + d);
            own = minus_product(d == distance ? displaced : own, column[d], solved);
        }
        if (thread_index() == 0)
            head().solved[c] = solved;
    }

    DEVICE void sum_entries_behind(int turn, int c, int step) const
    {
        T sum = {};
        for (int d = 1 + thread_index(); d <= min(reach, step); d += thread_count())
            sum = minus_product(sum, applied(factors(turn, c)[d]), entry(step - d));
        for (int distance = 16; distance > 0; distance /= 2)
            sum = plus(sum, shuffled(sum, lane_index() ^ distance));
        if (lane_index() == 0)
            head().by_warp[warp_index()] = sum;
        __syncthreads();
        if (thread_index() != 0)
            return;
        for (int warp = 1; warp < thread_count() / 32; warp++)
            sum = plus(sum, head().by_warp[warp]);
        entry(step) = plus(entry(step), sum);
        swap_values(entry(step), entry(step - head().pivots[turn][c]));
    }

    DEVICE void store_tile(int first, int count) const
    {
        if (!SUMS && thread_index() < count)
            in_x(first + thread_index()) = head().solved[thread_index()];
        /* A later swap can still move an entry that is within reach. */
        const int end = first + count < n ? first + count - reach : n;
        for (int step = max(0, first - reach) + thread_index(); SUMS && step < end;
             step += thread_count())
            in_x(step) = entry(step);
    }

    DEVICE void solve() const
    {
        if (!SUMS)
            load_entries(0, reach);
        load_tile(0, 0);
#pragma unroll 1
        for (int first = 0, turn = 0; first < n; first += in.tile, turn ^= 1) {
            const int count = min(in.tile, n - first);
            finish_copies();
            __syncthreads();
            if (first + count < n)
                load_tile(turn ^ 1, first + count);
            if constexpr (PART == UPPER)
                solve_upper_tile(turn, first, count);
            else
                solve_lower_tile(turn, first, count);
            store_tile(first, count);
        }
        __syncthreads();
    }
};

template <typename T, bool TRANSPOSED>
__global__ void __launch_bounds__(MOST_THREADS) block_gbtrs(solve_arguments in)
{
    const int64_t k = blockIdx.x / (unsigned)in.b.cols;
    const bool is_gesv = in.operation == BAND_GESV;
    if (is_gesv ? is_skipped(in.a, k) || in.info[k] != 0 : is_skipped(in.b, k))
        return;
    const matrix<T> a = find_member<T>(in.a, k);
    T *x = &find_member<T>(in.b, k)(0, blockIdx.x % (unsigned)in.b.cols);
    const T *from = is_gesv ? (const T *)in.room + k * a.rows : x;
    const int64_t step = is_gesv ? 1 : in.b.step;
    const int32_t *pivots = in.p.data + k * in.p.stride;
    if (!is_gesv) /* whose getrf has done L */
        band_triangle<T, TRANSPOSED ? UPPER : LOWER, TRANSPOSED>{in, a, from, step, x, pivots}
            .solve();
    band_triangle<T, TRANSPOSED ? LOWER : UPPER, TRANSPOSED>{in, a, from, step, x, pivots}.solve();
}

int64_t ring_entries(const band_job *job)
{
    int64_t entries = 1;
    while (entries < job->lower + job->upper + 2 * WIDEST_TILE)
        entries *= 2;
    return entries;
}

int64_t shared_bytes(const band_job *job, int64_t tile)
{
    const int64_t head = with_type(
        job->a.type, [](auto zero) { return (int64_t)sizeof(solve_head<decltype(zero)>); });
    const int64_t elements = ring_entries(job) + 2 * tile * (job->lower + job->upper + 1);
    return head + elements * element_size(job->a.type);
}

bool fits(const launcher *on, const band_job *job)
{
    return shared_bytes(job, 2) <= on->limits->shared_bytes && has_int_indices(job) &&
           job->b.count * job->b.cols <= INT_MAX;
}

/* Tiles get narrower until all the blocks, or eight on each multiprocessor, fit at once. */
cudaError_t launch_job(const launcher *on, const band_job *job)
{
    const int64_t blocks = job->b.count * job->b.cols;
    const int64_t room =
        on->limits->shared_bytes / min64(8, ceil_div(blocks, on->limits->multiprocessors));
    int tile = WIDEST_TILE;
    while (shared_bytes(job, tile) > (tile > 4 ? room : on->limits->shared_bytes))
        tile /= 2;
    const int64_t bytes = shared_bytes(job, tile);
    const int64_t threads = band_threads(on, blocks, bytes, job->lower + job->upper, MOST_THREADS);
    return with_type(job->a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(job->trans == GPULU_NO_TRANS ? block_gbtrs<T, false> : block_gbtrs<T, true>,
                      plain_grid(blocks, threads, (size_t)bytes), on,
                      solve_arguments{{*job, on->flags}, tile, (int)ring_entries(job)});
    });
}

} // namespace

extern "C" const band_kernel block_gbtrs_kernel = {fits, launch_job};
