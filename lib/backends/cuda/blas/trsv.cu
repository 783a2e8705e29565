/* A whole triangular solve for a few right-hand sides in one launch, reading the triangle once for
 * each group of up to four.
 *
 * A block owns 64 rows of one group of one member. It subtracts each earlier block's part of the
 * solution as that is posted, solves with its own diagonal block, and posts its part, half at a
 * time. Every posted word carries its own ready flag, so handing on costs one trip to L2. Blocks
 * take their numbers from a counter and wait only on lower ones, which are therefore running or
 * done. */
#include "blas/triangle.cuh"

namespace
{

constexpr int THREADS = 256;
constexpr int PARTS = THREADS / LEAF; /* threads that share a row */
constexpr int SHARE = LEAF / PARTS;
constexpr int GROUP = 4;
constexpr int ROUND = 4;
constexpr int PREFETCHED_TILES = 6; /* the last ones, for which later blocks would wait */
constexpr int64_t COUNTER_BYTES = 256;
constexpr uint64_t READY = (uint64_t)1 << 32;

struct trsv_arguments {
    view t, b;
    orientation o;
    unsigned groups;
    unsigned *counter;
    uint64_t *posts;
};

template <typename T, int COLS> struct trsv_memory {
    T diagonal_block[LEAF_ELEMENTS];
    T inverses[LEAF]; /* of its diagonal */
    alignas(16) T received[COLS][LEAF];
    alignas(16) T broadcast[COLS][LEAF];
    T sums[PARTS][COLS][LEAF];
    unsigned ticket;
};

/* A thread's words of one block's post. They all belong to one row. */
template <typename T, int COLS> struct incoming {
    static constexpr int WORDS = COLS * LEAF * (int)sizeof(T) / 4;
    static constexpr int EACH = (WORDS + THREADS - 1) / THREADS;
    const uint64_t *posted;
    uint64_t words[EACH];

    DEVICE void look()
    {
#pragma unroll
        for (int e = 0; e < EACH; e++)
            words[e] = thread_index() < WORDS ? poll(posted + e * THREADS + thread_index()) : 0;
    }

    DEVICE bool are_ready() const
    {
        uint64_t ready = READY;
#pragma unroll
        for (int e = 0; e < EACH; e++)
            ready &= words[e];
        return ready != 0;
    }

    /* `distance` is how many blocks lie before this one's turn: the far ones poll slowly. */
    DEVICE void receive(void *shared, int half, int distance)
    {
        if (thread_index() >= WORDS || thread_index() / (8 * (int)sizeof(T)) % 2 != half)
            return;
        for (; !are_ready(); look())
            if (distance > 2)
                nap(100 * (unsigned)min(distance, 10));
#pragma unroll
        for (int e = 0; e < EACH; e++) {
            const unsigned word = (unsigned)words[e];
            memcpy((unsigned *)shared + e * THREADS + thread_index(), &word, sizeof word);
        }
    }
};

template <typename T> DEVICE void publish(uint64_t *posted, T value)
{
    unsigned words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned e = 0; e < sizeof(T) / 4; e++)
        post(posted + e, READY | words[e]);
}

/* The entries of the diagonal block that a lane needs for ROUND unknowns, from `first` on. */
template <typename T, bool UNIT, int HALF> struct round_entries {
    T among[ROUND][ROUND]; /* [k][i], in the rows of those unknowns */
    T inverse[ROUND], near[ROUND], far[ROUND];

    DEVICE round_entries(const T *block, const T *inverses, int first)
    {
#pragma unroll
        for (int k = 0; k < ROUND; k++) {
            const T *column = block + column_start(first + k);
            near[k] = column[32 * HALF + lane_index()];
            far[k] = HALF == 0 ? column[32 + lane_index()] : T{};
            inverse[k] = UNIT ? T{} : inverses[first + k];
#pragma unroll
            for (int i = k + 1; i < ROUND; i++)
                among[k][i] = column[first + i];
        }
    }
};

/* Solves for one half of a warp's unknowns, with the operations of warp_triangle. Most of that
 * one's time goes in passing each unknown to the other lanes. Here a round passes several rows at
 * once, and every lane solves their small triangle for itself. */
