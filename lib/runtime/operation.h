/* What an operation is to the runtime: a list of operands and an ordered table of variants.
 *
 * `execute` picks the CPU or the GPU and a variant, reserves all workspace, and only then runs the
 * variant on one chunk of the batch after another, staging what it cannot use in place. */
#ifndef GPULU_OPERATION_H
#define GPULU_OPERATION_H

#include "band_shape.h"
#include "runtime/call.h"
#include "runtime/failures.h"
#include "runtime/queue.h"
#include "support/allocation.h"
#include "support/layout.h"

/* An index into a request's arrays, each of which has an entry for every member of A. The runtime
 * knows the roles of the first five. An operation names any others itself. */
typedef int operand;
enum {
    OPERAND_A, /* sets the type and the count; the only one that can be streamed */
    OPERAND_B,
    OPERAND_PIVOTS,
    OPERAND_INFO,   /* if the request lacks it, the runtime keeps one to find the failures */
    OPERAND_ACTIVE, /* a mask, which reaches the variants as the `skip` of a chunk's A */
    FIRST_OWN_OPERAND,
    OPERAND_COUNT = FIRST_OWN_OPERAND + 7
};

/* How an operation uses an operand. */
enum {
    READ = 1 << 0,
    WRITE = 1 << 1,
    BY_COLUMNS = 1 << 2, /* B's columns are independent: the variant calls for_each_piece */
    UNSTAGED = 1 << 3,   /* the variant reaches it through task_copy, wherever it is */
    MATRIX = 1 << 4,     /* as A and B are: on the device, it takes the call there */
    ONE_FOR_ALL = 1 << 5 /* it has one entry, not one for each member */
};

/* Which failed members get NaN as their solution or inverse. The others keep what they had. */
typedef enum nan_rule { NAN_NEVER, NAN_IF_NOT_FINITE, NAN_IF_FAILED } nan_rule;

typedef struct operation operation;
typedef struct task task;

/* A checked call. An operand that is absent is empty. */
typedef struct request {
    const operation *operation;
    array operands[OPERAND_COUNT];
    band_shape band; /* if it exists, A is its storage */
    gpulu_trans trans;
    gpulu_pivoting pivoting; /* of the factors that it makes, or whose determinant it takes */
    nan_rule nan_rule;
    int64_t top, left;     /* where X starts, if it is a block of a result */
    bool a_is_counted;     /* against the memory limit, since gpulu_matrix_create made it */
    bool pivots_unchecked; /* they are on the device, and the call cannot wait for them */
    bool resets_inactive;  /* A is plain, so members outside the mask have no pivots or info yet */
    first_failure failure; /* among the active members: what is known before the call, and after */
    int64_t inaccurate;    /* gesvx sets this to 1 + the first member that is not to be trusted */
} request;

/* The members being worked on, in the backend's memory. */
typedef struct chunk {
    int64_t first, count;
    view a, b;
    pivots p;
    int32_t *info;
    const int32_t *active; /* NULL without a mask */
} chunk;

/* What the variants of a call need. They run in turn, and so share all of it. */
typedef struct workspace_needs {
    workspace_query backend;
    int64_t rows;          /* of task->work; A's, unless a variant changes that */
    int64_t columns;       /* of task->work; there are fewer when memory is short, */
    int64_t least_columns; /* but no fewer than this */
    int64_t bytes;         /* at task->memory */
    int64_t member_bytes;  /* what each member adds to those, where that should limit a chunk */
    int64_t host_bytes;    /* at task->host_memory */
    uint64_t kernel_key;   /* differs between calls that look alike but launch other kernels */
    /* The bit 1 << OPERAND_A or B: this variant takes that operand on the device in any layout, or
     * as a selection. Unless all steps do, it is staged. */
    unsigned finds;
    bool waits;      /* for the device, so the call is never asynchronous */
    bool one_by_one; /* a chunk is one member */
    bool no_list;    /* members of A that are given by a list have to be staged */
    bool moves_a;    /* it stages A in and out itself */
} workspace_needs;

/* One way to do an operation: either its own three functions, or other operations in turn. */
typedef struct variant {
    const char *name;
    bool (*applies)(const task *t);
    /* Raises `needs` to what it takes for a chunk of t->chunk members. May be NULL. */
    void (*workspace)(const task *t, workspace_needs *needs);
    void (*run)(const task *t, const chunk *k);
    const operation *const *steps; /* ended by NULL */
} variant;

