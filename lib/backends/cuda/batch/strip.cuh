/* LU of a strip: up to eight columns of a matrix in shared memory, factored in registers.
 *
 * The first few warps of a block take part, and each thread holds ROWS rows. Each warp puts forward
 * its best row whole, so a column costs one barrier, or none if one warp is ALONE. No row moves:
 * the caller swaps the strip's columns along with the others. Each elimination shifts the registers
 * down by one, so the current column is always the first and the loop needs no unrolling. */
#ifndef GPULU_STRIP_CUH
#define GPULU_STRIP_CUH

#include "blas/fragments.cuh"

namespace
{

constexpr int STRIP = 8;

/* A row's key is the top bits of its size, and then its number in the strip. */
constexpr unsigned ROW_BITS = 2047;

DEVICE unsigned top_bits(double x)
{
    return (unsigned)__double2hiint(x);
}

DEVICE unsigned top_bits(float x)
{
    return __float_as_uint(x);
}

/* A strip's swaps as independent moves, with rows counted from its first. */
struct alignas(16) strip_swaps {
    int sources[STRIP]; /* of the pivot rows */
    int targets[STRIP]; /* of the rows that they displace; a pivot row among them stays */
};

/* A warp's best row for the next pivot. */
template <typename T> struct alignas(16) strip_candidate {
    T values[STRIP];
    /* The largest key, and the largest with the rows numbered backwards. If both name the same row,
     * no other is as large. */
    pack<unsigned, 2> keys;
    int position; /* where the swaps so far have put the row */
};

template <typename T, int ROWS, bool ALONE> struct strip_lu {
    using candidate = strip_candidate<T>;

    T *corner; /* rows and columns are counted from here */
    int pitch, rows;
    int warp, warps;       /* of those that take part */
    candidate *candidates; /* two for each warp, which alternate from column to column */

    T a[ROWS][STRIP];
    unsigned
        size_bits[ROWS]; /* of a key; none once the row is a pivot row, or if it does not exist */
    int top_position;    /* of the first row. Later ones move only to become pivot rows. */
    int own_source = 0,
        own_pivot = 0; /* lane c keeps the row and the position that column c chose */

    DEVICE strip_lu(T *start, int ld, int height, int own_warp, int all_warps, candidate *room)
        : corner(start), pitch(ld), rows(height), warp(own_warp), warps(all_warps), candidates(room)
    {
    }

    DEVICE int row(int r) const
    {
        return 32 * (ROWS * warp + r) + lane_index();
    }

    DEVICE void sync() const
    {
        if constexpr (ALONE)
            __syncwarp();
        else
            sync_warps();
    }

    /* The best row by whole sizes and by position, as LAPACK finds it. */
    DEVICE int choose_exactly(candidate *set) const
    {
        pivot_key best = no_key();
        int which = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const pivot_key mine = key_of(a[r][0], r == 0 ? top_position : row(r));
            if (size_bits[r] != 0 && beats(mine, best)) {
                best = mine;
                which = row(r);
            }
        }
        const int lane = winning_lane(best);
        sync();
        if constexpr (ALONE)
            return shuffled(which, lane);
        struct exact {
            pivot_key key;
            int row;
        };
        static_assert(sizeof(exact) <= sizeof(candidate));
        if (lane == lane_index())
            *(exact *)&set[2 * warp] = {best, which};
        sync();
        const exact other = *(const exact *)&set[2 * min(lane_index(), warps - 1)];
        sync();
        return shuffled(other.row, winning_lane(other.key));
    }

    DEVICE pack<unsigned, 2> block_keys(const candidate *set) const
    {
        const candidate &other = set[2 * min(lane_index(), warps - 1)];
        return {warp_max(other.keys.at[0]), warp_max(other.keys.at[1])};
    }

    static DEVICE bool name_one_row(pack<unsigned, 2> keys)
    {
        return (keys.at[0] ^ keys.at[1]) == ROW_BITS;
    }

