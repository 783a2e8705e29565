/* Products and substitution in tiles of eight entries, on vectors that a warp holds in registers.
 *
 * The layout is that of the FP64 tensor cores. Four neighbouring lanes are a quad. Quad g has the
 * vectors g, g + 8, and so on, and its lane t has the entries t and t + 4 of each tile. With MMA
 * the products run on the tensor cores, and without it on ordinary multiply-adds. */
#ifndef GPULU_FRAGMENTS_CUH
#define GPULU_FRAGMENTS_CUH

#include <type_traits>

#include "common/views.cuh"

namespace
{

DEVICE int quad_index()
{
    return lane_index() / 4;
}

DEVICE int quad_lane()
{
    return lane_index() % 4;
}

/* mma leaves the columns 2 t and 2 t + 1 of a result in lane t. They are made to stand for the
 * entries t and t + 4, so that a result can be the next operand without moving. */
DEVICE constexpr int slot_of_entry(int entry)
{
    return (entry & ~7) | (entry & 3) << 1 | (entry >> 2 & 1);
}

/* mma wants real and imaginary parts in separate runs of registers. One access to both would put
 * them side by side, and the compiler would then copy them apart for every product. */
template <bool MMA, typename T> DEVICE T read_parts(const T *address)
{
    if constexpr (MMA && complex_kind<T>)
        return {((const double *)address)[0], ((const double *)address)[1]};
    else
        return *address;
}

/* c -= a b, with the operands laid out as for mma. The terms of a's imaginary parts come first. */
template <typename T> DEVICE void subtract_mma(T (&c)[2][2], const T (&a)[2][2], const T (&b)[2])
{
    const auto part = [](T value, int which) {
        return which == 0 ? real_part(value) : imag_part(value);
    };
    constexpr int PARTS = complex_kind<T> ? 2 : 1;
    double sums[2][2][2] = {};
#pragma unroll
    for (int i = 0; i < 4 * PARTS; i++)
        sums[i / 4][i / 2 % 2][i % 2] = part(c[i / 2 % 2][i % 2], i / 4);
#pragma unroll
    for (int term = 0; term < PARTS * PARTS; term++) {
        const int of_a = PARTS - 1 - term / 2, of_b = term % 2;
        const double left[2][2] = {{part(a[0][0], of_a), part(a[0][1], of_a)},
                                   {part(a[1][0], of_a), part(a[1][1], of_a)}};
        const double sign = of_a && of_b ? 1 : -1;
        const double right[2] = {sign * part(b[0], of_b), sign * part(b[1], of_b)};
        mma(sums[of_a ^ of_b], left, right);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        c[i / 2][i % 2] = make<T>(sums[0][i / 2][i % 2], sums[1][i / 2][i % 2]);
}

/* The same for one complex vector, whose real and imaginary parts are the two halves of a. */
template <typename T> DEVICE void subtract_mma(T (&c)[1][2], const T (&a)[1][2], const T (&b)[2])
{
    double sums[2][2] = {{c[0][0].re, c[0][1].re}, {c[0][0].im, c[0][1].im}};
    mma(sums, {{-a[0][0].im, -a[0][1].im}, {a[0][0].re, a[0][1].re}}, {-b[0].im, -b[1].im});
    mma(sums, {{a[0][0].re, a[0][1].re}, {a[0][0].im, a[0][1].im}}, {-b[0].re, -b[1].re});
    c[0][0] = {sums[0][0], sums[1][0]};
    c[0][1] = {sums[0][1], sums[1][1]};
}

/* A tile of a triangle in shared memory. Its element (k, j) is what entry j of a vector loses for
 * each unit of entry k. Both indices are stored as slots, which spares the loads bank conflicts. */
template <typename T, int PITCH> struct chunk_tile {
    const T *corner;

    DEVICE chunk_tile to_the_right(int tiles) const
    {
        return {corner + 8 * tiles};
    }

    /* For this lane's two entries j. */
    DEVICE void read_row(int k, T (&pair)[2]) const
    {
        using cell = pack<T, sizeof(T) < 16 ? 2 : 1>;
        const cell *cells = (const cell *)(corner + slot_of_entry(k) * PITCH + 2 * quad_lane());
        const cell first = cells[0], last = cells[2 / cell::size - 1];
        pair[0] = first.at[0];
        pair[1] = last.at[cell::size - 1];
    }

    static DEVICE T subtracted(T value, T element, T entry)
    {
        return minus_product(value, element, entry);
    }

    /* As mma's second operand. */
    DEVICE void read_operand(T (&b)[2]) const
    {
        b[0] = corner[2 * quad_lane() * PITCH + quad_index()];
        b[1] = corner[(2 * quad_lane() + 1) * PITCH + quad_index()];
    }
};

/* Solves with a tile on the diagonal. solved(value, h) divides this lane's entry t + 4 h by its
 * pivot. Each unknown is divided as it is found, since dividing the rows beforehand can overflow or
 * underflow where the solution does not. */
template <int VECTORS, typename T, typename Tile, typename Solved>
DEVICE void substitute_tile(T (&v)[VECTORS][2], Tile diagonal, Solved solved)
{
#pragma unroll
    for (int k = 0; k < 8; k++) {
        const int h = k / 4;
        T row[2];
        diagonal.read_row(k, row);
#pragma unroll
        for (int r = 0; r < VECTORS; r++) {
            const T own = solved(v[r][h], h);
            const T x = k < 7 ? shuffled(own, k % 4, 4) : own;
            if (k % 4 == 3)
                v[r][h] = own;
            else if (quad_lane() > k % 4)
                v[r][h] = minus_product(v[r][h], row[h], x);
            if (h == 0)
                v[r][1] = minus_product(v[r][1], row[1], x);
        }
    }
}

template <int VECTORS, typename T, typename Tile>
DEVICE void substitute_unit_tile(T (&v)[VECTORS][2], Tile diagonal)
{
    substitute_tile(v, diagonal, [](T value, int) { return value; });
}

/* One tile of the solution, ready to be subtracted from later tiles. */
template <typename T, bool MMA, int VECTORS> struct solved_tile {
    T x[VECTORS][MMA ? 2 : 8];

    solved_tile() = default;

    DEVICE explicit solved_tile(const T (&v)[VECTORS][2])
    {
#pragma unroll
        for (int r = 0; r < VECTORS; r++)
#pragma unroll
            for (int k = 0; k < (MMA ? 2 : 8); k++)
                x[r][k] = MMA ? v[r][k % 2] : shuffled(v[r][k / 4], k % 4, 4);
    }

    template <typename Tile> DEVICE void subtract_from(T (&v)[VECTORS][2], Tile by) const
    {
        T pair[2];
        if constexpr (MMA) {
            by.read_operand(pair);
            subtract_mma(v, x, pair);
        } else {
#pragma unroll
            for (int k = 0; k < 8; k++) {
                by.read_row(k, pair);
#pragma unroll
                for (int i = 0; i < 2 * VECTORS; i++)
                    v[i / 2][i % 2] = by.subtracted(v[i / 2][i % 2], pair[i % 2], x[i / 2][k]);
            }
        }
    }
};

/* Calls body(T{}, std::bool_constant<MMA>{}) for the type and the device. */
template <typename Body> auto with_arithmetic(const launcher *on, datatype type, Body body)
{
    return with_type(type, [&](auto zero) {
        if constexpr (double_kind<decltype(zero)>)
            if (on->limits->fp64_mma)
                return body(zero, std::true_type{});
        return body(zero, std::false_type{});
    });
}

} // namespace

#endif
