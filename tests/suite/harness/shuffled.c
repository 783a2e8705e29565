#include "shuffled.h"

#include <stdlib.h>
#include <string.h>

#include "backends/backend.h"
#include "check.h"
#include "random.h"
#include "testing.h"

/* How far each queue must have got. */
typedef struct point {
    queue_name lane;
    int64_t steps;
} point;

/* One deferred call, with room for the arguments of any. */
typedef struct step {
    void (*run)(const queue *q, const struct step *s); /* NULL for a wait */
    point after;
    gpulu_pivoting pivoting;
    view v[3];
    array target, source;
    pivots p;
    scaling by;
    product product;
    masking masking;
    estimation estimation;
    refinement refinement;
    batch_job job;
    band_job band;
    determinants determinants;
    int choice[2];
    int64_t number[3];
    const void *in;
    void *out[3];
    void *held; /* freed once it has run */
    struct step *next;
} step;

typedef struct lane {
    step *first, *last;
    int64_t enqueued, finished;
} lane;

/* Memory from `allocate`, which stands for a GPU's. */
typedef struct region {
    uintptr_t start, end;
    struct region *next;
} region;

typedef struct shuffler {
    engine real;
    region *regions;
    lane lanes[QUEUE_COUNT];
    point events[EVENT_POOL];
} shuffler;

static _Thread_local int64_t waits, wait_to_drop;

int64_t shuffled_waits(void)
{
    return waits;
}

void shuffled_drop_wait(int64_t nth)
{
    wait_to_drop = nth > 0 ? waits + nth : 0;
}

/* ---- The queues ---- */

static engine *real_engine(engine *e)
{
    shuffler *s = e->state;
    memcpy(s->real.tuning, e->tuning, sizeof e->tuning);
    return &s->real;
}

static queue real_queue(engine *e, queue_name name)
{
    const queue main = main_queue(real_engine(e));
    return sibling(&main, name);
}

static point end_of(const queue *q)
{
    const shuffler *s = q->engine->state;
    return (point){q->name, s->lanes[q->name].enqueued};
}

static bool reached(const shuffler *s, point p)
{
    return s->lanes[p.lane].finished >= p.steps;
}

static bool try_step(engine *e, queue_name name)
{
    shuffler *s = e->state;
    lane *l = &s->lanes[name];
    step *next = l->first;
    if (!next || !reached(s, next->after))
        return false;
    queue real = real_queue(e, name);
    real.pivoting = next->pivoting;
    if (next->run)
        next->run(&real, next);
    l->first = next->next;
    l->finished++;
    free(next->held);
    free(next);
    return true;
}

/* One queue at a time is favoured, and runs as far ahead as it may: races need a long lead. */
static void run_until(engine *e, point goal)
{
    int64_t favourite = random_turn_below(QUEUE_COUNT);
    int64_t patience = (int64_t)4 << random_turn_below(8);
    while (!reached(e->state, goal)) {
        if (random_turn_below(patience) == 0)
            favourite = random_turn_below(QUEUE_COUNT);
        if (try_step(e, (queue_name)favourite))
            continue;
        while (!try_step(e, (queue_name)random_turn_below(QUEUE_COUNT)))
            ;
    }
}

static void run_everything(engine *e)
{
    for (int name = 0; name < QUEUE_COUNT; name++)
        run_until(e, (point){(queue_name)name, ((shuffler *)e->state)->lanes[name].enqueued});
}

static void *allocate_or_stop(size_t bytes)
{
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        abort();
    return memory;
}

static void enqueue(const queue *q, step s)
{
    lane *l = &((shuffler *)q->engine->state)->lanes[q->name];
    step *kept = allocate_or_stop(sizeof *kept);
    *kept = s;
    kept->pivoting = q->pivoting;
    *(l->first ? &l->last->next : &l->first) = kept;
    l->last = kept;
    l->enqueued++;
}

static void record(const queue *q, event mark)
{
    ((shuffler *)q->engine->state)->events[mark] = end_of(q);
}

static void wait_for(const queue *q, event mark)
{
    if (++waits != wait_to_drop)
        enqueue(q, (step){.after = ((shuffler *)q->engine->state)->events[mark]});
}

static void await(engine *e, event mark)
{
    run_until(e, ((shuffler *)e->state)->events[mark]);
}

static void synchronize(const queue *q)
{
    run_until(q->engine, end_of(q));
}

