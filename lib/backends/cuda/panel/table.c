/* Chooses a panel's kernel, from the table at the end, and the shape of its team. */
#include "backends/cuda/state.h"

/* The multiprocessors that GPULU_OPTION_SHARED_DEVICE promises to make do with. */
enum { SHARED_CLUSTER_BLOCKS = 4 };

static const panel_kernels *kernels_for(datatype type)
{
    static const panel_kernels *const by_type[] = {&panel_kernels_s, &panel_kernels_d,
                                                   &panel_kernels_c, &panel_kernels_z};
    return by_type[type];
}

/* Over at most `most` blocks of at least `threads`, with the fewest rows a thread. */
static panel_plan spread(team_kind kind, int64_t height, int64_t most, int64_t threads)
{
    for (int rows = 1; rows <= PANEL_MOST_ROWS; rows *= 2) {
        if (height > most * rows * PANEL_THREADS)
            continue;
        const int64_t size =
            round_up(ceil_div(height, min64(most, ceil_div(height, threads)) * rows), 32);
        const int64_t blocks = ceil_div(height, size * rows);
        return (panel_plan){.kind = blocks == 1 ? ONE_BLOCK : kind,
                            .blocks = (int)blocks,
                            .threads = (int)size,
                            .rows = rows};
    }
    return (panel_plan){.kind = kind};
}

/* Whether a batch fills the device, so that it gains nothing from more blocks a member. */
static bool is_crowded(const queue *q, view a)
{
    return a.count * ceil_div(a.rows, PANEL_THREADS) > on(q)->limits->multiprocessors;
}

static panel_plan plan_panel(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const device_limits *limits = on(q)->limits;
    /* A cluster starts only when that many neighbouring multiprocessors are free at once. */
    const int64_t cluster = min64(min64(t->cluster_blocks, limits->cluster_blocks),
                                  q->shares_device ? SHARED_CLUSTER_BLOCKS : INT32_MAX);
    /* Members that would take turns in a grid get one block each too. */
    const bool crowded = is_crowded(q, a) || (a.count > 1 && cluster == 0 && q->shares_device);
    const int64_t threads =
        a.count > t->few_members ? PANEL_THREADS : max64(t->panel_threads, LEAST_PANEL_THREADS);
    panel_plan plan = {0};
    if (a.rows <= 2 * t->panel_threads || crowded)
        plan = spread(ONE_BLOCK, a.rows, 1, PANEL_THREADS);
    if (plan.rows == 0)
        plan = spread(CLUSTER, a.rows, cluster, threads);
    if (plan.rows == 0 && t->grid_blocks > 0)
        plan = spread(GRID, a.rows, min64(t->grid_blocks, limits->grid_blocks), threads);
    if (plan.rows == 0 && t->grid_blocks > 0)
        plan = spread(GRID, a.rows, limits->grid_blocks, PANEL_THREADS);
    plan.wide = plan.rows == 1 && a.rows <= t->wide_rows;
    plan.method = !swaps_rows(q) ? PANEL_UNPIVOTED
                  : a.count == 1 ? PANEL_CHECKING
                                 : PANEL_SEARCHING;
    if (plan.method != PANEL_SEARCHING || plan.kind != ONE_BLOCK)
        plan.threads = (int)max64(plan.threads, LEAST_PANEL_THREADS);
    return plan;
}

int64_t panel_message_bytes(const device_limits *limits, int64_t rows)
{
    return max64(tile_message_bytes(rows), tall_message_bytes(limits, rows));
}

void panel_scratch(engine *e, const workspace_query *query, bump_allocator *memory)
{
    cuda_state *s = e->state;
    const tuning *t = &e->tuning[query->a.type];
    const view a = query->a;
    const int64_t rows = min64(a.rows, t->short_rows);
    const int64_t short_bytes = query->panels && a.count <= t->few_members && !query->low_memory
                                    ? a.count * short_panel_bytes(a.type, rows, min64(rows, a.cols))
                                    : 0;
    char *short_messages = bump_allocate(memory, short_bytes);
    for (queue_name name = QUEUE_MAIN; name < QUEUE_COUNT; name++) {
        s->queues[name].on.short_messages = short_messages;
        s->queues[name].on.short_bytes = short_bytes;
    }
    const int64_t blocks = query->panels ? a.count * ceil_div(a.rows, LEAST_PANEL_THREADS) : 0;
    s->mail_bytes = min64(blocks, s->limits.grid_blocks) * MAIL_BYTES;
    s->mail = (grid_mail){.slots = bump_allocate(memory, s->mail_bytes)};
}

/* ---- Each kernel's width is the most columns that it should take of a panel, or 0 ---- */

extern const batch_kernel slab_kernel;

static batch_job panel_job(view a, pivots p)
{
    a.selection = (selection){0}; /* a padded copy counts in full */
    return (batch_job){.operation = BATCH_GETRF, .a = a, .p = p};
}

