/* The short panel kernel: LU of a matrix, or a few, whose columns each fit a block's registers.
 *
 * A block owns WIDTH columns, and a thread ROWS rows of them, so a pivot is found within one block.
 * The block first applies the columns to its left, a strip of a few at a time, as their owners post
 * them. Then it factors and posts its own. Blocks take their numbers from a counter and wait only
 * on lower ones, which are therefore running or done. Rows are relabelled, not moved: a second
 * kernel takes the factors from the messages to their places.
 *
 * After a strip that needed no swap, the next is first tried without any, which takes two barriers
 * instead of one for each column. If no entry is larger than the pivot that it is divided by,
 * partial pivoting would have chosen the same pivots, since it takes the first among equals.
 *
 * Where the tile kernel has gone first, the columns that it factored count as posted.
 *
 * The messages start as all ones, and no posted word has that high half. So a word is its own ready
 * flag, and handing on costs one trip through L2. */
#ifndef GPULU_SHORT_PANEL_CUH
#define GPULU_SHORT_PANEL_CUH

#include "panel/given_pivot.cuh"

namespace
{

constexpr int STRIP = 4; /* columns that are handed on together */

struct short_panel_arguments {
    view a;
    pivots p;
    const uint64_t *spoiled; /* by the tile kernel's count, if that went first */
    unsigned *counter;
    int *positions;       /* of each row, at the end */
    uint64_t *swaps;      /* a word for each strip, with 16 bits for each of its pivots */
    uint64_t *columns;    /* of the factors: by strip, warp, column, word and lane */
    int64_t member_bytes; /* from one member's messages to the next's */
};

/* The arguments for this block's member alone. Members take turns in the grid. */
template <typename T> DEVICE short_panel_arguments own_member(short_panel_arguments in)
{
    const int64_t k = blockIdx.x % (unsigned)in.a.count;
    const auto move = [&](auto *&messages) {
        messages += k * in.member_bytes / (int64_t)sizeof *messages;
    };
    in.a = one_member<T>(in.a, k);
    in.p.data += k * in.p.stride;
    move(in.counter);
    move(in.positions);
    move(in.swaps);
    move(in.columns);
    return in;
}

template <typename T, int ROWS, int WIDTH> struct short_panel {
    using element = T;
    static constexpr int THREAD_ROWS = ROWS;
    static constexpr int BLOCK_COLUMNS = WIDTH;
    static constexpr int WORDS = ROWS * (int)sizeof(T) / 8; /* of a thread's part of a column */
    static constexpr int WARPS = PANEL_THREADS / 32;
    static constexpr unsigned UNPOSTED = ~0u;
    /* Up to this order, equal rows must cancel exactly. Summed products would spoil that. */
    static constexpr int EXACT_ORDER = 64;

    struct alignas(16) strip_entries {
        T at[STRIP];
    };

    struct candidate {
        strip_entries row;
        int position; /* -1 if the warp has no row left */
    };

    struct pivot_row {
        strip_entries multipliers;
        alignas(16) T values[WIDTH];
    };

    /* What has two copies alternates between them, so that one barrier is enough. */
    struct memory {
        candidate candidates[2][WARPS];
        pivot_row pivot_rows[2][STRIP];
        strip_entries u[WARPS][WIDTH];
        strip_entries square[STRIP]; /* the strip's rows on the diagonal */
        bool outgrew[WARPS];
        unsigned ticket;
    };

    struct message {
        uint64_t swaps, columns[STRIP][WORDS];
    };

    const short_panel_arguments &in;
    memory &shared;
    T a[ROWS][WIDTH];
    T factor[STRIP][ROWS]; /* the strip's multipliers; zero in a finished row */
    int position[ROWS];    /* where the swaps so far have put the row; -1 if there is none */
    bool quiet = true;     /* the last strip had no swap */

    DEVICE explicit short_panel(const short_panel_arguments &arguments)
        : in(arguments), shared(*(memory *)shared_memory())
    {
    }

    static DEVICE int row(int r)
    {
        return (warp_index() * ROWS + r) * 32 + lane_index();
    }

    static DEVICE uint64_t no_swaps(int k)
    {
        uint64_t swaps = 0;
#pragma unroll
        for (int c = 0; c < STRIP; c++)
            swaps |= (uint64_t)(unsigned)(k + c) << 16 * c;
        return swaps;
    }

    /* Each warp solves for the rows of U of the strip at k, in the registers from FIRST on. */
    template <int FIRST> DEVICE void solve_pivot_rows(int k)
    {
        pivot_row *rows = shared.pivot_rows[k / STRIP & 1];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if ((unsigned)(position[r] - k) >= STRIP)
                continue;
            pivot_row &mine = rows[position[r] - k];
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                mine.multipliers.at[c] = factor[c][r];
#pragma unroll
            for (int j = FIRST; j < WIDTH; j++)
                mine.values[j] = a[r][j];
        }
        __syncthreads();
        strip_entries *u = shared.u[warp_index()];
        if (lane_index() >= FIRST && lane_index() < WIDTH) {
            strip_entries x;
#pragma unroll
            for (int c = 0; c < STRIP; c++) {
                x.at[c] = rows[c].values[lane_index()];
#pragma unroll
                for (int above = 0; above < c; above++)
                    x.at[c] = minus_product(x.at[c], rows[c].multipliers.at[above], x.at[above]);
            }
            u[lane_index()] = x;
        }
        __syncwarp();
    }

