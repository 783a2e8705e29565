/* getrf of a band whose active part fits shared memory. A block owns a member, and takes STEP
 * columns at a time.
 *
 * The window has the kl + STEP rows and the kl + ku + STEP columns that those can change. In each
 * step, the first warp factors the panel in its registers, with a lane for each row. Then each
 * thread takes a later column through the swaps, the solve and the update, and moves it up by STEP
 * rows. That leaves room at the bottom, where the finished rows of U are exchanged for new rows of
 * A. The columns form a ring, in which new ones take the panel's place. In a gesv, the
 * right-hand side is one more column. */
#include "band/members.cuh"

namespace
{

constexpr int STEP = 8;
constexpr int AT_ONCE = 4; /* rows of the update */
constexpr int MOST_THREADS = 256;
constexpr int MOST_ROWS = 4; /* of the panel, for each lane */

struct alignas(16) window_head {
    int swaps[STEP];
    int is_not_finite;
};

/* The window's rows, and the zeros that pad the update to a multiple of AT_ONCE. */
__host__ DEVICE int padded_height(int64_t lower)
{
    return (int)(lower + AT_ONCE - 1) / AT_ONCE * AT_ONCE + STEP;
}

/* The panel's factors by rows, and then the columns, an odd distance apart. */
__host__ DEVICE int64_t window_elements(const band_job &job)
{
    const int64_t height = padded_height(job.lower);
    return height * STEP +
           (height + 1) * (job.lower + job.upper + STEP + (job.operation == BAND_GESV));
}

template <typename T, int ROWS> struct band_window {
    matrix<T> a;
    int lower, upper, slots, pitch;
    int k = 0;          /* the window's first row and column in A */
    int first_slot = 0; /* where in the ring that column is */
    bool finite = true; /* all the factors that this thread has stored */

    static DEVICE window_head &head()
    {
        return *(window_head *)shared_memory();
    }

    static DEVICE T *panel_row(int i)
    {
        return (T *)(&head() + 1) + i * STEP;
    }

    DEVICE T *column(int c) const
    {
        const int slot = first_slot + c;
        return panel_row(pitch - 1) + (slot < slots ? slot : slot - slots) * pitch;
    }

    DEVICE T *side() const
    {
        return panel_row(pitch - 1) + slots * pitch;
    }

    DEVICE bool is_given(int i, int j) const
    {
        return j - i <= upper && i - j <= lower && a.has(i, j);
    }

    /* The rows above those that `exchange` loads. The window is zero before. */
    DEVICE void load_top() const
    {
        for (int c = warp_index(); c < min(lower + upper, a.cols); c += thread_count() / 32)
            for (int i = lane_index(); i < lower; i += 32)
                if (is_given(i, c))
                    copy_async(column(c) + i, &a(i, c));
    }

    /* Stores the last step's rows of U, and starts to load the rows that take their place. */
    DEVICE void exchange()
    {
        const int r = thread_index() % STEP, done = k - STEP + r, i = k + lower + r;
        const bool has_finished_row = (unsigned)done < (unsigned)a.rows;
#pragma unroll 2
        for (int c = thread_index() / STEP; c < slots; c += thread_count() / STEP) {
            T *place = column(c) + lower + r;
            const int j = k + c, old = c < slots - STEP ? j : j - slots;
            const T u = *place;
            if (has_finished_row && (unsigned)(old - done) <= (unsigned)(slots - STEP) &&
                old < a.cols) {
                a(done, old) = u;
                finite &= is_finite(u);
            }
            copy_async(place, &a(i, j), is_given(i, j));
            if (is_given(i + STEP, j + STEP))
                prefetch(&a(i + STEP, j + STEP));
        }
    }

    /* The same for the right-hand side b, whose finished entries go to y. */
    DEVICE void exchange_side(const matrix<T> &b, T *y) const
    {
        for (int i = thread_index(); k == 0 && i < lower; i += thread_count())
            copy_async(side() + i, &b(i, 0));
        const int r = thread_index(), done = k - STEP + r, i = k + lower + r;
        if (r >= STEP)
            return;
        if ((unsigned)done < (unsigned)a.rows)
            y[done] = side()[lower + r];
        copy_async(side() + lower + r, &b(i, 0), i < a.rows);
        if (i + STEP < a.rows)
            prefetch(&b(i + STEP, 0));
    }

    /* Swaps only relabel the lanes' rows. Returns the info of these columns. */
    DEVICE int factor_panel(int32_t *pivots, bool searches)
    {
        const int count = min(a.rows, a.cols) - k;
        T v[ROWS][STEP];
        int position[ROWS];
        int info = 0, own_swap = lane_index();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            position[r] = 32 * r + lane_index();
#pragma unroll
            for (int c = 0; c < STEP; c++)
                v[r][c] = position[r] < lower + STEP ? column(c)[position[r]] : T{};
        }
        T *diagonal = &a(k, k);
#pragma unroll
        for (int c = 0; c < STEP; c++) {
            if (c >= count)
                break;
            const int last = min(c + lower, a.rows - 1 - k);
            int in_band[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                in_band[r] = position[r] <= last ? position[r] : -1;
            const int best =
                searches ? best_row<ROWS>([&](int r) { return v[r][c]; }, in_band, c) : c;
            const int chosen =
                shuffled(of_row<ROWS>(best, [&](int r) { return position[r]; }), best);
            T u[STEP];
#pragma unroll
            for (int j = c; j < STEP; j++)
                u[j] = shuffled(of_row<ROWS>(best, [&](int r) { return v[r][j]; }), best);
            const pivot_divisor<T> by = divisor_of<false>(u[c]);
            info = info == 0 && is_zero(u[c]) ? k + c + 1 : info;
            own_swap = lane_index() == c ? chosen : own_swap;
            swap_positions(position, c, chosen);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (position[r] <= c || position[r] > last)
                    continue;
                /* A multiplier is stored where its row is now, since later swaps leave it there. */
                *in_global(diagonal + position[r] * a.step) = v[r][c] =
                    multiplier(v[r][c], u[c], by);
                finite &= is_finite(v[r][c]);
#pragma unroll
                for (int j = c + 1; j < STEP; j++)
                    v[r][j] = minus_product(v[r][j], v[r][c], u[j]);
            }
            diagonal += a.ld;
        }
        if (lane_index() < STEP)
            head().swaps[lane_index()] = own_swap;
        if (lane_index() < min(STEP, count))
            pivots[k + lane_index()] = k + own_swap + 1;
        __syncwarp();
        retire_panel(v, position);
        return info;
    }