#define STEPS(...) ((const operation *const[]){__VA_ARGS__, NULL})

struct operation {
    unsigned operands[OPERAND_COUNT];
    /* For an operand that a request may lack: one member's shape, to be kept in the workspace. */
    view (*shapes[OPERAND_COUNT])(const request *r);
    const variant *variants; /* the first that applies runs; a row with no name ends them */
    /* flops and cpu_is_faster are NULL for an operation that makes one pass over A. Such a pass
     * runs where A is, since that is cheaper than moving A. */
    double (*flops)(const request *r);
    bool (*cpu_is_faster)(const tuning *gpu, const request *r); /* on host arrays */
    bool sets_last_path;
    bool takes_transpose; /* of a row-major A, with `trans` set, so that A is not staged */
    bool writes_a_twice;  /* so its first step must not send A back to the host */
};

/* Room for a few columns of each member, and for a permutation of its rows. */
typedef struct workspace {
    view columns;
    int32_t *map;
} workspace;

enum { MOST_STEPS = 6 };

/* A request, planned to fit the memory that there is. */
struct task {
    call *call;
    request *request;
    view a; /* the whole of A; only type and shape */
    executor *executor;
    queue queue;
    bool async; /* the call began so, though a host operand may since have made it wait */
    bool staged[OPERAND_COUNT];
    bool wants_vendor, fast_math, low_memory;
    bool streamed; /* A does not fit, and stays on the host */

    int steps;
    const variant *step[MOST_STEPS];
    workspace_needs needs;

    int64_t chunk; /* members at a time */
    int slots;     /* 2 if one chunk is staged while another is worked on */
    int64_t work_columns, b_columns, slab_columns, strip_columns;

    view buffers[2][OPERAND_COUNT]; /* for staged operands, by slot; a streamed A's is its slab */
    view strips[2];                 /* through which a streamed A is read */
    int32_t *skip[2]; /* under a mask: the inactive members of a chunk, and those with the failed */
    workspace work;
    void *memory;
    void *host_memory;
    int64_t bytes; /* of all the workspace */
    loan loan;     /* all the workspace, if the context borrows it */
};

/* Failed members are not its error: they are in r->failure. */
gpulu_status execute(call *c, request *r);
/* For a caller that could not get `bytes` before the request: the error names a figure that is
 * enough for both. */
gpulu_status refuse_with_whole_need(call *c, request *r, executor *short_of, int64_t bytes);
bool stays_on_cpu(const gpulu_context *context, const request *r);
/* Whether the request goes to the CPU, and may start without waiting for the GPU. */
bool runs_on_cpu_at_once(const call *c, const request *r);

/* ---- For variants ---- */

static inline bool in_core(const task *t)
{
    return !t->streamed;
}

static inline bool is_streamed(const task *t)
{
    return t->streamed;
}

static inline bool is_masked(const request *r)
{
    return !is_empty(r->operands[OPERAND_ACTIVE].v);
}

/* Whether the operation has this operand, and the caller has given no array for it. */
static inline bool is_absent(const request *r, operand which)
{
    return r->operation->operands[which] && is_empty(r->operands[which].v);
}

/* Whether running the operation updates r->failure. */
static inline bool finds_failures(const request *r)
{
    return r->operation->operands[OPERAND_INFO] & WRITE || is_masked(r);
}

static inline bool always(const task *t)
{
    (void)t;
    return true;
}

static inline bool vendor_applies(const task *t)
{
    return t->wants_vendor && !t->streamed;
}

static inline void raise_to(int64_t *need, int64_t least)
{
    *need = max64(*need, least);
}

/* Whether the task's backend can work on the array where it is. */
bool usable_in_place(const task *t, array a);

/* The chunk's members of the caller's own array. */
static inline array caller_part(const task *t, const chunk *k, operand which)
{
    return array_members(t->request->operands[which], k->first, k->count);
}

/* The chunk's entries of an operand that the runtime stages; NULL if the request lacks it. */
void *chunk_values(const task *t, const chunk *k, operand which);
/* A copy between any memories, ordered on the task's queue. */
void task_copy(const task *t, array target, array source);
/* Calls `body` on the chunk's B, or on one staged piece of its columns after another. */
void for_each_piece(const task *t, const chunk *k,
                    void (*body)(const task *t, const chunk *k, view piece));

#endif
