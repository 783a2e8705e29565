/* What a backend provides, in three tables: its runtime, its BLAS and its LU kernels.
 *
 * A function that takes a queue only enqueues its work. It acts on every member of its views, which
 * lie in the backend's memory and may be empty. It returns no error: the first failure is kept in
 * engine->status, and the algorithms stop when they see it.
 *
 * A GPU backend finds the members of a selection in copy, scale, reduce, compute_info, det,
 * estimate and trsv's triangle, and those of any view in run_batch and run_band. */
#ifndef GPULU_BACKEND_H
#define GPULU_BACKEND_H

#include "backends/band.h"
#include "backends/operands.h"
#include "backends/refinement.h"
#include "support/families.h"
#include "support/fp_env.h"
#include "tuning.h"

typedef struct engine engine;
typedef struct queue queue;

/* MAIN is the caller's stream. Work on the others starts after it and is joined back into it. */
typedef enum queue_name { QUEUE_MAIN, QUEUE_PANEL, QUEUE_SWAP, QUEUE_COPY, QUEUE_COUNT } queue_name;

/* An index into the engine's pool of events. */
typedef int event;
enum { EVENT_POOL = 12, NO_EVENT = -1 };

/* What gemm may do with large products. */
typedef enum precision {
    PRECISION_FULL,
    PRECISION_FAST,         /* split, three-multiplication or emulated products */
    PRECISION_EQUILIBRATED, /* the same, in the LU of a matrix whose rows and columns have norm 1 */
    PRECISION_HALF          /* in such an LU, products whose operands keep 11 bits */
} precision;

/* c = alpha * op(a) * b + beta * c. It does not look at skip. */
typedef struct product {
    gpulu_trans trans;
    double alpha;
    view a, b;
    double beta;
    view c;
} product;

/* A real number as a BLAS wants it for a type. A real scalar is the start of a complex one. */
typedef union typed_scalar {
    _Alignas(16) double in_double[2];
    float in_single[2];
} typed_scalar;

static inline typed_scalar scalar_of(datatype type, double value)
{
    return is_double(type) ? (typed_scalar){.in_double = {value}}
                           : (typed_scalar){.in_single = {(float)value}};
}

/* What a call is about to ask of the backend, so that it gets ready before anything is written. */
typedef struct workspace_query {
    view a;                 /* the largest matrices worked on at once; only type and shape */
    int64_t right_sides;    /* columns solved for at once */
    int64_t transfer_bytes; /* the largest copy between host and backend */
    bool gemm, panels, vendor;
    bool lists;    /* some members are given by a list of pointers */
    bool splits;   /* fast math on single precision, */
    bool emulates; /* and on double */
    bool low_memory;
    bool capturing;   /* so no library may be started */
    queue_name queue; /* on which it starts */
} workspace_query;

/* Memory that is ordered on the main queue: taking it and giving it back wait for nothing. */
typedef struct loan {
    char *data;
    struct graph_block *graph; /* if it was taken during a capture, whose graph then keeps it */
} loan;

