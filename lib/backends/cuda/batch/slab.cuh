/* A slab: some columns of a matrix, with all their rows, in a block's shared memory.
 *
 * It is eliminated with the strips to its left, which stream from global memory, and then factored
 * strip by strip. Eliminating has two phases, with a barrier after each. First the columns go
 * through the strip's swaps and triangle. Then each warp subtracts the product from its share of
 * the rows.
 *
 * Strips are kept in pairs, counted back from their slab's end. The first of a pair takes the
 * second's swaps, so that a later slab can be eliminated with both at once. */
#ifndef GPULU_SLAB_CUH
#define GPULU_SLAB_CUH

#include "batch/strip.cuh"
#include "blas/fragments.cuh"

namespace
{

/* What a block needs now and then. In registers it would crowd out the products. */
template <typename T> struct alignas(16) slab_head {
    matrix<T> source;
    matrix<T> factors; /* column-major, if there is more than one slab */
    int info;
};

/* Shared memory starts with that and a triangle. The offsets of the rest are in bytes. */
struct slab_layout {
    int warps;
    int width, pitch; /* of a slab */
    int candidates, swaps, pivots, columns, end;
};

template <typename T, bool MMA> struct slab {
    static constexpr int PACK = pack<T>::size;
    static constexpr int MOST_ROWS = sizeof(T) == 16 ? 2 : 4; /* of a strip, in one thread */
    /* A warp updates this many tiles of 16 rows together. */
    static constexpr int TILES = sizeof(T) == 4 || (MMA && !complex_kind<T>) ? 2 : 1;
    /* The most strips that go together: one, where the registers hold no more multipliers. */
    static constexpr int PAIR = MMA || sizeof(T) == 4 ? 2 : 1;
    /* A complex update by mma takes all the terms of a strip's imaginary parts, and then those of
     * its real parts. Every other update takes the multipliers one by one. */
    static constexpr bool BY_PARTS = MMA && complex_kind<T>;
    using triangle_tile = chunk_tile<T, PAIR * STRIP>;
    template <int STRIPS> using multipliers = T[STRIPS][TILES][2][2];

    const slab_layout &at;
    int m, n; /* of the matrix */
    int warp;
    int first, end; /* the slab's columns */

    /* Its width is a multiple of STRIP, and 0 if not even one strip fits in `bytes`. */
    static slab_layout lay_out(int64_t rows, int64_t cols, int warps, int bytes, int64_t widest)
    {
        const int padded = (int)round_up(cols, STRIP);
        const auto with_triangle = [&](int strips) {
            slab_layout at = {};
            at.warps = warps;
            at.pitch = (int)round_up(rows, STRIP) + PACK; /* odd in packs, against bank conflicts */
            at.candidates =
                (int)sizeof(slab_head<T>) + strips * STRIP * PAIR * STRIP * (int)sizeof(T);
            at.swaps = at.candidates + 2 * warps * (int)sizeof(strip_candidate<T>);
            at.pivots = at.swaps + padded / STRIP * (int)sizeof(strip_swaps);
            at.columns = at.pivots + padded * (int)sizeof(int);
            const int column = at.pitch * (int)sizeof(T);
            const int fitting = (int)min64(widest, max64(0, bytes - at.columns) / column);
            at.width = cols <= fitting ? padded : fitting / STRIP * STRIP;
            at.end = at.columns + (int)min64(cols, at.width) * column;
            return at;
        };
        return with_triangle(1).width == padded ? with_triangle(1) : with_triangle(PAIR);
    }

    static DEVICE slab_head<T> &head()
    {
        return *(slab_head<T> *)shared_memory();
    }

    static DEVICE T *triangle()
    {
        return (T *)(&head() + 1);
    }

    /* Of an earlier slab. */
    static DEVICE T *stored(int i, int j)
    {
        return in_global(head().factors.data + i + j * head().factors.ld);
    }

    DEVICE strip_swaps &swaps_of(int k) const
    {
        return ((strip_swaps *)(shared_memory() + at.swaps))[(unsigned)k / STRIP];
    }

    /* Counted from 0. */
    DEVICE int *pivots() const
    {
        return (int *)(shared_memory() + at.pivots);
    }

    DEVICE T *column(int j) const
    {
        return (T *)(shared_memory() + at.columns) + (j - first) * at.pitch;
    }

    /* The first column of the strip that ends at `after`, or of its pair. */
    DEVICE int pair_start(int after) const
    {
        return max(first, after - (PAIR == 2 && (end - after) % (2 * STRIP) == 0 ? 2 : 1) * STRIP);
    }

    /* ---- Subtracting strips ---- */

    /* A strip's rows of U in eight columns, as a product's second operand. Unless the tile is
     * WHOLE, the columns after `last` repeat that one. */
    template <bool WHOLE> struct upper_tile {
        const T *corner;
        int pitch, last;

        DEVICE const T *column(int j) const
        {
            return corner + (WHOLE ? j : min(j, last)) * pitch;
        }

        /* The multiplier goes first, as in a substitution, so that both round alike. */
        static DEVICE T subtracted(T value, T element, T multiplier)
        {
            return minus_product(value, multiplier, element);
        }

        DEVICE void read_operand(T (&b)[2]) const
        {
            b[0] = column(quad_index())[quad_lane()];
            b[1] = column(quad_index())[quad_lane() + 4];
        }

        DEVICE void read_row(int k, T (&pair)[2]) const
        {
#pragma unroll
            for (int h = 0; h < 2; h++) {
                const pack<T> values = ((const pack<T> *)column(2 * quad_lane() + h))[k / PACK];
                pair[h] = values.at[k % PACK];
            }
        }
    };

    /* A warp's share of an update: some rows, and if there are too few of those for all warps, one
     * part in 1 << shift of the columns. */
    struct update_share {
        int row, part, shift;
    };

    DEVICE update_share share_from(int top) const
    {
        const int twice = (int)((unsigned)(afresh(m) - top + 16 * TILES - 1) / (16 * TILES) * 2);
        const int shift = (twice <= at.warps) + (2 * twice <= at.warps) + (4 * twice <= at.warps);
        return {top + 16 * TILES * (warp >> shift), warp & ((1 << shift) - 1), shift};
    }

    /* A warp's entries of the strips whose first column is l. Those from `rows` on are zero. */
    template <int STRIPS, typename Index>
    static DEVICE void load(multipliers<STRIPS> &x, const T *l, Index ld, int row, int rows)
    {
        const T *entry = l + quad_lane() * ld + row + quad_index();
#pragma unroll
        for (int h = 0; h < 2 * STRIPS; h++, entry += 4 * ld)
#pragma unroll
            for (int i = 0; i < 2 * TILES; i++)
                x[h / 2][i / 2][i % 2][h % 2] =
                    8 * i < rows - row - quad_index() ? read_parts<MMA>(entry + 8 * i) : T{};
    }

    /* Updates a warp's rows in the eight columns from j on. Entries outside the slab keep whatever
     * v held. */
    template <bool WHOLE, int STRIPS>
    DEVICE void update_tile(const solved_tile<T, MMA, 2> (&l)[STRIPS][TILES], T (&v)[TILES][2][2],
                            int k, int row, int j) const
    {
        T *const corner = column(j);
        const auto for_entries = [&](auto visit) {
#pragma unroll
            for (int h = 0; h < 2; h++) {
                const int across = 2 * quad_lane() + h;
                T *entry = corner + (across * at.pitch + row + quad_index());
#pragma unroll
                for (int i = 0; i < 2 * TILES; i++)
                    if (8 * i < m - row - quad_index() && (WHOLE || across < end - j))
                        visit(v[i / 2][i % 2][h], entry[8 * i]);
            }
        };
        for_entries([](T &value, const T &entry) { value = entry; });
#pragma unroll
        for (int s = 0; s < STRIPS; s++)
#pragma unroll
            for (int i = 0; i < TILES; i++)
                l[s][i].subtract_from(
                    v[i], upper_tile<WHOLE>{corner + k + STRIP * s, at.pitch, end - 1 - j});
        for_entries([](const T &value, T &entry) { entry = value; });
    }

    /* Subtracts the product of a warp's multipliers and the rows of U from k on. Here the rows are
     * the vectors of fragments.cuh. */
    template <int STRIPS>
    DEVICE void update(const multipliers<STRIPS> &x, int k, update_share own) const
    {
        solved_tile<T, MMA, 2> l[STRIPS][TILES];
#pragma unroll
        for (int i = 0; i < STRIPS * TILES; i++)
            l[i / TILES][i % TILES] = solved_tile<T, MMA, 2>(x[i / TILES][i % TILES]);
        T v[TILES][2][2] = {};
        int j = max(first, k + STRIP) + 8 * own.part;
#pragma unroll 1
        for (; j + 8 <= end; j += 8 << own.shift)
            update_tile<true>(l, v, k, own.row, j);
        if (j < end)
            update_tile<false>(l, v, k, own.row, j);
    }

    /* ---- Solving with strips ---- */

    /* Solves with a strip's triangle. The terms of each sum go in the order in which the update
     * takes them, so that a row that repeats a pivot row becomes exactly zero. */
    static DEVICE void substitute(T (&x)[STRIP], const T *corner)
    {
#pragma unroll
        for (int i = 1; i < STRIP; i++) {
            if constexpr (BY_PARTS) {
#pragma unroll
                for (int term = 0; term < 2 * i; term++) {
                    const T factor =
                        corner[slot_of_entry(term % i) * PAIR * STRIP + slot_of_entry(i)];
                    const T u = x[term % i];
                    x[i] = term < i
                               ? T{fma(factor.im, u.im, x[i].re), fma(-factor.im, u.re, x[i].im)}
                               : T{fma(-factor.re, u.re, x[i].re), fma(-factor.re, u.im, x[i].im)};
                }
            } else {
                T l[STRIP];
                read_packs(l, corner + slot_of_entry(i - 1) * PAIR * STRIP);
#pragma unroll
                for (int below = i; below < STRIP; below++)
                    x[below] = minus_product(x[below], l[slot_of_entry(below)], x[i - 1]);
            }
        }
    }

    /* The same for a column that a quad holds. BY_PARTS, most of a sum has to wait for the unknown
     * before it, so the lanes gain little by sharing the work, and each solves for all. */
    static DEVICE void substitute_in_quad(T (&v)[1][2], const T *corner)
    {
        if constexpr (BY_PARTS) {
            solved_tile<T, false, 1> whole(v);
            substitute(whole.x[0], corner);
#pragma unroll
            for (int i = 1; i < STRIP; i++)
                v[0][i / 4] = quad_lane() == i % 4 ? whole.x[0][i] : v[0][i / 4];
        } else {
            substitute_unit_tile(v, triangle_tile{corner});
        }
    }

    /* ---- With the strips of earlier slabs ---- */

    /* Starts to copy the triangle of the `size` columns at k, and asks L2 for the rest of them. */
    static __device__ __noinline__ void fetch_triangle(int k, int size)
    {
        constexpr int SIZE = PAIR * STRIP, LINE = 128 / (int)sizeof(T);
        const int own = thread_index() % SIZE, rows = head().factors.rows;
#pragma unroll 1
        for (int j = thread_index() / SIZE; j < size; j += thread_count() / SIZE)
            copy_async(triangle() + slot_of_entry(j) * SIZE + slot_of_entry(own),
                       stored(k + own, k + j), own < min(size, rows - k));
#pragma unroll 1
        for (int i = k + size + thread_index() / SIZE * LINE; i < rows && own < size;
             i += thread_count() / SIZE * LINE)
            prefetch(stored(i, k + own));
    }

    /* A quad takes a column through the swaps and the triangle of the strips at k. The last warps
     * go first, since they have the fewest rows to update. */
    template <int STRIPS> DEVICE void swap_and_solve_earlier(int k) const
    {
        const triangle_tile l = {triangle()};
#pragma unroll 1
        for (int j = first + 8 * (at.warps - 1 - afresh(warp)); j < end; j += 8 * at.warps) {
            const bool exists = j + quad_index() < end;
            T *const top = column(j + quad_index()) + k;
            T x[STRIPS][1][2] = {};
#pragma unroll
            for (int s = 0; s < STRIPS; s++) {
                const strip_swaps &moves = swaps_of(k + STRIP * s);
                T displaced[2] = {};
#pragma unroll
                for (int h = 0; h < 2 && exists; h++) {
                    x[s][0][h] = top[STRIP * s + moves.sources[quad_lane() + 4 * h]];
                    displaced[h] = top[STRIP * s + quad_lane() + 4 * h];
                }
                __syncwarp();
#pragma unroll
                for (int h = 0; h < 2 && exists; h++)
                    top[STRIP * s + moves.targets[quad_lane() + 4 * h]] = displaced[h];
                __syncwarp();
            }
            substitute_in_quad(x[0], l.corner);
            if constexpr (STRIPS == 2) {
                solved_tile<T, BY_PARTS, 1>(x[0]).subtract_from(x[1], l.to_the_right(1));
                substitute_in_quad(x[1], l.corner + STRIP * (2 * STRIP + 1));
            }
#pragma unroll
            for (int i = 0; i < 2 * STRIPS && exists; i++)
                top[quad_lane() + 4 * i] = x[i / 2][0][i % 2];
        }
    }

    /* `next` is the width of the strips that follow, or 0. */
    template <int STRIPS> DEVICE void eliminate_with(int k, int next) const
    {
        update_share own = share_from(k + STRIPS * STRIP);
        const matrix<T> &lu = head().factors;
        multipliers<STRIPS> x;
        finish_copies();
        __syncthreads();
        swap_and_solve_earlier<STRIPS>(k);
        load<STRIPS>(x, stored(0, k), lu.ld, own.row, lu.rows);
        __syncthreads();
        if (next > 0)
            fetch_triangle(k + STRIPS * STRIP, next);
        while (own.row < m) {
            update<STRIPS>(x, k, own);
            own.row += 16 * TILES * at.warps;
            if (own.row < m)
                load<STRIPS>(x, stored(0, k), lu.ld, own.row, lu.rows);
        }
    }

    /* With all the earlier slabs. Only the first of them may be narrow. */
    DEVICE void eliminate() const
    {
        /* Of the strips that start `left` columns before their slab's end. */
        const auto width_at = [](int left) {
            return PAIR == 2 && left % (2 * STRIP) == 0 ? 2 * STRIP : STRIP;
        };
        int left = (first - 1) % at.width + 1;
        fetch_triangle(0, width_at(left));
#pragma unroll 1
        for (int k = 0; k < first;) {
            const int size = width_at(left);
            left = left == size ? at.width : left - size;
            const int next = k + size < first ? width_at(left) : 0;
            if (size == STRIP)
                eliminate_with<1>(k, next);
            else if constexpr (PAIR > 1)
                eliminate_with<PAIR>(k, next);
            k += size;
        }
    }

    /* ---- With its own strips ---- */

    template <int ROWS, bool ALONE> DEVICE void factor_strip_by(int k) const
    {
        const int warps = (afresh(m) - k + 32 * ROWS - 1) / (32 * ROWS);
        if (ALONE && warp >= warps)
            return;
        strip_lu<T, ROWS, ALONE> strip(column(k) + k, at.pitch, m - k, ALONE ? 0 : warp, warps,
                                       (strip_candidate<T> *)(shared_memory() + at.candidates));
        if (warp >= warps)
            return strip.stand_by(min(STRIP, n - k));
        strip.factor(min(STRIP, n - k));
        strip.template publish<PAIR * STRIP>(min(STRIP, n - k), swaps_of(k), triangle(),
                                             pivots() + k, k);
    }

    DEVICE void factor_strip(int k) const
    {
        const int groups = (afresh(m) - k + 31) / 32;
        if (groups == 1)
            factor_strip_by<1, true>(k);
        else if (groups == 2)
            factor_strip_by<2, true>(k);
        else if (groups <= at.warps)
            factor_strip_by<1, false>(k);
        else if (MOST_ROWS == 2 || groups <= 2 * at.warps)
            factor_strip_by<2, false>(k);
        else if constexpr (MOST_ROWS > 2)
            factor_strip_by<MOST_ROWS, false>(k);
    }

    /* A thread takes a column through the swaps of the strip at k, and if it is to the right,
     * solves with the strip's triangle. Those before `swapped_from` are left alone. A strip that is
     * not FULL is the matrix's last, so nothing is to its right. */
    template <bool FULL> DEVICE void swap_and_solve(int k, int swapped_from) const
    {
        const int count = FULL ? STRIP : n - k;
#pragma unroll 1
        for (int j = afresh(end) - 1 - 32 * afresh(warp) - lane_index(); j >= swapped_from;
             j -= 32 * at.warps) {
            T *top = column(j) + k;
            const strip_swaps moves = swaps_of(k);
            T x[STRIP], displaced[STRIP];
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                x[c] = c < count ? top[moves.sources[c]] : T{};
            read_packs(displaced, top);
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                if (c < count)
                    top[moves.targets[c]] = displaced[c];
            if (FULL && j >= k + STRIP)
                substitute(x, triangle());
            if constexpr (FULL)
                write_packs(top, x);
#pragma unroll
            for (int c = 0; c < STRIP && !FULL; c++)
                if (c < count)
                    top[c] = x[c];
        }
    }

    /* The matrix's last slab takes all its own swaps. It starts and ends with a barrier. */
    DEVICE void factor() const
    {
#pragma unroll 1
        for (int k = first; k < end; k += STRIP) {
            __syncthreads();
            factor_strip(k);
            __syncthreads();
            if (k + STRIP > n)
                swap_and_solve<false>(k, first);
            else
                swap_and_solve<true>(k, end < n ? pair_start(k + STRIP) : first);
            if (k + STRIP >= end)
                break;
            __syncthreads();
#pragma unroll 1
            for (update_share own = share_from(k + STRIP); own.row < m;
                 own.row += 16 * TILES * at.warps) {
                multipliers<1> x;
                load<1>(x, column(k), at.pitch, own.row, m);
                update<1>(x, k, own);
            }
        }
        __syncthreads();
    }

    /* A warp finds it from the diagonal, which NaN and infinity always reach. */
    DEVICE int info() const
    {
        int info = 0;
#pragma unroll 1
        for (int top = afresh(first); top < end; top += 32) {
            const int i = min(top + lane_index(), end - 1);
            const int found = info_of_rows<32>(is_finite(column(i)[i]), is_zero(column(i)[i]));
            info = graver(info, found > 0 ? top + found : found);
        }
        return info;
    }
};

} // namespace

#endif
