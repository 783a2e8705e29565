/* A whole triangular solve for a few right-hand sides in one launch, reading the triangle once for
 * each group of up to four.
 *
 * A block owns 64 rows of one group of one member. It subtracts each earlier block's part of the
 * solution as that is posted, solves with its own diagonal block, and posts its part. Every posted
 * word carries its own ready flag, so handing on costs one trip to L2. Blocks take their numbers
 * from a counter and wait only on lower ones, which are therefore running or done. */
#include "blas/triangle.cuh"

namespace
{

constexpr int THREADS = 256;
constexpr int PARTS = THREADS / LEAF; /* threads that share a row */
constexpr int SHARE = LEAF / PARTS;
constexpr int GROUP = 4;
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
    static constexpr int WORDS = COLS * LEAF * (int)sizeof(T) / 4;
    T diagonal_block[LEAF_ELEMENTS];
    T received[2][COLS][LEAF];
    T sums[PARTS][COLS][LEAF];
    unsigned ticket;
};

/* `distance` is how many blocks lie before this one's turn: the far ones poll slowly. */
template <int WORDS> DEVICE void receive(void *shared, const uint64_t *posted, int distance)
{
    constexpr int EACH = (WORDS + THREADS - 1) / THREADS;
    if (thread_index() >= WORDS)
        return;
    uint64_t words[EACH];
    for (;;) {
        uint64_t ready = READY;
#pragma unroll
        for (int e = 0; e < EACH; e++) {
            words[e] = poll(posted + e * THREADS + thread_index());
            ready &= words[e];
        }
        if (ready)
            break;
        if (distance > 2)
            nap(200 * (unsigned)min(distance, 10));
    }
#pragma unroll
    for (int e = 0; e < EACH; e++) {
        const unsigned word = (unsigned)words[e];
        memcpy((unsigned *)shared + e * THREADS + thread_index(), &word, sizeof word);
    }
}

template <typename T> DEVICE void publish(uint64_t *posted, T value)
{
    unsigned words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned e = 0; e < sizeof(T) / 4; e++)
        post(posted + e, READY | words[e]);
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

    const orientation o = in.o;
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
        v[0][half] = has_column && i < height ? b[stored_index(o, n, top + i)] : T{};
    }
    __syncthreads();
    const warp_triangle<T, UNIT> own(shared->diagonal_block, height);

    /* Neighbouring threads read neighbouring elements, whichever way the triangle lies. */
    const int row = o.transposed ? thread_index() / PARTS : thread_index() % LEAF;
    const int part = o.transposed ? thread_index() % PARTS : thread_index() / LEAF;
    const int first = o.transposed ? part : part * SHARE;
    const int spacing = o.transposed ? PARTS : 1;
    const int64_t along = (o.reversed ? -1 : 1) * (o.transposed ? 1 : ld);
    const T *entry = t + stored_index(o, n, top + min(row, height - 1)) * (o.transposed ? ld : 1) +
                     stored_index(o, n, first) * (o.transposed ? 1 : ld);
    T sums[COLS] = {};
    for (int earlier = 0; earlier < turn; earlier++, entry += LEAF * along) {
        T held[SHARE];
#pragma unroll
        for (int e = 0; e < SHARE; e++)
            held[e] = entry[e * spacing * along];
        T(*x)[LEAF] = shared->received[earlier % 2];
        receive<memory::WORDS>(x, in.posts + (earlier * (int64_t)chains + chain) * memory::WORDS,
                               turn - earlier);
        __syncthreads();
#pragma unroll
        for (int e = 0; e < SHARE; e++)
#pragma unroll
            for (int c = 0; c < COLS; c++)
                sums[c] = minus_product(sums[c], conjugated(held[e], o.conjugate),
                                        x[c][first + e * spacing]);
    }
#pragma unroll
    for (int c = 0; c < COLS; c++)
        shared->sums[part][c][row] = sums[c];
    __syncthreads();
    if (warp_index() >= COLS)
        return;

#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma unroll
        for (int p = 0; p < PARTS; p++)
            v[0][half] = plus(v[0][half], shared->sums[p][warp_index()][lane_index() + 32 * half]);
    own.substitute(v);
    uint64_t *posted = in.posts + (turn * (int64_t)chains + chain) * memory::WORDS;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const int i = lane_index() + 32 * half;
        if (top + LEAF < n)
            publish(posted + (warp_index() * LEAF + i) * (int)(sizeof(T) / 4), v[0][half]);
        if (has_column && i < height)
            b[stored_index(o, n, top + i)] = v[0][half];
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
