/* A pass of the panel kernel without swaps.
 *
 * The blocks then need no exchange for each column. Every block factors the pass's diagonal block
 * for itself in shared memory, and eliminates its own rows with that in registers. If no entry was
 * larger than the pivot that it was divided by, partial pivoting would have chosen the same pivots,
 * since it takes the first among equals. Both steps go a strip of a few columns at a time. */
#ifndef GPULU_UNSWAPPED_CUH
#define GPULU_UNSWAPPED_CUH

#include "pivoting.cuh"

namespace
{

template <typename T, int WIDTH> struct diagonal_block {
    static constexpr int STRIP = sizeof(T) < 16 ? 4 : 2;
    static constexpr int PITCH = WIDTH + pack<T>::size;
    static_assert(WIDTH <= LEAST_UNSWAPPED_THREADS, "a thread takes a row and a column of it");

    struct alignas(16) strip_entries {
        T at[STRIP];
    };

    struct pivot {
        divisor<T> by;
        T value;
        uint64_t size;
    };

    T *entries; /* by columns */
    pivot *pivots;
    bool *failed; /* an entry of it has outgrown its pivot */
    int count;    /* its order. Beyond that it is the identity. */

    /* The strip's rows of column j. */
    DEVICE strip_entries &piece(int k, int j) const
    {
        return *(strip_entries *)(entries + k + j * PITCH);
    }

    DEVICE void load(const T *corner, int64_t ld) const
    {
        const int i = thread_index() % WIDTH;
        const int step = thread_count() / WIDTH;
        const int first = thread_index() < step * WIDTH ? thread_index() / WIDTH : WIDTH;
        const int copied = i < count ? count : 0;
        int j = first;
#pragma unroll 4
        for (const T *entry = corner + i + first * ld; j < copied; j += step, entry += step * ld)
            copy_async(entries + i + j * PITCH, entry);
#pragma unroll 1
        for (; j < WIDTH; j += step)
            entries[i + j * PITCH] = make<T>(i == j ? 1 : 0);
        if (thread_index() == 0)
            *failed = false;
        finish_copies();
        __syncthreads();
    }

    /* The team's blocks share the columns. */
    DEVICE void store(T *corner, int64_t ld, int rank, int blocks) const
    {
        for (int e = rank * thread_count() + thread_index(); e < WIDTH * count;
             e += blocks * thread_count())
            if (e % WIDTH < count)
                corner[e % WIDTH + e / WIDTH * ld] = entries[e % WIDTH + e / WIDTH * PITCH];
    }

    /* Each thread factors the strip's own square in its registers, and along with it its row of the
     * strip and its column of the strip's rows. Returns whether that row outgrew a pivot. */
    DEVICE bool factor_strip(int k, T (&row)[STRIP]) const
    {
        const int i = thread_index();
        const bool beyond = i >= k + STRIP;
        strip_entries square[STRIP];
        strip_entries column = beyond ? piece(k, i) : strip_entries{};
        bool outgrew = false;
#pragma unroll
        for (int c = 0; c < STRIP; c++) {
            square[c] = piece(k, k + c);
            row[c] = entries[i + (k + c) * PITCH];
        }
#pragma unroll
        for (int c = 0; c < STRIP; c++) {
            const T value = square[c].at[c];
            const pivot p = {divisor_of<false>(value), value, key_of(value, 0).size};
#pragma unroll
            for (int below = c + 1; below < STRIP; below++) {
                const T factor = multiplier(square[c].at[below], value, p.by);
#pragma unroll
                for (int j = c + 1; j < STRIP; j++)
                    square[j].at[below] =
                        minus_product(square[j].at[below], factor, square[j].at[c]);
                column.at[below] = minus_product(column.at[below], factor, column.at[c]);
            }
            const T factor = i > k + c ? multiplier(row[c], value, p.by) : T{};
            outgrew |= (i > k + c) & (key_of(row[c], 0).size > p.size);
            row[c] = i > k + c ? factor : row[c];
#pragma unroll
            for (int j = c + 1; j < STRIP; j++)
                row[j] = minus_product(row[j], factor, square[j].at[c]);
            if (i == WIDTH - 1)
                pivots[k + c] = p;
        }
        if (beyond) {
            piece(k, i) = column;
            store_row(k, row);
        }
        return outgrew;
    }

    DEVICE void store_row(int k, const T (&row)[STRIP]) const
    {
#pragma unroll
        for (int c = 0; c < STRIP; c++)
            entries[thread_index() + (k + c) * PITCH] = row[c];
    }

    /* A thread takes one row of one strip in every few. */
    DEVICE void update_beyond(int k) const
    {
        const int i = thread_index() % WIDTH;
        const int groups = thread_count() / WIDTH;
        const bool works = i >= k + STRIP && thread_index() / WIDTH < groups;
        T factor[STRIP];
#pragma unroll
        for (int c = 0; c < STRIP; c++)
            factor[c] = works ? entries[i + (k + c) * PITCH] : T{};
#pragma unroll 1
        for (int next = k + STRIP; next < count; next += groups * STRIP) {
            const int j = next + thread_index() / WIDTH * STRIP;
            if (!works || j >= count)
                continue;
            T values[STRIP];
#pragma unroll
            for (int e = 0; e < STRIP; e++) {
                const strip_entries above = piece(k, j + e);
                values[e] = entries[i + (j + e) * PITCH];
#pragma unroll
                for (int c = 0; c < STRIP; c++)
                    values[e] = minus_product(values[e], factor[c], above.at[c]);
            }
#pragma unroll
            for (int e = 0; e < STRIP; e++)
                entries[i + (j + e) * PITCH] = values[e];
        }
    }

    /* With `checks`, gives up and returns false once an entry outgrows its pivot. */
    DEVICE bool factor(bool checks) const
    {
#pragma unroll 1
        for (int k = 0; k < count; k += STRIP) {
            const bool works = thread_index() >= k && thread_index() < WIDTH;
            T row[STRIP] = {};
            if (works && factor_strip(k, row) && checks)
                *failed = true;
            __syncthreads();
            if (*failed)
                return false;
            if (works && thread_index() < k + STRIP) /* the square, which all have now read */
                store_row(k, row);
            update_beyond(k);
            __syncthreads();
        }
        return true;
    }

    /* Where eliminate_rows leaves column j. */
    static __host__ __device__ constexpr int register_of(int j)
    {
        return WIDTH - (j / STRIP + 1) * STRIP + j % STRIP;
    }

    /* Subtracts the strip from the registers J and up, and shifts them down. The strip's
     * multipliers go into those that this sets free. */
    template <int J, int ROWS>
    DEVICE void apply_strip(T (&a)[ROWS][WIDTH], const T (&factor)[ROWS][STRIP], int k) const
    {
        if (J == WIDTH || k + J == WIDTH) {
#pragma unroll
            for (int i = 0; i < ROWS * STRIP; i++)
                a[i / STRIP][J - STRIP + i % STRIP] = factor[i / STRIP][i % STRIP];
        } else if constexpr (J < WIDTH) {
#pragma unroll
            for (int j = J; j < J + STRIP; j++) {
                const strip_entries above = piece(k, k + j);
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    T value = a[r][j];
#pragma unroll
                    for (int c = 0; c < STRIP; c++)
                        value = minus_product(value, factor[r][c], above.at[c]);
                    a[r][j - STRIP] = value;
                }
            }
            apply_strip<J + STRIP>(a, factor, k);
        }
    }

    /* Turns rows below the factored block into multipliers. Returns whether one outgrew a pivot. */
    template <int ROWS>
    DEVICE bool eliminate_rows(T (&a)[ROWS][WIDTH], const bool (&below)[ROWS]) const
    {
        bool outgrew = false;
#pragma unroll 1
        for (int k = 0; k < count; k += STRIP) {
            T factor[ROWS][STRIP];
#pragma unroll
            for (int c = 0; c < STRIP; c++) {
                const pivot p = pivots[k + c];
                const strip_entries above = piece(k, k + c);
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    T value = a[r][c];
#pragma unroll
                    for (int left = 0; left < c; left++)
                        value = minus_product(value, factor[r][left], above.at[left]);
                    outgrew |= below[r] & (key_of(value, 0).size > p.size);
                    factor[r][c] = multiplier(value, p.value, p.by);
                }
            }
            apply_strip<STRIP>(a, factor, k);
        }
        return outgrew;
    }
};

} // namespace

#endif
