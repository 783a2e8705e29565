/* The unblocked loops, on one band matrix of one type. Element (i, j) is a[i + j * ld]. */
#include "backends/cpu/columns.inc"

CLONED_FOR("avx2")
static void NAME(factor_band)(const band_job *job, void *data, int32_t *swaps)
{
    SCALAR *a = data;
    const int64_t m = job->a.rows, n = job->a.cols, ld = job->a.ld;
    const int64_t width = job->lower + job->upper;
    int64_t cleared = 0; /* the columns whose diagonals for the factors are zero */
    int64_t reach = 0;   /* the columns that the pivot rows so far extend to */
    for (int64_t k = 0; k < min64(m, n); k++) {
        SCALAR *column = a + k * ld;
        const int64_t end = min64(m, k + job->lower + 1);
        for (; cleared < min64(n, k + width + 1); cleared++)
            for (int64_t i = max64(0, cleared - width); i < min64(m, cleared - job->upper); i++)
                a[i + cleared * ld] = 0;
        const int64_t best = job->searches ? NAME(find_pivot)(column, k, end) : k;
        swaps[k] = (int32_t)best + 1;
        reach = max64(reach, min64(n, best + job->upper + 1));
        NAME(swap)(column, k, best);
        if (!job->searches)
            NAME(make_any_multipliers)(end - k - 1, column + k + 1, column[k]);
        else if (column[k] != 0)
            NAME(make_multipliers)(end - k - 1, column + k + 1, column[k]);
        for (int64_t j = k + 1; j < reach; j++) {
            NAME(swap)(a + j * ld, k, best);
            NAME(subtract)(end - k - 1, a + k + 1 + j * ld, column + k + 1, a[k + j * ld]);
        }
    }
}

/* x = inv(op(L)) x, with each step's swap in its turn. */
INLINE void NAME(solve_lower)(const band_job *job, const SCALAR *a, const int32_t *swaps, SCALAR *x)
{
    const int64_t n = job->a.cols;
    bool unused = false;
    for (int64_t step = 0; step < n; step++) {
        const int64_t k = job->trans == GPULU_NO_TRANS ? step : n - 1 - step;
        const int64_t length = min64(job->lower, n - 1 - k);
        const SCALAR *below = a + k + 1 + k * job->a.ld;
        if (job->trans != GPULU_NO_TRANS)
            x[k] -= NAME(dot)(length, below, x + k + 1, job->trans == GPULU_CONJ_TRANS);
        NAME(swap)(x, k, band_pivot(job, swaps[k], k, &unused));
        if (job->trans == GPULU_NO_TRANS)
            NAME(subtract)(length, x + k + 1, below, x[k]);
    }
}

INLINE void NAME(solve_upper)(const band_job *job, const SCALAR *a, SCALAR *x)
{
    const int64_t n = job->a.cols;
    const bool conjugate = job->trans == GPULU_CONJ_TRANS;
    for (int64_t step = 0; step < n; step++) {
        const int64_t k = job->trans == GPULU_NO_TRANS ? n - 1 - step : step;
        const int64_t first = max64(0, k - job->lower - job->upper);
        const SCALAR *column = a + k * job->a.ld;
        if (job->trans != GPULU_NO_TRANS)
            x[k] -= NAME(dot)(k - first, column + first, x + first, conjugate);
        x[k] = NAME(over)(x[k], NAME(conjugate)(column[k], conjugate));
        if (job->trans == GPULU_NO_TRANS)
            NAME(subtract)(k - first, x + first, column + first, x[k]);
    }
}

CLONED_FOR("avx2")
static void NAME(solve_band)(const band_job *job, const void *lu, const int32_t *swaps, void *x)
{
    if (job->trans == GPULU_NO_TRANS)
        NAME(solve_lower)(job, lu, swaps, x);
    NAME(solve_upper)(job, lu, x);
    if (job->trans != GPULU_NO_TRANS)
        NAME(solve_lower)(job, lu, swaps, x);
}

CLONED_FOR("avx2")
static int32_t NAME(info_of_band)(const band_job *job, const void *lu)
{
    int32_t info = 0;
    for (int64_t j = 0; j < job->a.cols; j++) {
        const SCALAR *column = (const SCALAR *)lu + j * job->a.ld;
        const int64_t first = max64(0, j - job->lower - job->upper);
        if (!NAME(all_finite)(min64(job->a.rows, j + job->lower + 1) - first, column + first))
            return GPULU_INFO_NOT_FINITE;
        if (info == 0 && j < job->a.rows && column[j] == 0)
            info = (int32_t)j + 1;
    }
    return info;
}

/* Takes the window's multipliers through the later swaps, or `back`. */
static void NAME(swap_multipliers)(const band_job *job, int64_t k, bool back)
{
    const int64_t steps = job->window_pivots.length;
    bool unused = false;
    for (int64_t e = 0; e < steps; e++) {
        const int64_t step = back ? steps - 1 - e : e, other = window_pivot(job, k, step, &unused);
        SCALAR *column = (SCALAR *)member(job->b, k);
        for (int64_t c = 0; c < step; c++, column += job->b.ld) {
            const SCALAR displaced = column[step];
            column[step] = column[other];
            column[other] = displaced;
        }
    }
}

static void NAME(move_window)(const band_job *job, int64_t k)
{
    const bool puts = job->operation == BAND_PUT_STEP, skips = skipped(job->a, k);
    if (puts && !skips)
        NAME(swap_multipliers)(job, k, true);
    for (int64_t c = 0; c < job->b.cols; c++) {
        SCALAR *a = (SCALAR *)member(job->a, k) + job->top + (job->left + c) * job->a.ld;
        SCALAR *window = (SCALAR *)member(job->b, k) + c * job->b.ld;
        const row_range rows = rows_in_band(job, c);
        const int64_t diagonal = job->left + c - job->top;
        if (!puts)
            memset(window, 0, (size_t)job->b.rows * sizeof(SCALAR));
        if (!puts && skips && diagonal < job->b.rows)
            window[diagonal] = 1;
        if (!skips && rows.first < rows.end)
            memcpy((puts ? a : window) + rows.first, (puts ? window : a) + rows.first,
                   (size_t)(rows.end - rows.first) * sizeof(SCALAR));
    }
    if (job->operation == BAND_TAKE_LOWER && !skips)
        NAME(swap_multipliers)(job, k, false);
}