    /* Subtracts the strip from the registers FIRST to `end`, and shifts them down by FIRST. With
     * SUMMED its products are added up first, which rounds a large entry less often. */
    template <int FIRST, bool SUMMED> DEVICE void subtract_strip(int end)
    {
#pragma unroll
        for (int j = FIRST; j < WIDTH; j++) {
            if (FIRST > 0 && j % STRIP == 0 && j >= end)
                break;
            const strip_entries above = shared.u[warp_index()][j];
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                T value = SUMMED ? T{} : a[r][j];
#pragma unroll
                for (int c = 0; c < STRIP; c++)
                    value = minus_product(value, factor[c][r], above.at[c]);
                a[r][j - FIRST] = SUMMED ? plus(a[r][j], value) : value;
            }
        }
    }

    /* ---- Other blocks' columns ---- */

    /* This thread's first word of the strip at k. The others follow at every 32nd. */
    static DEVICE uint64_t *strip_at(const short_panel_arguments &in, int k)
    {
        return in.columns + (k * thread_count() + warp_index() * 32 * STRIP) * WORDS + lane_index();
    }

    DEVICE void read(message &m, int k) const
    {
#pragma unroll
        for (int c = 0; c < STRIP; c++)
#pragma unroll
            for (int w = 0; w < WORDS; w++)
                m.columns[c][w] = poll(strip_at(in, k) + 32 * (c * WORDS + w));
        m.swaps = poll(in.swaps + k / STRIP);
    }

    static DEVICE bool is_complete(const message &m)
    {
        unsigned highest = (unsigned)(m.swaps >> 32);
#pragma unroll
        for (int w = 0; w < STRIP * WORDS; w++)
            highest = max(highest, (unsigned)(m.columns[w / WORDS][w % WORDS] >> 32));
        return highest != UNPOSTED;
    }

    /* The next strip is read while this one is applied. Only the block whose turn is next polls all
     * of a strip, and without a pause. */
    DEVICE void apply_earlier_columns(int start)
    {
        message m;
        if (start > 0)
            read(m, 0);
#pragma unroll 1
        for (int k = 0; k < start; k += STRIP) {
            while (!is_complete(m)) {
                const int distance = (start - 1 - k) / WIDTH;
                while (distance > 0 && (unsigned)(poll(in.swaps + k / STRIP) >> 32) == UNPOSTED)
                    nap(50 * (unsigned)min(distance, 16));
                read(m, k);
            }
            memcpy(factor, m.columns, sizeof factor);
            quiet = m.swaps == no_swaps(k);
            if (!quiet) {
#pragma unroll
                for (int c = 0; c < STRIP; c++)
                    swap_positions(position, k + c, (int)(m.swaps >> 16 * c & 0xffff));
            }
#pragma unroll
            for (int c = 0; c < STRIP; c++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    factor[c][r] = position[r] > k + c ? factor[c][r] : T{};
            if (k + STRIP < start)
                read(m, k + STRIP);
            solve_pivot_rows<0>(k);
            bool unfinished = false;
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                unfinished |= position[r] >= k;
            if (!__any_sync(~0u, unfinished))
                continue;
            /* In a matrix that needs no swaps, entries tend to be far larger than their updates.
             * Summing a strip's products first then rounds each entry less often. */
            if (quiet && start >= EXACT_ORDER)
                subtract_strip<0, true>(WIDTH);
            else
                subtract_strip<0, false>(WIDTH);
        }
    }

    /* ---- The block's own columns. The current strip is in the first registers. ---- */

    /* The pivot row for column k, the strip's column c. Each warp puts forward its best. */
    DEVICE candidate find_pivot(int k, int c)
    {
        candidate *candidates = shared.candidates[c & 1];
        const int best = best_row([&](int r) { return a[r][c]; }, position, k);
        candidate mine;
        mine.position = best < 0 ? -1 : of_row<ROWS>(best, [&](int r) { return position[r]; });
#pragma unroll
        for (int j = c; j < STRIP; j++)
            mine.row.at[j] = of_row<ROWS>(best, [&](int r) { return a[r][j]; });
        if (lane_index() == (best & 31)) {
            candidates[warp_index()].position = mine.position;
#pragma unroll
            for (int j = c; j < STRIP; j++)
                candidates[warp_index()].row.at[j] = mine.row.at[j];
        }
        __syncthreads();
        const candidate &theirs = candidates[lane_index() % WARPS];
        const T entry = theirs.row.at[c];
        const int at[1] = {32 * lane_index() < thread_count() ? theirs.position : -1};
        return candidates[best_row([&](int) { return entry; }, at, k)];
    }

    /* Returns the pivot's position. */
    DEVICE int eliminate(int k, int c)
    {
        const candidate winner = find_pivot(k, c);
        const pivot_divisor<T> by = prepare_pivot(winner.row.at[c]);
        swap_positions(position, k, winner.position);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T quotient = multiplier(a[r][c], winner.row.at[c], by);
            factor[c][r] = position[r] > k ? quotient : T{};
            a[r][c] = position[r] > k ? quotient : a[r][c];
#pragma unroll
            for (int j = c + 1; j < STRIP; j++)
                a[r][j] = minus_product(a[r][j], factor[c][r], winner.row.at[j]);
        }
        return winner.position;
    }

    /* Factors the strip without swaps, unless that is not what partial pivoting would do. Each
     * thread factors the square on the diagonal for itself. */
    DEVICE bool try_strip(int k, int count)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if ((unsigned)(position[r] - k) < STRIP)