typedef struct runtime_table {
    memory_space space; /* of what `allocate` returns */
    int64_t headroom;   /* bytes of it to leave free, for the kernels that a call may load */

    /* `open` sets engine->state and the tuning, and a GPU's traits. */
    gpulu_status (*open)(engine *e, int device);
    void (*close)(engine *e);
    /* NULL if there is no room. Workspace is memory whose address the caller never sees. */
    void *(*allocate)(engine *e, int64_t bytes, bool workspace);
    void (*release)(engine *e, void *memory, int64_t bytes, bool workspace);
    int64_t (*free_bytes)(engine *e);
    gpulu_status (*prepare)(engine *e, const workspace_query *query);
    /* The bytes of scratch that the call needs. Unless `base` is NULL, they are there. */
    int64_t (*scratch)(engine *e, const workspace_query *query, char *base);
    bool (*take_flag)(engine *e, device_flag flag); /* reads and clears it */

    /* As in CUDA, a wait is for the latest record made before it. */
    void (*record)(const queue *q, event mark);
    void (*wait)(const queue *q, event mark);
    void (*await)(engine *e, event mark); /* the host waits */
    void (*synchronize)(const queue *q);
    void (*phase)(const char *name); /* names a range in a profile; NULL ends it */

    /* Only a GPU backend has the functions below. The first three need no engine, and do not start
     * CUDA. */
    int (*current_device)(void);
    bool (*reaches_pageable)(int device); /* whether kernels can write malloc's memory */
    void (*await_default_stream)(int device);

    bool (*is_alive)(const engine *e); /* its CUDA context */
    /* Whether it works in the CUDA context that `open` would now choose for this thread. */
    bool (*serves)(const engine *e, int device);
    /* Makes its CUDA context current. `previous` is what to give to `leave`. */
    gpulu_status (*enter)(engine *e, void **previous, bool *capturing);
    void (*leave)(const engine *e, void *previous);
    gpulu_status (*set_stream)(engine *e, void *stream);
    /* set_stream for an engine whose workspace is always a loan. The last stream is not waited for,
     * and may be gone. False if the other queues still have work for that one, unless the new work
     * `may_queue` behind it; or if they are part of another stream's capture. */
    bool (*try_stream)(engine *e, void *stream, bool may_queue);
    /* Lets this thread allocate and query while streams are being captured, until restore_capture
     * is given the result. Neither needs an engine. */
    int (*relax_capture)(void);
    void (*restore_capture)(int mode);
    gpulu_status (*borrow)(engine *e, int64_t bytes, loan *taken);
    /* A graph's loan may be given back outside any call. */
    void (*give_back)(engine *e, loan *taken);
    void (*trim_loans)(engine *e);      /* frees what its device keeps for later loans */
    void (*close_libraries)(engine *e); /* `prepare` opens them again */
} runtime_table;

typedef struct blas_table {
    /* Between any memories, padding a selection. On return a source in SPACE_HOST may be reused,
     * and a target there is complete; in any other space that takes a synchronize. target.v.skip is
     * obeyed when both are in the backend's memory. */
    void (*copy)(const queue *q, array target, array source);
    /* With NaN, a GPU backend takes any layout. */
    void (*fill)(const queue *q, view a, filling with);
    void (*scale)(const queue *q, view a, const void *alpha);
    /* target = or += the scaled source, in target's precision. */
    void (*convert)(const queue *q, view target, view source, scaling by, bool add);
    void (*reduce)(const queue *q, view a, axis along, reduction kind, scaling by, double *results);
    void (*gemm)(const queue *q, product p);
    /* b = inv(op(t)) * b, and b = b * inv(t), up to order triangle_leaf. They obey b.skip.
     * Where solves_wide holds, the order may be up to wide_triangle; in other batches, that of
     * trsm_left may be up to batch_triangle. */
    void (*trsm_left)(const queue *q, triangle part, gpulu_trans trans, view t, view b);
    void (*trsm_right)(const queue *q, triangle part, view t, view b);
    /* trsm_left for a triangle of any order and up to few_columns columns. */
    void (*trsv)(const queue *q, triangle part, gpulu_trans trans, view t, view b);
} blas_table;