    /* The panel's columns keep their rows of U for `exchange`, and are otherwise cleared for the
     * new columns. */
    DEVICE void retire_panel(const T (&v)[ROWS][STEP], const int (&position)[ROWS]) const
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const bool is_of_u = position[r] < STEP;
            if (position[r] >= lower + STEP)
                continue;
            write_packs(panel_row(position[r]), v[r]);
#pragma unroll
            for (int c = 0; c < STEP; c++)
                column(c)[position[r] + (is_of_u ? lower : -STEP)] = is_of_u ? v[r][c] : T{};
        }
    }

    DEVICE void update(T *x) const
    {
        T u[STEP], l[STEP];
#pragma unroll
        for (int c = 0; c < STEP; c++) {
            T &chosen = x[head().swaps[c]];
            u[c] = chosen;
            chosen = x[c];
        }
#pragma unroll
        for (int c = 1; c < STEP; c++) {
            read_packs(l, panel_row(c));
#pragma unroll
            for (int s = 0; s < c; s++)
                u[c] = minus_product(u[c], l[s], u[s]);
        }
#pragma unroll 1
        for (int i = 0; i < lower; i += AT_ONCE) {
            T rows[AT_ONCE];
#pragma unroll
            for (int r = 0; r < AT_ONCE; r++) {
                rows[r] = x[i + STEP + r];
                read_packs(l, panel_row(i + STEP + r));
#pragma unroll
                for (int s = 0; s < STEP; s++)
                    rows[r] = minus_product(rows[r], l[s], u[s]);
            }
#pragma unroll
            for (int r = 0; r < AT_ONCE; r++)
                x[i + r] = rows[r];
        }
#pragma unroll
        for (int c = 0; c < STEP; c++)
            x[lower + c] = u[c];
    }
};

template <typename T, int ROWS>
__global__ void __launch_bounds__(MOST_THREADS) block_gbtrf(band_arguments in)
{
    using window = band_window<T, ROWS>;
    const int lower = (int)in.lower, upper = (int)in.upper;
    window w = {member_or_none<T>(in.a, blockIdx.x), lower, upper, lower + upper + STEP,
                padded_height(lower) + 1};
    const bool factors_panels = uniform(warp_index()) == 0;
    const bool solves = in.operation == BAND_GESV;
    int info = 0;
    if (!w.a.data)
        return;
    const matrix<T> b = solves ? find_member<T>(in.b, blockIdx.x) : matrix<T>{};
    if (thread_index() == 0)
        window::head().is_not_finite = 0;
    for (int e = thread_index(); e < (int)window_elements(in); e += thread_count())
        window::panel_row(0)[e] = T{};
    __syncthreads();
    w.load_top();
#pragma unroll 1
    for (;; w.k += STEP) {
        w.exchange();
        if (solves)
            w.exchange_side(b, in_global((T *)in.room + blockIdx.x * in.a.rows));
        finish_copies();
        __syncthreads();
        if (w.k >= min(w.a.rows, w.a.cols))
            break;
        if (factors_panels)
            info = graver(info, w.factor_panel(in.p.data + blockIdx.x * in.p.stride, in.searches));
        __syncthreads();
        const int end = max(STEP, min(w.slots, w.a.cols - w.k));
        for (int c = STEP + thread_index(); c < end + solves; c += thread_count())
            w.update(c < end ? w.column(c) : w.side());
        __syncthreads();
        w.first_slot += w.first_slot + STEP < w.slots ? STEP : STEP - w.slots;
    }
    if (!w.finite)
        atomicMax(&window::head().is_not_finite, 1);
    __syncthreads();
    if (thread_index() == 0)
        report_band_info(in, blockIdx.x,
                         window::head().is_not_finite ? GPULU_INFO_NOT_FINITE : info);
}

int64_t shared_bytes(const band_job *job)
{
    return (int64_t)sizeof(window_head) + window_elements(*job) * element_size(job->a.type);
}

bool fits(const launcher *on, const band_job *job)
{
    return job->lower + STEP <= 32 * MOST_ROWS && shared_bytes(job) <= on->limits->shared_bytes &&
           has_int_indices(job);
}

cudaError_t launch_job(const launcher *on, const band_job *job)
{
    const int64_t height = job->lower + STEP;
    const int64_t columns = job->lower + job->upper + (job->operation == BAND_GESV);
    const int64_t threads =
        band_threads(on, job->a.count, shared_bytes(job), columns, MOST_THREADS);
    return with_type(job->a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(height <= 32   ? block_gbtrf<T, 1>
                      : height <= 64 ? block_gbtrf<T, 2>
                                     : block_gbtrf<T, MOST_ROWS>,
                      plain_grid(job->a.count, threads, (size_t)shared_bytes(job)), on,
                      band_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const band_kernel block_gbtrf_kernel = {fits, launch_job};