template <int HALF, bool UNIT, typename T>
DEVICE void substitute_in_rounds(const T *block, const T *inverses, T *broadcast, T (&v)[2])
{
    const int own = 32 * HALF + lane_index();
#pragma unroll
    for (int first = 32 * HALF; first < 32 * HALF + 32; first += ROUND) {
        const round_entries<T, UNIT, HALF> t(block, inverses, first);
        T x[ROUND];
        if (own / ROUND == first / ROUND)
            broadcast[own] = v[HALF];
        __syncwarp();
#pragma unroll
        for (int k = 0; k < ROUND; k++)
            x[k] = broadcast[first + k];
#pragma unroll
        for (int k = 0; k < ROUND; k++) {
            if (!UNIT)
                x[k] = times(x[k], t.inverse[k]);
#pragma unroll
            for (int i = k + 1; i < ROUND; i++)
                x[i] = minus_product(x[i], t.among[k][i], x[k]);
            if (own > first + k)
                v[HALF] = minus_product(v[HALF], t.near[k], x[k]);
            if (HALF == 0)
                v[1] = minus_product(v[1], t.far[k], x[k]);
        }
    }
    if (!UNIT)
        v[HALF] = times(v[HALF], inverses[own]);
}

/* Leaves in shared->sums, in PARTS parts, what the earlier blocks' unknowns take from this block's
 * rows. Their posts are `spacing` words apart. */
template <typename T, int COLS>
DEVICE void sum_earlier_blocks(trsv_memory<T, COLS> *shared, const T *t, int64_t ld, int n,
                               orientation o, int turn, const uint64_t *posts, int64_t spacing)
{
    /* Neighbouring threads read neighbouring elements, whichever way the triangle lies. */
    const int row = o.transposed ? thread_index() / PARTS : thread_index() % LEAF;
    const int part = o.transposed ? thread_index() % PARTS : thread_index() / LEAF;
    const int64_t along = (o.reversed ? -1 : 1) * (o.transposed ? 1 : ld);
    const T *entry = t +
                     stored_index(o, n, min(turn * LEAF + row, n - 1)) * (o.transposed ? ld : 1) +
                     stored_index(o, n, part) * (o.transposed ? 1 : ld);
    const bool prefetches = o.transposed || row % (32 / sizeof(T)) == 0; /* once for each sector */
    T sums[COLS] = {};
    for (int earlier = 0; earlier < turn; earlier++) {
        T held[SHARE];
#pragma unroll
        for (int e = 0; e < SHARE; e++, entry += PARTS * along)
            held[e] = *entry;
        if (earlier + 1 < turn && turn - earlier <= PREFETCHED_TILES && prefetches)
#pragma unroll
            for (int e = 0; e < SHARE; e++)
                prefetch(entry + e * PARTS * along);
        incoming<T, COLS> post = {posts + earlier * spacing, {}};
        post.look();
#pragma unroll
        for (int half = 0; half < 2; half++) {
            post.receive(shared->received, half, turn - earlier);
            __syncthreads();
#pragma unroll
            for (int e = 0; e < SHARE / 2; e++)
#pragma unroll
                for (int c = 0; c < COLS; c++)
                    sums[c] = minus_product(sums[c], held[half * SHARE / 2 + e],
                                            shared->received[c][32 * half + part + e * PARTS]);
        }
    }
#pragma unroll
    for (int c = 0; c < COLS; c++)
        shared->sums[part][c][row] = sums[c];
}

