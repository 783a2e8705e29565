/* The CPU backend's tables. Its queues run each operation at once, so events mean nothing. */
#include <unistd.h>

#include "backends/cpu/cpu.h"
#include "support/allocation.h"
#include "support/container.h"
#include "support/error.h"
#include "support/host.h"

/* Reading the memory limits takes longer than a small solve, so it is done once for this much. */
enum { ALLOWANCE = 4 << 20 };

static gpulu_status cpu_open(engine *e, int device)
{
    (void)device;
    cpu_state *state = host_allocate(sizeof *state);
    if (!state)
        return NO_HOST_MEMORY(sizeof *state);
    *state = (cpu_state){.allowance = ALLOWANCE};
    e->state = state;
    tuning_for_cpu(e->tuning);
    return GPULU_OK;
}

static void cpu_close(engine *e)
{
    host_release(e->state);
}

static int64_t memory_left(void)
{
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return (int64_t)fmin(installed, container_memory_left(true));
}

static int64_t cpu_free_bytes(engine *e)
{
    const cpu_state *state = e->state;
    return max64(state->allowance, memory_left());
}

/* The kernel may promise more than there is, and kill the process when it is touched. */
static void *cpu_allocate(engine *e, int64_t bytes, bool workspace)
{
    (void)workspace;
    cpu_state *state = e->state;
    if (bytes > state->allowance) {
        const int64_t left = memory_left();
        if (bytes > left)
            return NULL;
        state->allowance = min64(left, bytes + ALLOWANCE);
    }
    state->allowance -= bytes;
    return host_allocate(bytes);
}

static void cpu_release(engine *e, void *memory, int64_t bytes, bool workspace)
{
    (void)e, (void)bytes, (void)workspace;
    host_release(memory);
}

/* By one member's shape alone, so that its result does not depend on the rest of the batch. This
 * takes in all that an automatic context keeps from a GPU, which therefore needs no BLAS. */
static bool suits_own_loops(const tuning *t, const workspace_query *query)
{
    const double small = (double)min64(query->a.rows, query->a.cols);
    const double big = (double)max64(query->a.rows, query->a.cols);
    const double order = (double)t->own_order;
    const bool only_substitutes =
        !query->panels && query->right_sides > 0 && query->right_sides <= t->few_columns;
    /* Each side is three times the flops of an LU. */
    return only_substitutes || small * small * (3 * big - small) <= 2 * order * order * order;
}

static gpulu_status cpu_prepare(engine *e, const workspace_query *query)
{
    cpu_state *state = e->state;
    state->uses_blas = false;
    if (!query->gemm || suits_own_loops(&e->tuning[query->a.type], query))
        return GPULU_OK;
    TRY(blas_require());
    state->uses_blas = true;
    return GPULU_OK;
}

static int64_t cpu_scratch(engine *e, const workspace_query *query, char *base)
{
    (void)e;
    (void)query;
    (void)base;
    return 0;
}

static int64_t cpu_panel_width(const queue *q, view a)
{
    return tuned(q, a)->panel_width;
}

static bool cpu_take_flag(engine *e, device_flag kind)
{
    cpu_state *state = e->state;
    const bool raised = state->flags[kind];
    state->flags[kind] = false;
    return raised;
}

static void ignore_event(const queue *q, event mark)
{
    (void)q;
    (void)mark;
}

static void cpu_await(engine *e, event mark)
{
    (void)e;
    (void)mark;
}

static void cpu_synchronize(const queue *q)
{
    (void)q;
}

static void cpu_phase(const char *name)
{
    (void)name;
}

static void cpu_copy(const queue *q, array target, array source)
{
    (void)q;
    host_copy_parallel(target, source);
}

static void cpu_gemm(const queue *q, product p)
{
    for (int64_t k = 0; k < p.c.count; k++) {
        const product one = {p.trans,
                             p.alpha,
                             some_members(p.a, k, 1),
                             some_members(p.b, k, 1),
                             p.beta,
                             some_members(p.c, k, 1)};
        if (uses_blas(q))
            blas_gemm(tuned(q, p.c), &one);
        else
            own_gemm(&one);
    }
}

static const runtime_table runtime = {
    .space = SPACE_HOST,
    .open = cpu_open,
    .close = cpu_close,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .free_bytes = cpu_free_bytes,
    .prepare = cpu_prepare,
    .scratch = cpu_scratch,
    .take_flag = cpu_take_flag,
    .record = ignore_event,
    .wait = ignore_event,
    .await = cpu_await,
    .synchronize = cpu_synchronize,
    .phase = cpu_phase,
};

static const blas_table blas_kernels = {
    .copy = cpu_copy,
    .fill = cpu_fill,
    .scale = cpu_scale,
    .convert = cpu_convert,
    .reduce = cpu_reduce,
    .gemm = cpu_gemm,
    .trsm_left = cpu_trsm_left,
    .trsm_right = cpu_trsm_right,
    .trsv = cpu_trsv,
};

static const lu_table lu_kernels = {
    .panel_width = cpu_panel_width,
    .getrf_panel = cpu_getrf_panel,
    .laswp_trsm = cpu_laswp_trsm,
    .pivot_map = cpu_pivot_map,
    .gather = cpu_gather,
    .permute = cpu_permute,
    .exchange = cpu_exchange,
    .clamp = cpu_clamp,
    .apply_mask = cpu_apply_mask,
    .compute_info = cpu_compute_info,
    .det = cpu_det,
    .estimate = cpu_estimate,
    .refine = cpu_refine,
    .takes_batch = cpu_takes_batch,
    .run_batch = cpu_run_batch,
    .takes_band = cpu_takes_band,
    .run_band = cpu_run_band,
};

const backend *cpu_backend(void)
{
    static const backend tables = {&runtime, &blas_kernels, &lu_kernels};
    return &tables;
}