    /* Puts forward the warp's row with the largest key, and returns the keys of the block's. One
     * lane gets that row's entry as `offer`. */
    template <int LIVE>
    DEVICE pack<unsigned, 2> exchange(const unsigned (&key)[ROWS], candidate *set, T &offer) const
    {
        unsigned last = key[0], first = key[0] ^ ROW_BITS;
        offer = a[0][0];
#pragma unroll
        for (int r = 1; r < ROWS; r++) {
            offer = key[r] > last ? a[r][0] : offer;
            last = max(last, key[r]);
            first = max(first, key[r] ^ ROW_BITS);
        }
        const pack<unsigned, 2> keys = {warp_max(last), warp_max(first)};
        candidate &mine = set[2 * warp];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if (key[r] != keys.at[0])
                continue;
            write_packs(mine.values, (const T(&)[LIVE])a[r]);
            mine.position = r == 0 ? top_position : row(r);
        }
        if (!ALONE && last == keys.at[0])
            mine.keys = keys;
        sync();
        if constexpr (ALONE)
            return keys;
        offer = set[2 * min(lane_index(), warps - 1)].values[0];
        return block_keys(set);
    }

    struct pivot_row {
        const candidate &whole;
        T pivot;
        pivot_divisor<T> by;
        int row;
    };

    /* The pivot's reciprocal is worked out by lanes that do not yet know which of them has it. */
    template <int LIVE> DEVICE pivot_row choose(candidate *set) const
    {
        unsigned key[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            key[r] = (top_bits(complex_kind<T> ? abs1(a[r][0]) : real_part(a[r][0])) * 2 &
                      size_bits[r]) |
                     (unsigned)row(r);
        for (;;) {
            T offer;
            const pack<unsigned, 2> keys = exchange<LIVE>(key, set, offer);
            const int best = (int)(keys.at[0] & ROW_BITS);
            const int lane = ALONE ? best : best / (32 * ROWS);
            const pivot_divisor<T> own = prepare_pivot(offer);
            const candidate &winner = set[ALONE ? 0 : 2 * lane];
            const pivot_row found = {winner,
                                     winner.values[0],
                                     {shuffled(own.inverse, lane), shuffled(own.scale, lane)},
                                     best};
            if (__builtin_expect(name_one_row(keys), 1))
                return found;
            const int chosen = choose_exactly(set);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                key[r] = (row(r) == chosen ? ~ROW_BITS : 0) | (unsigned)row(r);
        }
    }

    /* The columns from c to `end`, in which at most LIVE registers of a row are in use. */
    template <int LIVE> DEVICE void factor_columns(int c, int end)
    {
#pragma unroll 1
        for (T *stored = corner + c * pitch + row(0); c < end; c++, stored += pitch) {
            const pivot_row u = choose<LIVE>(candidates + (c & 1));
            const int chosen = u.row, position = u.whole.position;
            top_position = top_position == c ? position : top_position;
            own_pivot = lane_index() % STRIP == c ? position : own_pivot;
            own_source = lane_index() % STRIP == c ? chosen : own_source;
            T factor[ROWS];
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                size_bits[r] = row(r) == chosen ? 0 : size_bits[r];
                /* A pivot row takes multipliers of zero, so its entries of U shift out too. */
                const T quotient = multiplier(a[r][0], u.pivot, u.by);
                factor[r] = size_bits[r] != 0 ? quotient : T{};
                if (row(r) < rows)
                    stored[32 * r] = size_bits[r] != 0 ? quotient : a[r][0];
            }
            T above[LIVE];
            read_packs(above, u.whole.values);
#pragma unroll
            for (int j = 1; j < LIVE; j++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[r][j - 1] = minus_product(a[r][j], factor[r], above[j]);
        }
    }

    DEVICE void factor(int cols)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            size_bits[r] = row(r) < rows ? ~ROW_BITS : 0;
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                a[r][c] = row(r) < rows && c < cols ? corner[row(r) + c * pitch] : T{};
        }
        top_position = row(0);
        const int half = max(0, cols - STRIP / 2);
        factor_columns<STRIP>(0, half);
        factor_columns<STRIP / 2>(half, cols);
    }

    /* A warp with no rows only meets the barriers of factor and publish. A barrier for just the
     * others would spare it that, but compute-sanitizer's racecheck cannot follow one. */
    DEVICE void stand_by(int cols) const
    {
#pragma unroll 1
        for (int c = 0; c < cols;) {
            sync();
            if (name_one_row(block_keys(candidates + (c & 1))))
                c++;
            else
                for (int i = 0; i < 3; i++) /* those of choose_exactly */
                    sync();
        }
        sync();
    }

    /* Writes what the other columns need. The triangle is a chunk_tile, and the pivots are numbered
     * from `first_row`. */
    template <int TRIANGLE_PITCH>
    DEVICE void publish(int cols, strip_swaps &swaps, T *triangle, int *pivots, int first_row) const
    {
        sync();
        const int c = lane_index() % STRIP;
        if (warp > 0 || c >= cols)
            return;
#pragma unroll
        for (int h = 0; h < 2; h++) {
            const int j = lane_index() / STRIP + 4 * h;
            triangle[slot_of_entry(j) * TRIANGLE_PITCH + slot_of_entry(c)] =
                corner[own_source + min(j, cols - 1) * pitch];
        }
        if (lane_index() < STRIP) {
            swaps.sources[c] = own_source;
            swaps.targets[c] = size_bits[0] != 0 ? top_position : c;
            pivots[c] = first_row + own_pivot;
        }
    }
};

} // namespace

#endif
