/* getrf and gesv of a batch of tiny squares. A thread owns a member, in its registers.
 *
 * A warp moves its 32 members through shared memory, so that its accesses to global memory lie
 * close together. Warps never wait for each other. */
#include "pivoting.cuh"

namespace
{

constexpr int MOST_THREADS = 128;

struct tiny_arguments {
    view a, b;
    pivots p;
    int32_t *info;
    int *flag;
};

/* A block of ROWS x COLS for each lane of a warp, in shared memory. */
template <typename E, int ROWS, int COLS> struct staged {
    static constexpr int LENGTH = ROWS * COLS;
    static constexpr int PITCH = LENGTH | 1;

    E entries[32 * PITCH];

    DEVICE E &own(int i, int j = 0)
    {
        return entries[lane_index() * PITCH + i + j * ROWS];
    }

    /* Calls visit(here, there) for the elements of all lanes' blocks. This lane's lies at `block`
     * in global memory, unless that is NULL. */
    template <typename Visit> DEVICE void for_each(E *block, int64_t ld, Visit visit)
    {
        const auto of_lane = [&](int lane) { return (E *)shuffled((long long)block, lane); };
        E *first = of_lane(0);
        __syncwarp();
        if (!__any_sync(~0u, !first || block != first + lane_index() * LENGTH || ld != ROWS)) {
#pragma unroll
            for (int e = 0; e < LENGTH; e++) {
                const unsigned index = (unsigned)(32 * e + lane_index());
                visit(&entries[index + index / LENGTH * (PITCH - LENGTH)],
                      in_global(first + index));
            }
        } else {
#pragma unroll 1
            for (int index = lane_index(); index < 32 * LENGTH; index += 32) {
                const int e = index % LENGTH;
                if (E *start = of_lane(index / LENGTH))
                    visit(&entries[index / LENGTH * PITCH + e],
                          in_global(start + e % ROWS + e / ROWS * ld));
            }
        }
        __syncwarp();
    }

    DEVICE void start_loading(E *block, int64_t ld)
    {
        for_each(block, ld, [](E *here, const E *there) { copy_async(here, there); });
    }

    DEVICE void store(E *block, int64_t ld)
    {
        for_each(block, ld, [](const E *here, E *there) { *there = *here; });
    }
};

template <typename T, int N> struct tiny {
    struct memory {
        staged<T, N, N> a;
        staged<T, N, 1> b;
        staged<int32_t, N, 1> pivots;
    };

    memory &shared;
    T a[N][N]; /* by rows */

    DEVICE tiny() : shared(((memory *)shared_memory())[warp_index()])
    {
    }

    /* Swaps the row with the largest |re| + |im|, and among equals the first, into place. */
    DEVICE void bring_up_pivot(int k)
    {
        uint64_t largest = key_of(a[k][k], 0).size;
        int chosen = k;
#pragma unroll
        for (int i = k + 1; i < N; i++) {
            const uint64_t size = key_of(a[i][k], 0).size;
            chosen = size > largest ? i : chosen;
            largest = size > largest ? size : largest;
        }
        shared.pivots.own(k) = chosen + 1;
#pragma unroll
        for (int j = 0; j < N; j++) {
            const T displaced = a[k][j];
#pragma unroll
            for (int i = k + 1; i < N; i++) {
                a[k][j] = i == chosen ? a[i][j] : a[k][j];
                a[i][j] = i == chosen ? displaced : a[i][j];
            }
        }
    }

    /* Returns the info. NaN and infinity always reach the diagonal. */
    DEVICE int factor()
    {
        int info = 0;
#pragma unroll
        for (int e = 0; e < N * N; e++)
            a[e % N][e / N] = shared.a.own(e);
#pragma unroll
        for (int k = 0; k < N; k++) {
            bring_up_pivot(k);
            const T pivot = a[k][k];
            const pivot_divisor<T> by = prepare_pivot(pivot);
            info = graver(info, info_of_pivot(pivot, k));
#pragma unroll
            for (int i = k + 1; i < N; i++) {
                a[i][k] = multiplier(a[i][k], pivot, by);
#pragma unroll
                for (int j = k + 1; j < N; j++)
                    a[i][j] = minus_product(a[i][j], a[i][k], a[k][j]);
            }
        }
#pragma unroll
        for (int e = 0; e < N * N; e++)
            shared.a.own(e) = a[e % N][e / N];
        return info;
    }

    /* Solves with the factors in shared memory, which leaves the registers free. */
    DEVICE void solve()
    {
        T x[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            T &chosen = shared.b.own(shared.pivots.own(k) - 1);
            x[k] = chosen;
            chosen = shared.b.own(k);
#pragma unroll
            for (int j = 0; j < k; j++)
                x[k] = minus_product(x[k], shared.a.own(k, j), x[j]);
        }
#pragma unroll
        for (int k = N - 1; k >= 0; k--) {
#pragma unroll
            for (int j = N - 1; j > k; j--)
                x[k] = minus_product(x[k], shared.a.own(k, j), x[j]);
            shared.b.own(k) = x[k] = divided(x[k], prepare_divisor(shared.a.own(k, k)));
        }
    }

    DEVICE void run(const tiny_arguments &in)
    {
        const int64_t member = (int64_t)blockIdx.x * thread_count() + thread_index();
        const bool active = member < in.a.count && !is_skipped(in.a, member);
        T *matrix = active ? elements<T>(in.a, member) : nullptr;
        T *b = active && in.b.cols > 0 ? elements<T>(in.b, member) : nullptr;
        if (!__any_sync(~0u, active))
            return;
        shared.a.start_loading(matrix, in.a.ld);
        if (in.b.cols > 0)
            shared.b.start_loading(b, N);
        finish_copies();
        __syncwarp();
        const int info = factor();
        shared.a.store(matrix, in.a.ld);
        shared.pivots.store(active ? in.p.data + member * in.p.stride : nullptr, N);
        if (active)
            in.info[member] = info;
        if (active && info != 0)
            *in.flag = 1;
#pragma unroll 1
        for (int64_t j = 0; j < in.b.cols; j++) {
            T *column = b && info == 0 ? b + j * in.b.ld : nullptr;
            if (j > 0) {
                shared.b.start_loading(column, N);
                finish_copies();
                __syncwarp();
            }
            solve();
            shared.b.store(column, N);
        }
    }
};

template <typename Shape>
__global__ void __launch_bounds__(MOST_THREADS) work_on_tiny(tiny_arguments in)
{
    Shape work;
    work.run(in);
}

template <typename T, int N> cudaError_t start(const launcher *on, const tiny_arguments &in)
{
    if constexpr (N > 2)
        if (in.a.rows < N)
            return start<T, N - 1>(on, in);
    constexpr int64_t bytes = sizeof(typename tiny<T, N>::memory);
    const int64_t warps = max64(1, min64(MOST_THREADS / 32, (24 << 10) / bytes));
    return launch(work_on_tiny<tiny<T, N>>,
                  plain_grid(ceil_div(in.a.count, 32 * warps), 32 * warps, (size_t)(warps * bytes)),
                  on, in);
}

/* The largest order whose matrix fits one thread's registers. */
template <typename T> constexpr int LARGEST = sizeof(T) == 16 ? 6 : complex_kind<T> ? 8 : 9;

} // namespace

bool is_tiny(view a)
{
    const int largest = with_type(a.type, [](auto zero) { return LARGEST<decltype(zero)>; });
    return a.rows >= 2 && a.rows <= largest;
}

cudaError_t launch_tiny(const launcher *on, view a, pivots p, int32_t *info, view b)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return start<T, LARGEST<T>>(on, {a, b, p, info, on->flags + FLAG_FAILED_MEMBER});
    });
}
