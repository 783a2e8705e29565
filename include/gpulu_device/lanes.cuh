/* getrf, gesv and the inverse of a square in memory, by a group of LANES lanes with ROWS rows each.
 * With BLOCK, the warps of a block all have the same rows, and share the columns. Rows stay in
 * their first order: swaps only relabel them.
 *
 * A lane holds WIDTH columns of its rows in registers, so a wider member takes several passes; each
 * first repeats on its columns the eliminations of those before it. One warp makes the passes in
 * turn, or with BLOCK each has a warp, which repeats a step as soon as a barrier says that it is
 * done. Pivot rows travel by shuffles, which cost half of what a trip through shared memory does.
 * Every step shifts the registers down by one, so the current column is always the first and no
 * loop over columns is unrolled.
 *
 * The inverse solves Y U = I and X L = Y, as getri does. The first costs almost nothing: a row that
 * has been the pivot starts again as a row of I, and goes on being eliminated with the others. */
#ifndef GPULU_DEVICE_LANES_CUH
#define GPULU_DEVICE_LANES_CUH

#include "pivoting.cuh"

namespace gpulu::detail
{

/* Lists of a byte for each row. SOURCES: the row that each position holds in the end; POSITIONS is
 * its inverse. COLUMNS: the column in memory that each column of an inverse comes from. */
enum list_name { SWAPS, SOURCES, POSITIONS, COLUMNS, LIST_COUNT };

/* What lanes_lu works on. All but the matrix is in shared memory. */
template <typename T> struct lanes_memory {
    T *matrix;
    int n, pitch; /* between rows, or with BLOCK between columns */
    unsigned char *lists;
    int list_pitch;
    int *info_slot; /* with BLOCK; it starts as 0 */
};

/* The library's matrices lie by rows. With BLOCK the matrix is a caller's, and column-major. If the
 * block has fewer warps than there are passes, they make them in rounds. */
template <typename T, int LANES, int ROWS, int WIDTH, bool BLOCK>
struct lanes_lu : lanes_memory<T> {
    using lanes_memory<T>::n;
    static_assert(32 * ROWS < 256, "a row's number is a byte");
    static constexpr bool HAS_PASSES = LANES * ROWS > WIDTH;
    /* The loops shorten by this many columns at a time, as the live registers run out. */
    static constexpr int SHRINK = WIDTH > 16 ? 8 : WIDTH > 8 ? 4 : 2;
    static_assert(WIDTH % SHRINK == 0);

    /* A row of the group: the lane that has it, and in that lane which of its rows. */
    struct holder {
        int lane, which;
    };

    T a[ROWS][WIDTH];
    int position[ROWS]; /* where the swaps so far have put the row; -1 if there is none */
    T *stored[ROWS];
    T x[ROWS]; /* a right-hand side. The last pass eliminates the first as one more column. */
    int warps;
    int info = 0;
    int finished_steps = 0; /* those of earlier rounds, which need no barrier */
    bool present;           /* false for a group that has no matrix, and only joins the shuffles */
    bool inverting;
    bool eliminates_x = false;

    GPULU_INLINE lanes_lu(lanes_memory<T> memory, int warp_count, bool has_matrix, bool invert)
        : lanes_memory<T>(memory), warps(warp_count), present(has_matrix),
          inverting(invert && has_matrix)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            stored[r] = row_at(has_row(r) ? row(r) : 0);
    }

    /* The number of this lane's r-th row. */
    static GPULU_INLINE int row(int r)
    {
        return lane_index() % LANES + r * LANES;
    }

    GPULU_INLINE bool has_row(int r) const
    {
        return present && row(r) < n;
    }

    GPULU_INLINE T *row_at(int number) const
    {
        return this->matrix + (BLOCK ? number : number * this->pitch);
    }

    GPULU_INLINE T &entry(T *of_row, int j) const
    {
        return BLOCK ? of_row[(long long)j * this->pitch] : of_row[j];
    }

    GPULU_INLINE unsigned char *list(list_name which) const
    {
        return this->lists + which * this->list_pitch;
    }

    static GPULU_INLINE void sync()
    {
        if constexpr (BLOCK)
            __syncthreads();
        else
            __syncwarp();
    }

    /* In a block, lets the other warps see the column that this step has finished. */
    GPULU_INLINE void end_step(int step) const
    {
        if (BLOCK && step >= finished_steps)
            block_barrier();
    }

    template <typename Value> static GPULU_INLINE auto value_of(holder h, Value value)
    {
        auto mine = value(0);
#pragma unroll
        for (int r = 1; r < ROWS; r++)
            mine = h.which == r ? value(r) : mine;
        return shuffled(mine, h.lane, LANES);
    }

    GPULU_INLINE holder holder_of(int at) const
    {
        int which = -1;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            which = position[r] == at ? r : which;
        const int lane = 31 - __clz((int)group_ballot<LANES>(which >= 0));
        return {lane, LANES == 32 ? (int)warp_max((unsigned)(which + 1)) - 1 : which};
    }

