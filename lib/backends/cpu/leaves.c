/* The leaves of the recursions: panels and small triangles. */
#include "backends/cpu/cpu.h"
#include "support/host.h"

enum { TINY_ORDER = 8 }; /* real solves up to this order have unrolled code of their own */

#define TEMPLATE "backends/cpu/leaves.inc"
#include "backends/cpu/each_type.inc"

static const struct {
    void (*factor)(void *a, int64_t rows, int64_t cols, int64_t ld, int32_t *swaps, int64_t base,
                   bool searches);
    void (*solve_column)(triangle part, gpulu_trans trans, const void *t, int64_t n, int64_t ld,
                         void *x);
    void (*solve_rows)(triangle part, const void *t, int64_t n, int64_t ld, void *b, int64_t rows,
                       int64_t ldb);
    void (*solve)(gpulu_trans trans, const void *lu, int64_t ld, const int32_t *swaps, int64_t n,
                  void *x);
    bool (*finite)(const void *a, int64_t rows, int64_t cols, int64_t ld);
} loops[] = {
    {factor_s, solve_column_s, solve_rows_s, solve_s, finite_s},
    {factor_d, solve_column_d, solve_rows_d, solve_d, finite_d},
    {factor_c, solve_column_c, solve_rows_c, solve_c, finite_c},
    {factor_z, solve_column_z, solve_rows_z, solve_z, finite_z},
};

void cpu_getrf_panel(const queue *q, view a, pivots p)
{
    for (int64_t k = 0; k < a.count; k++)
        loops[a.type].factor(member(a, k), a.rows, a.cols, a.ld, member_pivots(p, k).data, p.base,
                             swaps_rows(q));
}

/* own_trsm solves for several vectors side by side. With fewer vectors or a smaller triangle,
 * packing them would cost more than it saves. */
static bool suits_own_trsm(view t, int64_t vectors)
{
    const int64_t least = is_complex(t.type) ? 32 : 100;
    return vectors >= 4 && vectors * t.rows >= least && t.rows <= OWN_TRSM_ORDER;
}

void cpu_trsv(const queue *q, triangle part, gpulu_trans trans, view t, view b)
{
    (void)q;
    for (int64_t k = 0; k < b.count; k++)
        for (int64_t j = 0; j < b.cols && !skipped(b, k); j++)
            loops[b.type].solve_column(part, trans, member(t, k), t.rows, t.ld,
                                       member(columns_from(b, j), k));
}

void cpu_trsm_left(const queue *q, triangle part, gpulu_trans trans, view t, view b)
{
    for (int64_t k = 0; k < b.count && !is_empty(b); k++) {
        const view one_t = some_members(t, k, 1);
        const view one_b = some_members(b, k, 1);
        if (skipped(b, k))
            continue;
        if (suits_own_trsm(t, b.cols))
            own_trsm(true, part, trans, one_t, one_b);
        else
            cpu_trsv(q, part, trans, one_t, one_b);
    }
}

void cpu_trsm_right(const queue *q, triangle part, view t, view b)
{
    (void)q;
    for (int64_t k = 0; k < b.count && !is_empty(b); k++) {
        if (skipped(b, k))
            continue;
        const view one_t = some_members(t, k, 1);
        if (suits_own_trsm(t, b.rows))
            own_trsm(false, part, GPULU_NO_TRANS, one_t, some_members(b, k, 1));
        else
            loops[b.type].solve_rows(part, member(t, k), t.rows, t.ld, member(b, k), b.rows, b.ld);
    }
}

void cpu_laswp_trsm(const queue *q, view left, view l, view right, pivots p)
{
    host_swap_rows(left, p);
    host_swap_rows(right, p);
    cpu_trsm_left(q, LOWER, GPULU_NO_TRANS, l, some_rows(right, 0, l.rows));
}

static int32_t info_of(const view *factors, int64_t k, bool whole)
{
    const view lu = *factors;
    const char *data = member(lu, k);
    const int64_t top = whole || lu.rows > lu.cols ? 0 : lu.rows - 1;
    const int64_t left = whole || lu.rows < lu.cols ? 0 : lu.cols - 1;
    if ((whole || lu.rows != lu.cols) &&
        !loops[lu.type].finite(data + (top + left * lu.ld) * element_size(lu.type), lu.rows - top,
                               lu.cols - left, lu.ld))
        return GPULU_INFO_NOT_FINITE;
    int32_t info = 0;
    for (int64_t i = min64(lu.rows, lu.cols) - 1; i >= 0; i--) {
        const double complex pivot = load_element(lu.type, data, i + i * lu.ld);
        if (!isfinite(creal(pivot)) || !isfinite(cimag(pivot)))
            return GPULU_INFO_NOT_FINITE;
        if (pivot == 0)
            info = (int32_t)(i + 1);
    }
    return info;
}

void cpu_compute_info(const queue *q, view lu, bool whole, int32_t *info)
{
    for (int64_t k = 0; k < lu.count; k++) {
        info[k] = info_of(&lu, k, whole);
        if (info[k] != 0)
            raise_flag(q, FLAG_FAILED_MEMBER);
    }
}

static void factor_batch(const queue *q, view a, pivots p, int32_t *info)
{
    if (!a.skip) {
        cpu_getrf_panel(q, a, p);
        cpu_compute_info(q, a, false, info);
        return;
    }
    for (int64_t k = 0; k < a.count; k++) {
        if (skipped(a, k))
            continue;
        cpu_getrf_panel(q, some_members(a, k, 1), member_pivots(p, k));
        cpu_compute_info(q, some_members(a, k, 1), false, info + k);
    }
}

static void solve_batch(view lu, pivots p, gpulu_trans trans, view b)
{
    for (int64_t k = 0; k < b.count; k++)
        for (int64_t j = 0; j < b.cols && !skipped(b, k); j++)
            loops[b.type].solve(trans, member(lu, k), lu.ld, member_pivots(p, k).data, p.length,
                                member(b, k) + j * b.ld * element_size(b.type));
}

bool cpu_takes_batch(const queue *q, const batch_job *job)
{
    return (job->operation == BATCH_GETRF || job->operation == BATCH_GETRS) &&
           max64(job->a.rows, job->a.cols) <= tuned(q, job->a)->small_order;
}

void cpu_run_batch(const queue *q, const batch_job *job)
{
    if (job->operation == BATCH_GETRF)
        factor_batch(q, job->a, job->p, job->info);
    else
        solve_batch(job->a, job->p, job->trans, job->b);
}