/* ---- What acts at once ---- */

static gpulu_status open_engine(engine *e, int device)
{
    shuffler *s = allocate_or_stop(sizeof *s);
    *s = (shuffler){.real.backend = cpu_backend()};
    gpulu_status status = cpu_backend()->runtime->open(&s->real, device);
    if (status != GPULU_OK) {
        free(s);
        return status;
    }
    memcpy(e->tuning, s->real.tuning, sizeof e->tuning);
    e->state = s;
    return GPULU_OK;
}

static void close_engine(engine *e)
{
    run_everything(e);
    cpu_backend()->runtime->close(real_engine(e));
    free(e->state);
}

static void *allocate(engine *e, int64_t bytes, bool workspace)
{
    void *memory = cpu_backend()->runtime->allocate(real_engine(e), bytes, workspace);
    if (!memory)
        return NULL;
    shuffler *s = e->state;
    region *added = allocate_or_stop(sizeof *added);
    *added = (region){(uintptr_t)memory, (uintptr_t)memory + (size_t)bytes, s->regions};
    s->regions = added;
    return memset(memory, 0xff, (size_t)bytes);
}

/* Like cudaFree, it waits. */
static void release(engine *e, void *memory, int64_t bytes, bool workspace)
{
    run_everything(e);
    region **link = &((shuffler *)e->state)->regions;
    while ((*link)->start != (uintptr_t)memory)
        link = &(*link)->next;
    region *gone = *link;
    *link = gone->next;
    free(gone);
    cpu_backend()->runtime->release(real_engine(e), memory, bytes, workspace);
}

static bool is_ours(const queue *q, view v)
{
    uintptr_t address = is_empty(v) || v.list ? 0 : (uintptr_t)member(v, 0);
    for (const region *r = ((shuffler *)q->engine->state)->regions; r; r = r->next)
        if (address >= r->start && address < r->end)
            return true;
    return false;
}

static int64_t free_bytes(engine *e)
{
    return cpu_backend()->runtime->free_bytes(real_engine(e));
}

static gpulu_status prepare(engine *e, const workspace_query *d)
{
    return cpu_backend()->runtime->prepare(real_engine(e), d);
}

static int64_t scratch_bytes(engine *e, const workspace_query *d, char *base)
{
    return cpu_backend()->runtime->scratch(real_engine(e), d, base);
}

static int64_t panel_width(const queue *q, view a)
{
    const queue real = real_queue(q->engine, q->name);
    return real.lu->panel_width(&real, a);
}

static bool take_flag(engine *e, device_flag kind)
{
    return cpu_backend()->runtime->take_flag(real_engine(e), kind);
}

static void ignore_phase(const char *name)
{
    (void)name;
}

/* ---- What is deferred ---- */

#include "shuffled_operations.inc"

void shuffled_install(void)
{
    static const runtime_table runtime = {
        .space = SPACE_HOST,
        .open = open_engine,
        .close = close_engine,
        .allocate = allocate,
        .release = release,
        .free_bytes = free_bytes,
        .prepare = prepare,
        .scratch = scratch_bytes,
        .take_flag = take_flag,
        .record = record,
        .wait = wait_for,
        .await = await,
        .synchronize = synchronize,
        .phase = ignore_phase,
    };
    static const blas_table blas = {
        .copy = defer_copy,
        .fill = defer_fill,
        .scale = defer_scale,
        .convert = defer_convert,
        .reduce = defer_reduce,
        .gemm = defer_gemm,
        .trsm_left = defer_trsm_left,
        .trsm_right = defer_trsm_right,
        .trsv = defer_trsv,
    };
    static const lu_table lu = {
        .panel_width = panel_width,
        .getrf_panel = defer_getrf_panel,
        .laswp_trsm = defer_laswp_trsm,
        .pivot_map = defer_pivot_map,
        .gather = defer_gather,
        .permute = defer_permute,
        .exchange = defer_exchange,
        .clamp = defer_clamp,
        .apply_mask = defer_apply_mask,
        .compute_info = defer_compute_info,
        .det = defer_det,
        .estimate = defer_estimate,
        .refine = defer_refine,
        .takes_batch = takes_batch,
        .run_batch = defer_batch,
        .takes_band = takes_band,
        .run_band = defer_band,
    };
    static const backend tables = {&runtime, &blas, &lu};
    context_replace_cpu_backend(&tables);
}
