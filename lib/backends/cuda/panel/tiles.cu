/* The tile kernel: LU of one matrix without swaps, in one launch.
 *
 * A block owns a tile of 32 x 32 at a time. It subtracts the products of the tiles to its left and
 * above it, as their owners finish them. Then it factors its tile, if that is on the diagonal, or
 * solves with the diagonal one. Blocks take tiles from a counter, in an order in which they wait
 * only on earlier ones, which are therefore running or done.
 *
 * The kernel can also check that partial pivoting would have done the same: no entry may be larger
 * than the pivot that it is divided by. Where one is, that column of tiles and those to its right
 * are spoiled, and work on them stops. */
#include "blas/tile_product.cuh"
#include "panel/diagonal_block.cuh"

namespace
{

constexpr int THREADS = LEAST_PANEL_THREADS;
constexpr int WORD_PITCH = 4; /* words that are polled lie in sectors of their own */

struct tile_arguments {
    view a, factors;
    pivots p;
    bool checks;
    int rows, cols; /* in tiles */
    /* These start as zero. */
    unsigned long long *spoiled, *counter;
    uint64_t *row_progress, *column_progress; /* finished tiles of L in a row, of U in a column */
};

template <typename T> struct tile {
    using diagonal_type = diagonal_block<T, TILE>;
    static constexpr int PACK = pack<T>::size;
    static constexpr int PITCH = diagonal_type::PITCH;
    static constexpr int SHARE = TILE / PARTS; /* a thread's entries in the solves */
    using product = tile_product<T>;
    static_assert(product::PITCH == PITCH && TILE_THREADS == THREADS, "they share the tiles");

    struct memory {
        alignas(16) T left[TILE * PITCH], above[TILE * PITCH];
        typename diagonal_type::scratch diagonal;
        int answer; /* from the first thread to the others */
    };

    const tile_arguments &in;
    memory &shared;
    int row = 0, col = 0; /* in tiles */
    T v[SHARE];

    DEVICE explicit tile(const tile_arguments &arguments)
        : in(arguments), shared(*(memory *)shared_memory())
    {
    }

    /* Gives every thread of the block the first thread's `answer`. */
    DEVICE int broadcast(int answer) const
    {
        __syncthreads();
        if (thread_index() == 0)
            shared.answer = answer;
        __syncthreads();
        return shared.answer;
    }

    /* Each step's diagonal tile comes first, then its others by their distance from that. */
    DEVICE bool take_next()
    {
        int ticket = broadcast(thread_index() == 0 ? (int)atomicAdd(in.counter, 1ull) : 0);
        int step = 0;
        for (; step < in.cols && ticket >= in.rows + in.cols - 2 * step - 1; step++)
            ticket -= in.rows + in.cols - 2 * step - 1;
        const int to_right = in.cols - 1 - step;
        const bool upper = ticket % 2 == 0 && ticket <= 2 * to_right;
        row = step + (upper ? 0 : max((ticket + 1) / 2, ticket - to_right));
        col = step + (upper ? ticket / 2 : 0);
        return step < in.cols;
    }

    /* Waits until this many tiles are finished in its row and in its column. Returns how many are
     * in both, or -1 if this tile is spoiled. Only the tiles whose turn is next do not pause. */
    DEVICE int wait_for(int in_row, int in_column) const
    {
        const uint64_t *word = lane_index() == 0   ? in.row_progress + row * WORD_PITCH
                               : lane_index() == 1 ? in.column_progress + col * WORD_PITCH
                                                   : (const uint64_t *)in.spoiled;
        int finished = 0;
        while (warp_index() == 0) {
            const int seen = lane_index() < (in.checks ? 3 : 2) ? (int)poll_acquire(word) : 0;
            const int left = shuffled(seen, 0);
            const int above = shuffled(seen, 1);
            finished = col >= in.cols - shuffled(seen, 2) ? -1 : min(left, above);
            if (finished < 0 || (left >= in_row && above >= in_column))
                break;
            if (max(row, col) > finished + 2)
                nap(300);
        }
        return broadcast(finished);
    }

    /* Leaves the updated tile in shared.left, unless it is spoiled. The first step's products are
     * subtracted one by one, so that equal rows of a small matrix cancel exactly. The others are
     * added up first, which rounds a large entry less often. */
    DEVICE bool update() const
    {
        product early = {};
        product sum = product::entries_of(in.a, row, col);
#pragma unroll 1
        for (int step = 0, finished = 0; step < min(row, col); step++) {
            if (step == finished && (finished = wait_for(step + 1, step + 1)) < 0)
                return false;
            product::fetch(shared.left, in.factors, row, step);
            product::fetch(shared.above, in.factors, step, col);
            finish_copies();
            __syncthreads();
            sum.subtract(shared.left, shared.above);
            if (step == 0)
                early = sum, sum = {};
            __syncthreads();
        }
        product::for_each_entry([&](int e, int i, int j) {
            shared.left[i + j * PITCH] = plus(early.at[e], sum.at[e]);
        });
        return true;
    }

    /* Returns whether no entry outgrew its pivot. */
    DEVICE bool factor() const
    {
        const int first = col * TILE;
        const int cols = min(TILE, (int)in.a.cols - first);
        const int i = first + lane_index();
        const bool sound = diagonal_type{shared.left, shared.diagonal, cols}.factor(in.checks);
        T *target = elements<T>(in.factors, 0) + i + first * in.factors.ld;
#pragma unroll
        for (int j = 0; j < TILE; j += PARTS)
            if (i < in.a.rows && j + warp_index() < cols)
                target[(j + warp_index()) * in.factors.ld] =
                    shared.left[lane_index() + (j + warp_index()) * PITCH];
        if (thread_index() < cols)
            in.p.data[i] = i + 1 + (int)in.p.base;
        return sound;
    }

    /* ---- The solves. Threads share a tile of L by rows, as they do a diagonal block, and a tile
     * of U by columns. ---- */

    /* What step k multiplies by for a part's registers: a row of U, or a column of L. */
    DEVICE T *coefficients(int k, int part) const
    {
        return &shared.above[k * PITCH + part * SHARE];
    }

    DEVICE void fetch_diagonal_tile() const
    {
        const int step = min(row, col);
        const int64_t d = step * TILE + thread_index();
        const bool has_pivot = row > col && thread_index() < TILE;
        fetch_tile<T>(in.factors, step, step, [&](int i, int j) {
            const int k = row > col ? i : j;
            const int entry = row > col ? j : i;
            return coefficients(k, entry % PARTS) + ((entry / PARTS - k / PARTS) & (SHARE - 1));
        });
        if (has_pivot)
            shared.diagonal.pivots[thread_index()] = given_pivot<T>::of(
                d < in.a.cols ? elements<T>(in.factors, 0)[d + d * in.factors.ld] : T{});
        finish_copies();
        __syncthreads();
    }

    /* Step k, which is part c's. Returns whether the vector's entry outgrew its pivot. */
    template <bool BY_ROWS> DEVICE bool eliminate(int k, int c)
    {
        const pack<T> *packs = (const pack<T> *)coefficients(k, part_index());
        T factor = of_part(v[0], c);
        bool outgrew = false;
        if constexpr (BY_ROWS) {
            const given_pivot<T> p = shared.diagonal.pivots[k];
            outgrew = p.is_outgrown_by(factor);
            factor = p.multiplier_for(factor);
            v[0] = part_index() == c ? factor : v[0];
        }
#pragma unroll
        for (int first = 0; first < SHARE; first += PACK) {
            const pack<T> by = packs[first / PACK];
#pragma unroll
            for (int e = first; e < first + PACK; e++)
                v[e] = e > 0 || part_index() > c ? minus_product(v[e], factor, by.at[e - first])
                                                 : v[e];
        }
        return outgrew;
    }

    /* Also stores the tile. Returns whether this thread saw no entry outgrow its pivot. */
    template <bool BY_ROWS> DEVICE bool solve()
    {
        const int i = BY_ROWS ? vector_index() : part_index();
        const int j = BY_ROWS ? part_index() : vector_index();
        const int rows = (int)in.a.rows - row * TILE;
        const int cols = min(TILE, (int)in.a.cols - col * TILE);
        T *target = elements<T>(in.factors, 0) + row * TILE + i + (col * TILE + j) * in.factors.ld;
        bool outgrew = false;
#pragma unroll
        for (int e = 0; e < SHARE; e++)
            v[e] = shared.left[i + j * PITCH + e * PARTS * (BY_ROWS ? PITCH : 1)];
#pragma unroll 1
        for (int k = 0; k < (BY_ROWS ? cols : TILE); k += PARTS) {
#pragma unroll
            for (int c = 0; c < PARTS; c++)
                outgrew |= eliminate<BY_ROWS>(k + c, c);
            if (i < rows && j + (BY_ROWS ? k : 0) < cols)
                *target = v[0];
            target += PARTS * (BY_ROWS ? in.factors.ld : 1);
#pragma unroll
            for (int e = 0; e < SHARE; e++)
                v[e] = e + 1 < SHARE ? v[e + 1] : T{};
        }
        return !outgrew;
    }

    DEVICE void announce(bool sound) const
    {
        if (in.checks && __any_sync(~0u, !sound) && lane_index() == 0)
            atomicMax(in.spoiled, (unsigned long long)(in.cols - col));
        __syncthreads();
        const bool for_row = thread_index() == 0;
        if (for_row ? row >= col : thread_index() == 1 && row <= col)
            post_release(for_row ? in.row_progress + row * WORD_PITCH
                                 : in.column_progress + col * WORD_PITCH,
                         (uint64_t)min(row, col) + 1);
    }

    DEVICE void run()
    {
        if (in.checks && !starts_without_swap(leading_entry(elements<T>(in.a, 0), in.a.rows))) {
            if (blockIdx.x == 0 && thread_index() == 0)
                *in.spoiled = (unsigned long long)in.cols;
            return;
        }
        while (take_next()) {
            if (!update())
                continue;
            if (row == col) {
                announce(factor());
            } else if (wait_for(row < col ? row + 1 : 0, row > col ? col + 1 : 0) >= 0) {
                fetch_diagonal_tile();
                announce(row > col ? solve<true>() : solve<false>());
            }
        }
    }
};

template <typename T> __global__ void __launch_bounds__(THREADS, 3) getrf_tiles(tile_arguments in)
{
    tile<T> work(in);
    work.run();
}

} // namespace