    /* The first pass is the narrow one, since it has nothing to repeat. */
    GPULU_INLINE int first_width() const
    {
        return HAS_PASSES ? (n - 1) % WIDTH + 1 : n;
    }

    /* Calls pass(start, end) for the passes that this warp makes, counted from either side. */
    template <typename Pass> GPULU_INLINE void for_each_pass(Pass pass)
    {
        int first_end = first_width();
#pragma unroll 1
        do {
            const int end = first_end + (BLOCK ? uniform(warp_index()) * WIDTH : 0);
            const bool has_pass = !BLOCK || end <= n;
            finished_steps = max(first_end - WIDTH, 0);
            if (has_pass)
                pass(HAS_PASSES ? max(end - WIDTH, 0) : 0, end);
            first_end += (BLOCK ? warps : 1) * WIDTH;
            /* Every warp of a block must reach one barrier for each step of the round, so this one
             * now joins those that are left. */
            const int round_end = min(first_end - WIDTH, n);
            for (int step = has_pass ? end : finished_steps; BLOCK && step < round_end; step++)
                end_step(step);
            if constexpr (BLOCK)
                sync();
        } while (HAS_PASSES && first_end <= n);
        sync();
    }

    /* ---- Factoring ---- */

    /* a -= factor * the pivot's row, and a shift down by SHIFT. */
    template <int LIVE, int SHIFT, bool INVERT, int WHICH = 0>
    GPULU_INLINE void subtract(const T (&factor)[ROWS], holder pivot_row, int k)
    {
        /* Where the whole warp has one pivot, a branch for each of a lane's rows saves selecting
         * among them in every column. */
        if constexpr (LANES == 32) {
            if constexpr (WHICH + 1 < ROWS)
                if (pivot_row.which != WHICH)
                    return subtract<LIVE, SHIFT, INVERT, WHICH + 1>(factor, pivot_row, k);
            pivot_row.which = WHICH;
        }
        if (!INVERT && eliminates_x) {
            const T known = value_of(pivot_row, [&](int r) { return x[r]; });
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                x[r] = position[r] > k ? minus_product(x[r], factor[r], known) : x[r];
        }
#pragma unroll
        for (int j = SHIFT; j < LIVE; j++) {
            const T u = value_of(pivot_row, [&](int r) { return a[r][j]; });
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                const bool starts_again =
                    INVERT && (LANES < 32 || r == WHICH) && inverting && position[r] == k;
                a[r][j - SHIFT] = minus_product(starts_again ? T{} : a[r][j], factor[r], u);
            }
        }
    }

    /* The largest |re| + |im| at or below position k, and among equals the first. The top 32 bits
     * nearly always decide. */
    GPULU_INLINE holder find_pivot(int k) const
    {
        unsigned top[ROWS];
        unsigned largest = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            top[r] = position[r] >= k ? (unsigned)(key_of(a[r][0], 0).size >> 32) : 0;
            largest = max(largest, top[r]);
        }
        largest = group_max<LANES>(largest);
        int which = 0;
        int leaders = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            which = top[r] == largest ? r : which;
            leaders += top[r] == largest;
        }
        const unsigned lanes = group_ballot<LANES>(leaders > 0);
        if (!__any_sync(~0u, leaders > 1 || (lanes & (lanes - 1)) != 0))
            return {31 - __clz((int)lanes), which};

        pivot_key best = no_key();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const pivot_key mine = key_of(a[r][0], position[r]);
            if (position[r] >= k && beats(mine, best)) {
                best = mine;
                which = r;
            }
        }
        return {winning_lane<LANES>(best), which};
    }

    /* In getrf a finished row takes a factor of zero, so its part of U shifts out as the rest. */
    template <int LIVE, bool INVERT> GPULU_INLINE void eliminate(int k)
    {
        holder best = find_pivot(k);
        const T pivot = value_of(best, [&](int r) { return a[r][0]; });
        const int chosen = value_of(best, [&](int r) { return position[r]; });
        if constexpr (LANES == 32 && ROWS > 1)
            best.which = shuffled(best.which, best.lane);
        const pivot_divisor<T> by = prepare_pivot(pivot);
        const divisor<T> for_y = prepare_divisor(pivot);
        swap_positions(position, k, chosen);
        T factor[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T quotient = multiplier(a[r][0], pivot, by);
            const T y = divided(position[r] == k ? make<T>(1) : a[r][0], for_y);
            const bool takes_y = INVERT && inverting;
            factor[r] = position[r] > k ? quotient : takes_y ? y : T{};
            if (position[r] >= 0)
                entry(stored[r], k) = position[r] > k || takes_y ? factor[r] : a[r][0];
        }
        if (row(0) == 0)
            list(SWAPS)[k] = (unsigned char)chosen;
        /* NaN and infinity always reach the diagonal. */
        info = graver(info, info_of_pivot(pivot, k));
        end_step(k);
        subtract<LIVE, 1, INVERT>(factor, best, k);
    }

    template <int LIVE, bool INVERT> GPULU_INLINE void factor_columns(int k, int end)
    {
#pragma unroll 1
        for (; end - k > LIVE - SHRINK; k++)
            eliminate<LIVE, INVERT>(k);
        if constexpr (LIVE > SHRINK)
            factor_columns<LIVE - SHRINK, INVERT>(k, end);
    }

    template <bool INVERT> GPULU_INLINE void repeat_step(int k)
    {
        end_step(k);
        const int chosen = list(SWAPS)[k];
        const holder best = holder_of(chosen);
        swap_positions(position, k, chosen);
        T factor[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            factor[r] = position[r] > (INVERT && inverting ? -1 : k) ? entry(stored[r], k) : T{};
        subtract<WIDTH, 0, INVERT>(factor, best, k);
    }

    template <bool INVERT> GPULU_INLINE void factor(bool has_right_side)
    {
        info = 0;
        for_each_pass([&](int start, int end) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                position[r] = has_row(r) ? row(r) : -1;
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    a[r][j] = has_row(r) && start + j < end ? entry(stored[r], start + j) : T{};
            }
            eliminates_x = end == n && has_right_side;
            __syncwarp();
#pragma unroll 1
            for (int k = 0; k < start; k++)
                repeat_step<INVERT>(k);
            factor_columns<WIDTH, INVERT>(start, end);
            if (BLOCK && row(0) == 0)
                *this->info_slot = graver(*this->info_slot, info);
        });
        info = BLOCK ? *this->info_slot : info;
    }

    /* Fills in the other lists. In a block only the last pass's warp has seen every swap. */
    GPULU_INLINE void share_positions()
    {
        const int last_warp = (n - 1) / WIDTH % warps;
        unsigned char *columns = list(COLUMNS);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (has_row(r) && (!BLOCK || warp_index() == last_warp)) {
                list(SOURCES)[position[r]] = (unsigned char)row(r);
                list(POSITIONS)[row(r)] = (unsigned char)position[r];
                columns[row(r)] = (unsigned char)(inverting ? position[r] : row(r));
            }
        sync();
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (BLOCK && has_row(r))
                position[r] = list(POSITIONS)[row(r)];
    }

    GPULU_INLINE int source_of(int k) const
    {
        return present ? list(SOURCES)[k] : 0;
    }

    /* ---- gesv ---- */

    template <bool LOWER> GPULU_INLINE void substitute()
    {
        divisor<T> by[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            by[r] = LOWER || position[r] < 0 ? divisor<T>{}
                                             : prepare_divisor(entry(stored[r], position[r]));
        const auto solved = [&](int r) { return LOWER ? x[r] : divided(x[r], by[r]); };
#pragma unroll 4
        for (int step = 1; step < n; step++) {
            const int k = LOWER ? step - 1 : n - step;
            const T known = value_of({source_of(k) % LANES, source_of(k) / LANES}, solved);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                const T factor = entry(stored[r], k);
                if (LOWER ? position[r] > k : position[r] < k)
                    x[r] = minus_product(x[r], factor, known);
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            x[r] = solved(r);
    }

    /* ---- The inverse: X L = Y, from the last column to the first. Register j holds the j-th
     * column to the left of the current one. ---- */

    template <int LIVE> GPULU_INLINE void finish_columns(int k, int first)
    {
#pragma unroll 1
        for (; k - first >= LIVE - SHRINK; k--) {
            T *l = &entry(row_at(source_of(k)), k);
            T known[ROWS];
            __syncwarp(); /* column k of L has been read */
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                known[r] = a[r][0];
                if (inverting && position[r] >= 0)
                    entry(stored[r], k) = known[r];
            }
            end_step(n - 1 - k);
#pragma unroll
            for (int j = 1; j < LIVE; j++) {
                const T factor = j <= LIVE - SHRINK || j <= k - first ? entry(l, -j) : T{};
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[r][j - 1] = minus_product(a[r][j], known[r], factor);
            }
        }
        if constexpr (LIVE > SHRINK)
            finish_columns<LIVE - SHRINK>(k, first);
    }

    GPULU_INLINE void divide_by_lower()
    {
        for_each_pass([&](int from_right, int to_right) {
            const int first = n - to_right;
            const int last = n - 1 - from_right;
#pragma unroll
            for (int r = 0; r < ROWS; r++)
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
                    a[r][j] = position[r] >= 0 && last - j >= max(position[r], first)
                                  ? entry(stored[r], last - j)
                                  : T{};
#pragma unroll 1
            for (int k = n - 1; k > last; k--) {
                T *l = &entry(row_at(source_of(k)), last);
                T known[ROWS];
                end_step(n - 1 - k);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    known[r] = position[r] >= 0 ? entry(stored[r], k) : T{};
#pragma unroll
                for (int j = 0; j < WIDTH; j++)
#pragma unroll
                    for (int r = 0; r < ROWS; r++)
                        a[r][j] = minus_product(a[r][j], known[r], entry(l, -j));
            }
            finish_columns<WIDTH>(last, first);
        });
    }
};

} // namespace gpulu::detail

#endif