#pragma unroll
                for (int c = 0; c < STRIP; c++)
                    shared.square[position[r] - k].at[c] = a[r][c];
        __syncthreads();
        strip_entries square[STRIP];
        T finished[STRIP][ROWS];
        bool outgrew = false;
#pragma unroll
        for (int c = 0; c < STRIP; c++)
            square[c] = c < count ? shared.square[c] : strip_entries{};
#pragma unroll
        for (int c = 0; c < STRIP; c++) {
            const given_pivot<T> p = given_pivot<T>::of(square[c].at[c]);
#pragma unroll
            for (int below = c + 1; below < STRIP; below++) {
                const T quotient = p.multiplier_for(square[below].at[c]);
#pragma unroll
                for (int j = c + 1; j < STRIP; j++)
                    square[below].at[j] =
                        minus_product(square[below].at[j], quotient, square[c].at[j]);
            }
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                T value = a[r][c];
#pragma unroll
                for (int left = 0; left < c; left++)
                    value = minus_product(value, factor[left][r], square[left].at[c]);
                const bool below = position[r] > k + c;
                const T quotient = p.multiplier_for(value);
                outgrew |= below & p.is_outgrown_by(value);
                factor[c][r] = below ? quotient : T{};
                finished[c][r] = below ? quotient : value;
            }
        }
        outgrew = __any_sync(~0u, outgrew);
        if (lane_index() == 0)
            shared.outgrew[warp_index()] = outgrew;
        __syncthreads();
        if (__any_sync(~0u, 32 * lane_index() < thread_count() && shared.outgrew[lane_index()]))
            return false;