typedef struct lu_table {
    int64_t (*panel_width)(const queue *q, view a);
    /* Factors a block no wider than panel_width or than its height, swapping within it. This and
     * laswp_trsm may leave out the members that are skipped. */
    void (*getrf_panel)(const queue *q, view a, pivots p);
    /* Swaps the rows of `left` and `right`, then solves with the leaf l on the top of `right`. */
    void (*laswp_trsm)(const queue *q, view left, view l, view right, pivots p);
    /* After the swaps, row i is the old row map[i]; with `undo`, after undoing them. On the GPU,
     * this and run_batch treat a pivot that is out of range as `clamp` does. */
    void (*pivot_map)(const queue *q, pivots p, int64_t rows, int64_t count, bool undo,
                      int32_t *map);
    /* Row or column i of target is row or column map[i] of source. It obeys target.skip. */
    void (*gather)(const queue *q, view target, view source, axis along, const int32_t *map);
    /* The same in place, through `spare`. On the GPU, lines that stay cost no traffic. */
    void (*permute)(const queue *q, view a, view spare, axis along, const int32_t *map);
    void (*exchange)(const queue *q, exchange move, view a, view copy);
    /* Forces integers into [low, high]; with `report`, having to do so raises FLAG_BAD_PIVOT. */
    void (*clamp)(const queue *q, int32_t *target, const int32_t *source, int64_t length,
                  int32_t low, int32_t high, bool report);
    void (*apply_mask)(const queue *q, masking m);
    /* Writes each member's info, and raises FLAG_FAILED_MEMBER for any but 0. Elimination carries
     * NaN and infinity to the diagonal, or to the last row or column of a rectangle, so in factors
     * of our own making only those are read; `whole` reads everything. The GPU obeys lu.skip. */
    void (*compute_info)(const queue *q, view lu, bool whole, int32_t *info);
    void (*det)(const queue *q, view lu, pivots p, const int32_t *info, determinants out);
    void (*estimate)(const queue *q, const estimation *e); /* one step of estimator.h */
    void (*refine)(const queue *q, const refinement *r);   /* one stage of refinement.h */

    /* Whether one kernel does the job, of which only the shapes are read; and that kernel. */
    bool (*takes_batch)(const queue *q, const batch_job *job);
    void (*run_batch)(const queue *q, const batch_job *job);

    /* The same for bands. It is asked about getrf and getrs, and must take every other job. */
    bool (*takes_band)(const queue *q, const band_job *job);
    void (*run_band)(const queue *q, const band_job *job);

    /* After a solve with factors that nobody has checked, does what batch_job's `checks` does. Only
     * a GPU backend has this and the next. */
    void (*check_solution)(const queue *q, view lu, view x, int32_t *info);
    /* Writes the pivots of a's members, or `wide` from them. */
    void (*convert_pivots)(const queue *q, pivot_conversion how, view a, pivots p, int64_t *wide);

    /* The vendor's own. NULL if there is none. */
    void (*vendor_getrf)(const queue *q, view a, pivots p);
    void (*vendor_getrs)(const queue *q, view lu, pivots p, gpulu_trans trans, view b);
} lu_table;

typedef struct backend {
    const runtime_table *runtime;
    const blas_table *blas;
    const lu_table *lu;
} backend;

const backend *cpu_backend(void);
/* NULL in a build without CUDA. */
const backend *cuda_backend(void);

/* Progress through one call, in floating-point operations. */
typedef struct meter {
    gpulu_progress callback;
    void *user;
    fp_env *caller_fp; /* in which the callback runs */
    double total, done;
    event mark;
    double marked;   /* what is done when `mark` is reached */
    double reported; /* the last fraction given to the callback */
} meter;

/* A backend at work for one context. */
struct engine {
    const backend *backend;
    void *state;
    bool has_devices;          /* CUDA has some, even if `open` failed */
    bool may_be_busy;          /* a call has returned without waiting for its work */
    int64_t library_bytes;     /* of device memory, that cuBLAS and cuSOLVER hold for it */
    const gpu_traits *profile; /* GPULU_PROFILE, or NULL; set before `open` */
    gpu_traits traits;
    tuning tuning[4];
    gpulu_status status;
    unsigned events_taken; /* a bit for each event of the pool */
    meter meter;
    char kernels[96]; /* the batch and panel kernels of this call, joined by + */
};

/* Where work goes, and how it may be computed. It is a value: copy it to change a parameter. */
struct queue {
    engine *engine;
    const runtime_table *runtime;
    const blas_table *blas;
    const lu_table *lu;
    queue_name name;
    precision precision;
    /* With GPULU_PIVOTING_NONE the kernels that factor take the diagonal as it comes, and give a
     * zero pivot multipliers of zero. The algorithms then leave out all swaps. */
    gpulu_pivoting pivoting;
    bool shares_device; /* with kernels that hold multiprocessors for long */
};

static inline queue main_queue(engine *e)
{
    const backend *b = e->backend;
    const queue q = {
        e, b->runtime, b->blas, b->lu, QUEUE_MAIN, PRECISION_FULL, GPULU_PIVOTING_PARTIAL, false};
    return q;
}

static inline queue sibling(const queue *q, queue_name name)
{
    queue other = *q;
    other.name = name;
    return other;
}

static inline queue with_precision(const queue *q, precision wanted)
{
    queue other = *q;
    other.precision = wanted;
    return other;
}

static inline bool swaps_rows(const queue *q)
{
    return q->pivoting == GPULU_PIVOTING_PARTIAL;
}

static inline const tuning *tuned(const queue *q, view v)
{
    return &q->engine->tuning[v.type];
}

static inline bool stopped(const queue *q)
{
    return q->engine->status != GPULU_OK;
}

/* A view in the backend's own memory, as an argument for a copy. */
static inline array resident(const queue *q, view v)
{
    return in_space(v, q->runtime->space);
}

#endif