/* Several blocks finish a tall panel sooner than one, if the device has room for them. */
static int64_t slab_width(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const batch_job job = panel_job(a, (pivots){0});
    const bool one_block = a.count <= t->few_members ? a.rows <= t->lone_order
                                                     : is_crowded(q, a) || a.rows <= t->slab_order;
    if (a.count == 1 || !swaps_rows(q) || !one_block || !slab_kernel.fits(on(q), &job))
        return 0;
    const int64_t most = slab_elements(q, a.type, a.count) / a.rows;
    return a.cols <= most ? a.cols : most / 16 * 16;
}

static cudaError_t launch_slab(const queue *q, view a, pivots p)
{
    const batch_job job = panel_job(a, p);
    return slab_kernel.launch(on(q), &job);
}

static int64_t tile_width(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    if (a.count > 1 || swaps_rows(q) || a.rows > t->tile_rows)
        return 0;
    return a.rows <= t->tile_order ? a.cols : 4 * t->least_block;
}

static cudaError_t launch_tiles(const queue *q, view a, pivots p)
{
    return launch_getrf_tiles(on(q), a, a, p, false);
}

static int64_t short_width(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const bool suits = a.count <= t->few_members && swaps_rows(q) && a.rows <= t->short_rows;
    const int64_t most = suits ? short_panel_width(on(q), a) : 0;
    return a.cols <= most ? a.cols : most / t->triangle_leaf * t->triangle_leaf;
}

static cudaError_t launch_short(const queue *q, view a, pivots p)
{
    return launch_getrf_short_panel(on(q), a, p,
                                    a.count == 1 && a.cols >= tuned(q, a)->tiles_try_from);
}

static int64_t team_width(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const panel_plan plan = plan_panel(q, a);
    if (plan.rows == 0)
        return 0;
    const panel_kernels *kernels = kernels_for(a.type);
    const int64_t passes = plan.wide ? 1 : t->panel_passes / (a.count > t->few_members ? 2 : 1);
    int64_t width = min64(passes * kernels->pass_width(&plan), min64(t->panel_width, WIDEST_PANEL));
    while (width > 1 && kernels->shared_bytes(&plan, width) > on(q)->limits->shared_bytes)
        width /= 2;
    return width;
}

/* Gives a launch tags of its own. The slots are cleared before a call's first launch, so that a
 * graph's replay clears them too, and again whenever the tags run out. */
static grid_mail take_mail(const queue *q)
{
    cuda_state *s = state_of(q);
    if (s->mail.first_tag == 0) {
        check(q->engine, cudaMemsetAsync(s->mail.slots, 0, (size_t)s->mail_bytes, on(q)->stream),
              "clearing the panel kernel's mailbox");
        s->mail.first_tag = LAUNCH_TAGS;
    }
    const grid_mail mail = s->mail;
    s->mail.first_tag = (mail.first_tag + LAUNCH_TAGS) % ALL_TAGS;
    return mail;
}

static cudaError_t launch_team(const queue *q, view a, pivots p)
{
    panel_plan plan = plan_panel(q, a);
    /* A grid waits until all its blocks fit, so on a shared device it has one member. */
    const int64_t together = plan.kind != GRID  ? a.count
                             : q->shares_device ? 1
                                                : on(q)->limits->grid_blocks / plan.blocks;
    cudaError_t error = cudaSuccess;
    for (int64_t k = 0; k < a.count && error == cudaSuccess; k += together) {
        if (plan.kind == GRID)
            plan.mail = take_mail(q);
        error = kernels_for(a.type)->launch(
            on(q), &plan, some_members(a, k, min64(together, a.count - k)), member_pivots(p, k));
    }
    return error;
}

static int64_t tall_width(const queue *q, view a)
{
    return min64(WIDEST_TALL_PANEL, tuned(q, a)->panel_width);
}

/* Each member takes the whole device. */
static cudaError_t launch_tall(const queue *q, view a, pivots p)
{
    cudaError_t error = cudaSuccess;
    for (int64_t k = 0; k < a.count && error == cudaSuccess; k++)
        error = launch_getrf_tall_panel(on(q), some_members(a, k, 1), member_pivots(p, k),
                                        swaps_rows(q));
    return error;
}

/* The first row that has a width for a panel takes it. The last always has. */
static const struct row {
    const char *name;
    int64_t (*width)(const queue *q, view a);
    cudaError_t (*launch)(const queue *q, view a, pivots p);
} table[] = {
    {"slab_panel", slab_width, launch_slab},    /* a batch's, in shared memory */
    {"tile_panel", tile_width, launch_tiles},   /* one matrix's, without pivoting */
    {"short_panel", short_width, launch_short}, /* a few matrices', divided by columns */
    {"team_panel", team_width, launch_team},    /* divided by rows, in registers */
    {"tall_panel", tall_width, launch_tall},    /* in global memory */
};

static const struct row *row_for(const queue *q, view a)
{
    const struct row *r = table;
    while (r->width != tall_width && r->width(q, a) == 0)
        r++;
    return r;
}

int64_t cuda_panel_width(const queue *q, view a)
{
    return row_for(q, a)->width(q, a);
}

void cuda_getrf_panel(const queue *q, view a, pivots p)
{
    const struct row *r = row_for(q, a);
    if (stopped(q))
        return;
    note_kernel(q->engine, r->name);
    check(q->engine, r->launch(q, a, p), r->name);
}