template <typename T, int COLS, bool UNIT>
__global__ void __launch_bounds__(THREADS, 2) trsv(trsv_arguments in)
{
    using memory = trsv_memory<T, COLS>;
    memory *shared = (memory *)shared_memory();
    if (thread_index() == 0)
        shared->ticket = atomicAdd(in.counter, 1u);
    __syncthreads();
    const unsigned chains = in.groups * (unsigned)in.b.count;
    const int64_t chain = shared->ticket % chains;
    const int64_t member = chain / in.groups;
    const int turn = (int)(shared->ticket / chains);
    if (is_skipped(in.b, member))
        return;

    /* Conjugating b and the solution instead keeps that work out of the chain. */
    orientation o = in.o;
    o.conjugate = false;
    const matrix<T> factors = find_member<T>(in.t, member);
    const int n = factors.rows;
    const int top = turn * LEAF;
    if (top >= n)
        return;
    const int height = min(LEAF, n - top);
    const int64_t ld = factors.ld;
    const T *t = in_global(factors.data);
    const int64_t corner = o.reversed ? n - top - height : top;
    load_triangle<THREADS>(shared->diagonal_block, t + corner + corner * ld, ld, height, o);

    /* Warp c will finish column c. */
    const int64_t column = chain % in.groups * COLS + warp_index();
    const bool has_column = warp_index() < COLS && column < in.b.cols;
    T *b = elements<T>(in.b, member) + column * in.b.ld;
    T v[1][2];
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int i = lane_index() + 32 * half;
        v[0][half] = has_column && i < height
                         ? conjugated(b[stored_index(o, n, top + i)], in.o.conjugate)
                         : T{};
    }
    __syncthreads();
    bool needs_scales = false;
    if constexpr (!UNIT) {
        const warp_triangle<T, UNIT> own(shared->diagonal_block, height);
        needs_scales = own.needs_scales;
        if (warp_index() < 2)
            shared->inverses[thread_index()] =
                (warp_index() ? own.diagonal[1] : own.diagonal[0]).inverse;
    }

    constexpr int WORDS = incoming<T, COLS>::WORDS;
    uint64_t *posts = in.posts + chain * WORDS;
    const int64_t spacing = (int64_t)chains * WORDS;
    sum_earlier_blocks(shared, t, ld, n, o, turn, posts, spacing);
    __syncthreads();
    if (warp_index() >= COLS)
        return;

#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma unroll
        for (int p = 0; p < PARTS; p++)
            v[0][half] = plus(v[0][half], shared->sums[p][warp_index()][lane_index() + 32 * half]);
    uint64_t *posted = posts + turn * spacing;
    const auto hand_on = [&](int half) {
        const int i = lane_index() + 32 * half;
        if (top + LEAF < n)
            publish(posted + (warp_index() * LEAF + i) * (int)(sizeof(T) / 4), v[0][half]);
    };
    if (needs_scales) {
        warp_triangle<T, UNIT>(shared->diagonal_block, height).template eliminate<true>(v);
        hand_on(0);
    } else {
        T *broadcast = shared->broadcast[warp_index()];
        substitute_in_rounds<0, UNIT>(shared->diagonal_block, shared->inverses, broadcast, v[0]);
        hand_on(0);
        if (height > 32)
            substitute_in_rounds<1, UNIT>(shared->diagonal_block, shared->inverses, broadcast,
                                          v[0]);
    }
    hand_on(1);
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int i = lane_index() + 32 * half;
        if (has_column && i < height)
            b[stored_index(o, n, top + i)] = conjugated(v[0][half], in.o.conjugate);
    }
}

template <typename T, int COLS>
cudaError_t launch_for_columns(const launcher *on, trsv_arguments in)
{
    in.groups = (unsigned)ceil_div(in.b.cols, COLS);
    return launch(in.o.unit ? trsv<T, COLS, true> : trsv<T, COLS, false>,
                  plain_grid(ceil_div(in.t.rows, LEAF) * in.groups * in.b.count, THREADS,
                             sizeof(trsv_memory<T, COLS>)),
                  on, in);
}

} // namespace

int64_t trsv_message_bytes(view t, int64_t right_sides)
{
    const int64_t cols = right_sides == 1 ? 1 : round_up(right_sides, GROUP);
    return COUNTER_BYTES + (t.rows - 1) / LEAF * LEAF * cols * t.count * 2 * element_size(t.type);
}

cudaError_t launch_trsv(const launcher *on, triangle part, gpulu_trans trans, view t, view b)
{
    const trsv_arguments in = {t,
                               b,
                               orient(part, trans),
                               0,
                               (unsigned *)on->messages,
                               (uint64_t *)(on->messages + COUNTER_BYTES)};
    const cudaError_t error =
        cudaMemsetAsync(on->messages, 0, (size_t)trsv_message_bytes(t, b.cols), on->stream);
    if (error != cudaSuccess)
        return error;
    return with_type(b.type, [&](auto zero) {
        using T = decltype(zero);
        return b.cols == 1 ? launch_for_columns<T, 1>(on, in)
                           : launch_for_columns<T, GROUP>(on, in);
    });
}
