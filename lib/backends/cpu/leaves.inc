/* The unblocked loops, on one matrix of one type. No loop skips a zero, so that a NaN always
 * reaches the diagonal, where compute_info looks for it. */
#include "backends/cpu/columns.inc"

CLONED_FOR("avx2")
static void NAME(factor)(void *data, int64_t rows, int64_t cols, int64_t ld, int32_t *swaps,
                         int64_t base, bool searches)
{
    SCALAR *a = data;
    for (int64_t k = 0; k < min64(rows, cols); k++) {
        SCALAR *column = a + k * ld;
        const int64_t best = searches ? NAME(find_pivot)(column, k, rows) : k;
        swaps[k] = (int32_t)(best + 1 + base);
        for (int64_t j = 0; j < cols; j++)
            NAME(swap)(a + j * ld, k, best);
        if (!searches)
            NAME(make_any_multipliers)(rows - k - 1, column + k + 1, column[k]);
        else if (column[k] != 0)
            NAME(make_multipliers)(rows - k - 1, column + k + 1, column[k]);
        for (int64_t j = k + 1; j < cols; j++)
            NAME(subtract)(rows - k - 1, a + k + 1 + j * ld, column + k + 1, a[k + j * ld]);
    }
}

/* x = inv(op(t)) * x, reading t by columns. */
CLONED_FOR("avx2")
static void NAME(solve_column)(triangle part, gpulu_trans trans, const void *data, int64_t n,
                               int64_t ld, void *vector)
{
    SCALAR *x = vector;
    const bool conjugate = trans == GPULU_CONJ_TRANS;
    const bool forward = (part == LOWER) == (trans == GPULU_NO_TRANS);
    for (int64_t step = 0; step < n; step++) {
        const int64_t k = forward ? step : n - 1 - step;
        const SCALAR *column = (const SCALAR *)data + k * ld;
        const int64_t first = part == LOWER ? k + 1 : 0;
        const int64_t length = part == LOWER ? n - k - 1 : k;
        if (trans != GPULU_NO_TRANS)
            x[k] -= NAME(dot)(length, column + first, x + first, conjugate);
        if (part == UPPER)
            x[k] = NAME(over)(x[k], NAME(conjugate)(column[k], conjugate));
        if (trans == GPULU_NO_TRANS)
            NAME(subtract)(length, x + first, column + first, x[k]);
    }
}

/* Both substitutions, for a constant order: the loops unroll, and x stays in registers. */
INLINE void NAME(solve_tiny)(const int n, const SCALAR *lu, int64_t ld, SCALAR *b)
{
    SCALAR x[TINY_ORDER];
#pragma GCC unroll 8
    for (int i = 0; i < n; i++) {
        x[i] = b[i];
#pragma GCC unroll 8
        for (int k = 0; k < i; k++)
            x[i] -= NAME(times)(lu[i + k * ld], x[k]);
    }
#pragma GCC unroll 8
    for (int i = n - 1; i >= 0; i--) {
#pragma GCC unroll 8
        for (int k = n - 1; k > i; k--)
            x[i] -= NAME(times)(lu[i + k * ld], x[k]);
        b[i] = x[i] = NAME(over)(x[i], lu[i + i * ld]);
    }
}

/* getrs for one column. */
static void NAME(solve)(gpulu_trans trans, const void *lu, int64_t ld, const int32_t *swaps,
                        int64_t n, void *x)
{
    const bool plain = trans == GPULU_NO_TRANS;
    for (int64_t i = 0; plain && i < n; i++)
        NAME(swap)(x, i, swaps[i] - 1);
#pragma GCC unroll 8
    for (int order = 2; order <= TINY_ORDER; order++)
        if (!COMPLEX && plain && n == order) {
            NAME(solve_tiny)(order, lu, ld, x);
            return;
        }
    NAME(solve_column)(plain ? LOWER : UPPER, trans, lu, n, ld, x);
    NAME(solve_column)(plain ? UPPER : LOWER, trans, lu, n, ld, x);
    for (int64_t i = n - 1; !plain && i >= 0; i--)
        NAME(swap)(x, i, swaps[i] - 1);
}

/* b = b * inv(t). */
CLONED_FOR("avx2")
static void NAME(solve_rows)(triangle part, const void *data, int64_t n, int64_t ld, void *right,
                             int64_t rows, int64_t ldb)
{
    const SCALAR *t = data;
    SCALAR *b = right;
    for (int64_t step = 0; step < n; step++) {
        const int64_t j = part == UPPER ? step : n - 1 - step;
        const int64_t end = part == UPPER ? j : n;
        for (int64_t k = part == UPPER ? 0 : j + 1; k < end; k++)
            NAME(subtract)(rows, b + j * ldb, b + k * ldb, t[k + j * ld]);
        if (part == UPPER)
            for (int64_t i = 0; i < rows; i++)
                b[i + j * ldb] = NAME(over)(b[i + j * ldb], t[j + j * ld]);
    }
}

CLONED_FOR("avx2")
static bool NAME(finite)(const void *data, int64_t rows, int64_t cols, int64_t ld)
{
    for (int64_t j = 0; j < cols; j++)
        if (!NAME(all_finite)(rows, (const SCALAR *)data + j * ld))
            return false;
    return true;
}