int64_t tile_message_bytes(int64_t rows)
{
    return 2 * GRID_COUNTER_BYTES +
           2 * ceil_div(rows, TILE) * WORD_PITCH * (int64_t)sizeof(uint64_t);
}

cudaError_t launch_getrf_tiles(const launcher *on, view a, view factors, pivots p, bool checks)
{
    const int64_t rows = ceil_div(a.rows, TILE);
    const int64_t cols = ceil_div(a.cols, TILE);
    uint64_t *progress = (uint64_t *)(on->messages + 2 * GRID_COUNTER_BYTES);
    const tile_arguments in = {a,
                               factors,
                               p,
                               checks,
                               (int)rows,
                               (int)cols,
                               (unsigned long long *)on->messages,
                               (unsigned long long *)(on->messages + GRID_COUNTER_BYTES),
                               progress,
                               progress + rows * WORD_PITCH};
    /* Blocks that share a multiprocessor slow the chain of diagonal tiles. So a second and a third
     * come only with 24 products of tiles each in a step. */
    const int64_t processors = on->limits->multiprocessors;
    const int64_t crowd = min64(3, 1 + rows * cols / (24 * processors));
    const int64_t blocks = min64(rows * cols, crowd * processors);
    const cudaError_t error =
        cudaMemsetAsync(on->messages, 0, (size_t)tile_message_bytes(a.rows), on->stream);
    return error != cudaSuccess ? error : with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(getrf_tiles<T>, plain_grid(blocks, THREADS, sizeof(typename tile<T>::memory)),
                      on, in);
    });
}
