/* getrf, gesv and the inverse of the smallest squares. A thread owns a member, in its registers.
 *
 * A warp moves its 32 members through shared memory, so that its accesses to global memory lie
 * close together. Warps never wait for each other. */
#include "batch/members.cuh"
#include "gpulu_device/thread.cuh"

namespace
{

constexpr int MOST_THREADS = 128;

template <bool STORES, typename E> DEVICE void move(E *shared, E *global)
{
    if constexpr (STORES)
        *global = *shared;
    else
        copy_async(shared, global);
}

/* A block of ROWS x COLS for each lane of a warp, in shared memory. */
template <typename E, int ROWS, int COLS> struct staged {
    static constexpr int LENGTH = ROWS * COLS;
    static constexpr int PITCH = LENGTH | 1;

    E entries[32 * PITCH];

    DEVICE E *own()
    {
        return entries + lane_index() * PITCH;
    }

    /* For members that do not simply follow one another. Each lane moves its own if they are
     * vectors or interleaved, and otherwise pads its own and helps to move all. */
    template <bool STORES> DEVICE void move_scattered(const view &v, const matrix<E> &m)
    {
        const bool ragged = has_unequal_members(v), alone = COLS == 1 || is_interleaved(&v);
#pragma unroll 1
        for (int j = 0; j < COLS && (alone ? m.data != nullptr : ragged && !STORES); j++)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                if (alone && i < m.rows)
                    move<STORES>(own() + i + j * ROWS, &m(i, j));
                else if (!STORES)
                    own()[i + j * ROWS] = COLS > 1 ? m.padding(i, j) : E{};
        __syncwarp();
#pragma unroll 2
        for (unsigned i = 0, index = lane_index(); i < LENGTH && !alone; i++, index += 32) {
            const unsigned lane = index / LENGTH, e = index % LENGTH;
            matrix<E> theirs = {(E *)shuffled((long long)m.data, lane), m.step, m.ld, ROWS, COLS};
            if (ragged) {
                const int shape = shuffled(m.rows << 8 | m.cols, lane);
                theirs = {theirs.data, 1, shuffled((long long)m.ld, lane), shape >> 8, shape & 255};
            }
            if (theirs.data && theirs.has(e % ROWS, e / ROWS))
                move<STORES>(&entries[lane * PITCH + e], &theirs(e % ROWS, e / ROWS));
        }
    }

    /* This lane's member is m, in v. A load is only started. */
    template <bool STORES> DEVICE void move_members(const view &v, const matrix<E> &m)
    {
        E *first = (E *)shuffled((long long)m.data, 0);
        __syncwarp();
        if (has_unequal_members(v) ||
            __any_sync(~0u, !first || m.data != first + lane_index() * LENGTH || m.step != 1 ||
                                (COLS > 1 && m.ld != ROWS)))
            move_scattered<STORES>(v, m);
        else
#pragma unroll
            for (unsigned e = 0, index = lane_index(); e < LENGTH; e++, index += 32)
                move<STORES>(&entries[index + index / LENGTH * (PITCH - LENGTH)],
                             in_global(first + index));
        __syncwarp();
    }

    DEVICE void transpose()
    {
#pragma unroll 1
        for (int j = 0; j < COLS; j++)
#pragma unroll
            for (int i = 1; i < ROWS; i++)
                if (i > j)
                    swap_values(own()[i + j * ROWS], own()[j + i * ROWS]);
    }
};

template <typename T, int N> struct thread_memory {
    staged<T, N, N> a;
    staged<T, N, 1> b;
    staged<int32_t, N, 1> pivots;
};

/* Column j of member k's right-hand sides, if it is wanted. */
template <typename T> DEVICE matrix<T> column_of(const view &b, int64_t k, int j, bool wanted)
{
    const matrix<T> all = wanted ? find_member<T>(b, k) : matrix<T>{};
    return {j < all.cols ? all.data + j * all.ld : nullptr, b.step, 0, all.rows, 1};
}

/* Puts the factors or the inverse in the place of the thread's matrix, and returns the info. */
template <int N, typename T> DEVICE int factor_or_invert(T *own, int32_t *pivots, bool inverts)
{
    T a[N * N];
#pragma unroll
    for (int e = 0; e < N * N; e++)
        a[e] = own[e];
    const int info = thread_factor<N>(a, pivots);
    inverts &= info == 0;
    if (inverts)
        thread_invert<N>(a);
#pragma unroll
    for (int j = 0; j < N; j++) {
        int column = j;
        if (inverts) {
#pragma unroll
            for (int k = j; k >= 0; k--)
                column = after_swap(column, k, pivots[k] - 1);
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            own[i + column * N] = a[i + j * N];
    }
    return info;
}

/* It reads the factors from shared memory, which leaves the registers free. */
template <typename T, int N> DEVICE void solve(thread_memory<T, N> &shared)
{
    T *b = shared.b.own();
    T x[N];
#pragma unroll
    for (int k = 0; k < N; k++) {
        T &chosen = b[shared.pivots.own()[k] - 1];
        x[k] = chosen;
        chosen = b[k];
    }
    thread_substitute<N>(shared.a.own(), x);
#pragma unroll
    for (int k = 0; k < N; k++)
        b[k] = x[k];
}

template <typename T, int N, bool PLAIN>
__global__ void __launch_bounds__(MOST_THREADS) thread_lu(batch_arguments in)
{
    assume_plain<PLAIN>(in);
    thread_memory<T, N> &shared = ((thread_memory<T, N> *)shared_memory())[warp_index()];
    const int64_t k = (int64_t)blockIdx.x * thread_count() + thread_index();
    const bool active = k < in.a.count && !is_skipped(in.a, k);
    /* A row-major member moves as its transpose. */
    const bool flips = is_row_major(in.a);
    const auto find_a = [&] {
        matrix<T> m = member_or_none<T>(in.a, k);
        m.step = flips ? in.a.ld : in.a.step;
        m.ld = has_unequal_members(in.a) ? m.ld : flips ? in.a.step : in.a.ld;
        return m;
    };
    if (!__any_sync(~0u, active))
        return;
    shared.a.template move_members<false>(in.a, find_a());
    if (in.b.cols > 0)
        shared.b.template move_members<false>(in.b, column_of<T>(in.b, k, 0, active));
    finish_copies();
    __syncwarp();
    if (flips)
        shared.a.transpose();
    const int info =
        factor_or_invert<N>(shared.a.own(), shared.pivots.own(), in.operation == BATCH_INVERSE);
    shared.pivots.template move_members<true>(
        view{}, {active ? in.p.data + k * in.p.stride : nullptr, 1, N, N, 1});
    if (active)
        report_info(in, k, info);
#pragma unroll 1
    for (int j = 0;; j++) {
        /* The factors travel during the solves, unless they must be transposed for it. */
        if (j == (flips ? in.b.cols : 0)) {
            if (flips)
                shared.a.transpose();
            shared.a.template move_members<true>(in.a, find_a());
        }
        if (j == in.b.cols)
            return;
        const matrix<T> column = column_of<T>(in.b, k, j, active && info == 0);
        if (j > 0) {
            shared.b.template move_members<false>(in.b, column);
            finish_copies();
            __syncwarp();
        }
        solve(shared);
        shared.b.template move_members<true>(in.b, column);
    }
}

template <typename T, int N> cudaError_t start(const launcher *on, const batch_job *job)
{
    if constexpr (N > 1)
        if (job->a.rows < N)
            return start<T, N - 1>(on, job);
    constexpr int64_t bytes = sizeof(thread_memory<T, N>);
    const int64_t warps = max64(1, min64(MOST_THREADS / 32, (24 << 10) / bytes));
    return launch(
        is_plain(*job) ? thread_lu<T, N, N * sizeof(T) <= 16> : thread_lu<T, N, false>,
        plain_grid(ceil_div(job->a.count, 32 * warps), 32 * warps, (size_t)(warps * bytes)), on,
        batch_arguments{*job, on->flags});
}

/* The largest order whose matrix fits one thread's registers. */
template <typename T> constexpr int LARGEST = sizeof(T) == 16 ? 6 : complex_kind<T> ? 8 : 9;

bool fits(const launcher *, const batch_job *job)
{
    return job->a.rows <= with_type(job->a.type, [](auto zero) { return LARGEST<decltype(zero)>; });
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    return with_type(job->a.type, [&](auto zero) {
        return start<decltype(zero), LARGEST<decltype(zero)>>(on, job);
    });
}

} // namespace

extern "C" const batch_kernel thread_kernel = {fits, launch_job};
