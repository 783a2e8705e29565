/* One contender at work on one problem. */
#ifndef GPULU_BENCH_TRIAL_H
#define GPULU_BENCH_TRIAL_H

#include <stdio.h>

#include "array.h"

typedef enum operation {
    FACTOR,           /* getrf */
    INVERT,           /* getrf and the inverse */
    SOLVE,            /* getrs, with the factors made beforehand */
    INVERT_FACTORS,   /* getri, with the factors made beforehand; only in gpulu */
    FACTOR_AND_SOLVE, /* gesv */
    MULTIPLY,         /* gemm */
    UPDATE            /* getrf's C -= A B, UPDATE_REPEATS times without a pause */
} operation;

/* So many updates in a row bring the GPU to its power limit, as a large getrf does. */
enum { UPDATE_REPEATS = 32 };

/* Partial pivoting swaps no row of a SHIFTED or a SPHERE matrix. */
typedef enum matrix_kind { UNIFORM, SHIFTED, SPHERE } matrix_kind;

typedef struct problem {
    operation operation;
    gpulu_type type;
    int64_t rows, cols, ld, count, nrhs;
    matrix_kind kind;
    double condition;                 /* unless 0, `kind` is ignored */
    const struct matrix_market *file; /* unless NULL, `kind` is ignored */
    const char *file_name;
    bool on_host;
    bool unit_vectors;   /* b is the identity's first columns */
    bool transposed;     /* getrs solves with the transpose */
    bool known_solution; /* b is made from a random x, and is not random itself */
    bool unequal;        /* the members' orders are uniform from 1 to rows */
    bool listed;         /* a list names the members, even if there is only one */
    bool sampled;        /* only the first and last members are checked */
} problem;

static inline bool is_product(const problem *p)
{
    return p->operation == MULTIPLY || p->operation == UPDATE;
}

typedef struct trial trial;

/* A library. `prepare` and `finish` are outside the timing; `execute` returns with the work done.
 * Those that return false have set the trial's failure. */
typedef struct library {
    bool (*prepare)(trial *t);
    bool (*execute)(trial *t);
    void (*finish)(trial *t);
    bool inverts_into_b; /* by solving A X = I */
    /* Whether it is installed, and has a routine for the problem. NULL: always. */
    bool (*takes)(const problem *p);
} library;

extern const library gpulu_library;
extern const library nvidia_library;
extern const library nvidia_refined_library;
extern const library magma_library;
extern const library magma_single_library;
extern const library openblas_library;
extern const library baseline_library;
extern const library streams_library;

/* How gpulu is given a listed batch. */
typedef enum list_use {
    KEPT_HANDLES,
    BATCHED_CALLS,
    NEW_HANDLES, /* made by gpulu_matrix_wrap_list in each run, and destroyed */
    COPIED_LISTS /* the same with gpulu_matrix_wrap_pointers */
} list_use;

/* A library and how it is set up. */
typedef struct contender {
    const char *name;
    const library *library;
    gpulu_backend backend;
    const char *profile; /* GPULU_PROFILE; NULL leaves it as it is */
    list_use lists;
    bool async;         /* it enqueues, and then waits */
    bool drop_in;       /* NVIDIA's names are those of libgpulu_cusolver */
    bool narrow_pivots; /* cusolverDn?getrf and getrs, instead of Xgetrf and Xgetrs */
    bool no_pivoting;
    bool by_block; /* gpulu_getri_block gives the inverse, or the top square of the solution */
    bool fast_math;
    bool refined;        /* gpulu_solve_refined */
    bool expert;         /* gpulu_gesvx */
    bool in_half;        /* cusolverDnIRSXgesv factors in half precision, not in single */
    bool quarter_memory; /* limited to a quarter of the matrix */
    bool masked;         /* works on a tenth of the members */
    bool matinv;         /* cuBLAS inverts with matinvBatched where it can */
    bool loose_inverse; /* its inverse promises no small residual, and need only be roughly right */
} contender;

enum { FAILURE_LENGTH = 400, KERNELS_LENGTH = 96 };

struct trial {
    problem problem;
    const contender *who;
    gpulu_context *context;
    array original_a, original_b;
    /* On the device. For a problem on the host, the results are copied here to be checked. */
    array a, b;
    array corner; /* of the inverse, where the problem is to solve for unit vectors */
    void *pivots; /* NULL for a library that writes none */
    int pivot_bytes;
    int32_t *info;
    void *host_a, *host_b, *host_pivots;
    void **a_list, **b_list; /* the members of a and b, listed on the device */
    gpulu_matrix *matrix, *right_side, *solution, *block;
    int32_t iterations;
    char kernels[KERNELS_LENGTH]; /* of gpulu's last timed call */
    char failure[FAILURE_LENGTH];
};

/* Sets the trial's failure unless the status is 0, which is success in every peer and in CUDA. */
static inline bool call_succeeded(trial *t, const char *call, int status)
{
    if (status != 0)
        (void)snprintf(t->failure, sizeof t->failure, "%s returned %d", call, status);
    return status == 0;
}

/* c = a b by cuBLAS. */
bool nvidia_multiply(array a, array b, array c);

/* Generates the input that the following trials copy. */
void problem_generate(const problem *p);
double problem_flops(const problem *p);
size_t problem_bytes(const problem *p);

/* A trial with its input in place, on the leading `order` rows and columns (0: all). */
trial trial_open(const problem *p, const contender *who, int64_t order);
/* Puts back the input that a run overwrites, and waits for the device. */
void trial_restore(trial *t);
/* After `finish`: the scaled residual of the last run. */
double trial_residual(trial *t);
/* After `finish`: whether one matrix's pivots on the device are other than 1, 2, 3, ... */
bool trial_swapped_rows(const trial *t);
double trial_forward_error(const trial *t);

#endif