#pragma unroll
        for (int c = 0; c < STRIP; c++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                a[r][c] = finished[c][r];
        return true;
    }

    /* Column c of the strip at k. A NaN whose high half is all ones becomes another NaN. */
    DEVICE void post_column(int k, int c) const
    {
        T entries[ROWS];
        double words[WORDS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            entries[r] = a[r][c];
        memcpy(words, entries, sizeof words);
#pragma unroll
        for (int w = 0; w < WORDS; w++) {
            const unsigned high = min((unsigned)__double2hiint(words[w]), UNPOSTED - 1);
            const double word = __hiloint2double((int)high, __double2loint(words[w]));
            post(strip_at(in, k) + 32 * (c * WORDS + w), (uint64_t)__double_as_longlong(word));
        }
    }

    /* Factors and posts `count` columns from column k on. */
    DEVICE void factor_strip(int k, int count)
    {
        uint64_t swaps = 0;
        if (quiet && try_strip(k, count)) {
            swaps = no_swaps(k);
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                post_column(k, c);
        } else {
#pragma unroll
            for (int c = 0; c < STRIP; c++) {
                if (c > 0 && c >= count)
                    break;
                swaps |= (uint64_t)eliminate(k + c, c) << 16 * c;
                post_column(k, c);
            }
        }
        quiet = swaps == no_swaps(k);
        if (thread_index() == 0)
            post(in.swaps + k / STRIP, swaps);
    }

    /* The tile kernel has left its factors in the messages, as a plain matrix. A block posts a
     * strip of them in their place, or clears it if it is spoiled. The counter is set to skip the
     * sound ones. */
    DEVICE void adopt_strip()
    {
        const int k = (int)blockIdx.x * STRIP;
        const int sound = (((int)in.a.cols + TILE - 1) / TILE - (int)*in.spoiled) * TILE;
        const int ld = thread_count() * ROWS;
        const T *plain = (const T *)in.columns + k * ld;
        if (k == 0 && thread_index() == 0)
            *in.counter = (unsigned)(sound / WIDTH - 1);
        if (thread_index() == 0)
            in.swaps[k / STRIP] = k < sound ? no_swaps(k) : ~(uint64_t)0;
        if (k >= sound) {
#pragma unroll
            for (int w = 0; w < STRIP * WORDS; w++)
                strip_at(in, k)[32 * w] = ~(uint64_t)0;
            return;
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                a[r][c] = row(r) < in.a.rows && k + c < in.a.cols ? plain[row(r) + c * ld] : T{};
            if (k == 0)
                in.positions[row(r)] = row(r);
        }
        __syncthreads();
#pragma unroll
        for (int c = 0; c < STRIP; c++)
            post_column(k, c);
    }

    DEVICE void run()
    {
        if (thread_index() == 0)
            shared.ticket = atomicAdd(in.counter, 1u) + 1;
        __syncthreads();
        const int start = (int)shared.ticket * WIDTH;
        const int end = min(start + WIDTH, (int)in.a.cols);
        if (start >= end)
            return;
        const T *column = elements<T>(in.a, 0) + row(0) + start * in.a.ld;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            position[r] = row(r) < in.a.rows ? row(r) : -1;
#pragma unroll
        for (int j = 0; j < WIDTH; j++, column = opaque(column + in.a.ld))
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                a[r][j] = position[r] >= 0 && start + j < end ? in_global(column)[32 * r] : T{};
        apply_earlier_columns(start);
#pragma unroll 1
        for (int k = start;; k += STRIP) {
            factor_strip(k, min(STRIP, end - k));
            if (k + STRIP >= end)
                break;
            solve_pivot_rows<STRIP>(k);
            subtract_strip<STRIP, false>(end - k);
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (end == in.a.cols)
                in.positions[row(r)] = position[r];
    }
};

template <typename Shape>
__global__ void __launch_bounds__(PANEL_THREADS, 1) getrf_short_panel(short_panel_arguments all)
{
    if (is_skipped(all.a, blockIdx.x % (unsigned)all.a.count))
        return;
    const short_panel_arguments in = own_member<typename Shape::element>(all);
    Shape work(in);
    work.run();
}

template <typename Shape>
__global__ void __launch_bounds__(PANEL_THREADS) adopt_tiles(short_panel_arguments in)
{
    Shape work(in);
    work.adopt_strip();
}

/* A block takes a column from the messages to the matrix, with the same threads. The rows find
 * their places in shared memory, so that the stores lie together. */
template <typename Shape>
__global__ void __launch_bounds__(PANEL_THREADS) place_factors(short_panel_arguments all)
{
    using T = typename Shape::element;
    if (is_skipped(all.a, blockIdx.x % (unsigned)all.a.count))
        return;
    const short_panel_arguments in = own_member<T>(all);
    const int j = (int)(blockIdx.x / (unsigned)all.a.count);
    const int c = j % STRIP;
    T *column = elements<T>(in.a, 0) + j * in.a.ld;
    T *ordered = (T *)shared_memory();
    uint64_t words[Shape::WORDS];
    T entries[Shape::THREAD_ROWS];
#pragma unroll
    for (int w = 0; w < Shape::WORDS; w++)
        words[w] = Shape::strip_at(in, j - c)[32 * (c * Shape::WORDS + w)];
    memcpy(entries, words, sizeof entries);
#pragma unroll
    for (int r = 0; r < Shape::THREAD_ROWS; r++)
        if (Shape::row(r) < in.a.rows)
            ordered[in.positions[Shape::row(r)]] = entries[r];
    __syncthreads();
#pragma unroll
    for (int r = 0; r < Shape::THREAD_ROWS; r++)
        if (Shape::row(r) < in.a.rows)
            column[Shape::row(r)] = ordered[Shape::row(r)];
    if (thread_index() == 0)
        in.p.data[j] = (int)(in.swaps[j / STRIP] >> 16 * c & 0xffff) + 1 + (int)in.p.base;
}

} // namespace

#endif
