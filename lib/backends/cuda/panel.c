/* Chooses the shape of the panel kernel for a panel, and launches it. */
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

static panel_plan plan_panel(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const device_limits *limits = on(q)->limits;
    /* A cluster starts only when that many neighbouring multiprocessors are free at once. */
    const int64_t cluster = min64(min64(t->cluster_blocks, limits->cluster_blocks),
                                  q->shares_device ? SHARED_CLUSTER_BLOCKS : INT32_MAX);
    /* A batch that fills the device gains nothing from more blocks a member. Nor does one whose
     * members would take turns in a grid. */
    const bool crowded = a.count * ceil_div(a.rows, PANEL_THREADS) > limits->multiprocessors ||
                         (a.count > 1 && cluster == 0 && q->shares_device);
    const int64_t threads =
        a.count > 1 ? PANEL_THREADS : max64(t->panel_threads, LEAST_PANEL_THREADS);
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
    const int64_t short_bytes = query->panels && a.count == 1 && !query->low_memory
                                    ? short_panel_bytes(a.type, rows, min64(rows, a.cols))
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

/* The most columns that the short panel kernel should take; 0 if it is not for this panel. */
static int64_t short_width(const queue *q, view a)
{
    const tuning *t = tuned(q, a);
    const bool suits = a.count == 1 && swaps_rows(q) && a.rows <= t->short_rows;
    const int64_t most = suits ? short_panel_width(on(q), a) : 0;
    return a.cols <= most ? a.cols : most / t->triangle_leaf * t->triangle_leaf;
}

static bool suits_tiles(const queue *q, view a)
{
    return a.count == 1 && !swaps_rows(q) && a.rows <= tuned(q, a)->tile_rows;
}

/* Whether a batch's panels are factored in shared memory. */
static bool suits_strips(const queue *q, view a)
{
    return a.count > 1 && swaps_rows(q) && a.cols <= tuned(q, a)->on_chip_order &&
           fits_by_strips(on(q), a, 0);
}

int64_t cuda_panel_width(const queue *q, view a)
{
    if (suits_strips(q, a))
        return a.cols;
    const tuning *t = tuned(q, a);
    if (suits_tiles(q, a))
        return a.rows <= t->tile_order ? a.cols : 4 * t->least_block;
    const int64_t short_columns = short_width(q, a);
    if (short_columns > 0)
        return short_columns;
    const panel_plan plan = plan_panel(q, a);
    if (plan.rows == 0)
        return min64(WIDEST_TALL_PANEL, t->panel_width);
    const panel_kernels *kernels = kernels_for(a.type);
    const int64_t passes = plan.wide ? 1 : t->panel_passes / (a.count > 1 ? 2 : 1);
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

static void launch_panel(const queue *q, view a, pivots p)
{
    panel_plan plan = plan_panel(q, a);
    const bool is_tall = plan.rows == 0;
    const bool in_grid = !is_tall && plan.kind == GRID;
    /* A tall member takes the whole device. A grid waits until all its blocks can be resident, so
     * on a shared device it has one member too. */
    const int64_t together = is_tall || (in_grid && q->shares_device) ? 1
                             : in_grid ? on(q)->limits->grid_blocks / plan.blocks
                                       : a.count;
    for (int64_t k = 0; k < a.count && !stopped(q); k += together) {
        const view some = some_members(a, k, min64(together, a.count - k));
        const pivots swaps = member_pivots(p, k);
        if (in_grid)
            plan.mail = take_mail(q);
        check(q->engine,
              is_tall ? launch_getrf_tall_panel(on(q), some, swaps, swaps_rows(q))
                      : kernels_for(a.type)->launch(on(q), &plan, some, swaps),
              "the panel kernel");
    }
}

void cuda_getrf_panel(const queue *q, view a, pivots p)
{
    if (stopped(q))
        return;
    if (suits_strips(q, a)) {
        check(q->engine, launch_by_strips(on(q), a, p, NULL, nothing_like(a)), "the strip kernel");
        return;
    }
    if (suits_tiles(q, a)) {
        check(q->engine, launch_getrf_tiles(on(q), a, a, p, false), "the tile kernel");
        return;
    }
    if (a.cols <= short_width(q, a)) {
        const bool tries = a.cols >= tuned(q, a)->tiles_try_from;
        check(q->engine, launch_getrf_short_panel(on(q), a, p, tries), "the short panel kernel");
        return;
    }
    launch_panel(q, a, p);
}
