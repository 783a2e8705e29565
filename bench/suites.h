/* What is measured, against what, and the targets. */
#ifndef GPULU_BENCH_SUITES_H
#define GPULU_BENCH_SUITES_H

#include "options.h"
#include "trial.h"

enum { MOST_PEERS = 3, MOST_SIZES = 23, ALL_COLUMNS = -1 };

/* What M means in a size NxM. Without M, TABLE_MEMBERS is the count of the nearest order in the
 * suite "table", and FILLING_MEMBERS as many as fit in 1000 MB. A series of every order changes
 * from the first to the second above order 160. */
typedef enum second_size {
    COLUMNS,
    LEADING_DIMENSION,
    MEMBERS,
    TABLE_MEMBERS,
    FILLING_MEMBERS,
    LOG_CONDITION
} second_size;

/* Targets are for the peer's time over gpulu's; 0 is none. */
typedef struct rival {
    const contender *who;
    double mean_target, least_target;
} rival;

/* Targets for the faster peer's time over gpulu's; 0 is none. A series that has such targets is
 * reported by summary.c, at the end of the run. */
typedef struct batch_targets {
    double mean, least; /* in d */
    double least_in_other_types;
} batch_targets;

/* A suite's case: problems of one kind, summed up together. */
typedef struct series {
    const char *suite, *name;
    const char *types;
    size sizes[MOST_SIZES]; /* ends with n = 0 */
    int64_t nrhs;           /* or ALL_COLUMNS */
    int64_t every_order_to; /* also takes each order from 2 to this, and checks only a sample */
    const contender *subject;
    rival peers[MOST_PEERS];
    batch_targets targets;
    double residual_ratio;  /* the most allowed over the first peer's; 0: any */
    double workspace_share; /* the target from n = 8192 up; 0: none */
    operation operation;
    matrix_kind kind;
    second_size second;
    bool open;       /* takes the sizes that no case of the suite lists */
    bool from_files; /* of the command line, and has no sizes */
    bool on_host;
    bool unit_vectors;
    bool transposed;
    bool unequal;
    bool listed;
    bool errors_only; /* one run on a known solution, not timed */
    bool must_fall_back;
} series;

/* The series that SUITE, SUITE:CASE or "all" names after `previous` (NULL: the first), or NULL. */
const series *suites_next(const char *name, const series *previous);
bool suites_know(const char *name);
void suites_list(void);

/* Whether the series, run under this name, takes this type and size. */
bool series_takes(const series *s, const char *name, gpulu_type type, size wanted);
problem series_problem(const series *s, gpulu_type type, size chosen);

#endif
