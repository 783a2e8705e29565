/* Matrix handles. */
#ifndef GPULU_MATRIX_H
#define GPULU_MATRIX_H

#include "api/checks.h"
#include "ops/ops.h"
#include "ops/unequal.h"
#include "support/rectangles.h"

/* What the handle of a batch of unequal members knows of them. */
typedef struct unequal_shapes {
    member_table table;
    uint64_t id;         /* no other handle has had it */
    uint64_t partner;    /* the id of the last handle found to have the same rows */
    int64_t common_rows; /* -1 unless all have as many */
    int64_t pivot_count;
    int64_t first_rectangle; /* -1 if all are square */
} unequal_shapes;

/* A matrix and its views. */
typedef struct family {
    int64_t handles;
    rectangle_node *factored; /* the places of those that a write would make plain */
} family;

struct gpulu_matrix {
    gpulu_context *context;
    array a;
    band_shape band;        /* if it exists, a is its storage */
    void **host_list;       /* the members' addresses, if it has copied a list */
    allocation storage;     /* the elements if it was created, or the list on the device */
    unequal_shapes *shapes; /* NULL unless the members differ; then a has -1 rows and columns */
    bool created, made_in_capture;
    /* A matrix and its views share host_list and storage, which the last of them frees. */
    family *family;       /* NULL until there is a view */
    rectangle_node place; /* of a member, within the matrix that is no view */
    array active;         /* the caller's mask; empty if there is none */

    allocation record; /* info, then pivots: on the device if the elements are, else on the host */
    loan graph_record; /* instead, if the handle was made and first factored during a capture */
    array given_pivots, given_info; /* the caller's, which replace the record's unless empty */
    bool factored;                  /* only matrix_set_factored changes it */
    bool has_info;
    bool in_graph; /* a replay can change the info at any time */
    first_failure failure;
    gpulu_pivoting pivoting; /* NONE if any member's factors may have been made so */
};

gpulu_status matrix_call_begin(call *c, const char *function, const gpulu_matrix *m,
                               const char *name);

/* Of the matrix itself, and -1 if its members differ. */
static inline int64_t matrix_rows(const gpulu_matrix *m)
{
    return m->band.exists ? m->band.rows : m->a.v.rows;
}

/* Whether only kernels know where its members are. */
static inline bool has_device_list(const gpulu_matrix *m)
{
    return m->a.v.list && !m->host_list;
}

/* With a device list, its members have their shape but no address. */
batch matrix_batch(const gpulu_matrix *m);
/* Member k as a single matrix. With a device list it waits, to read the address. */
gpulu_status matrix_member(call *c, const gpulu_matrix *m, int64_t k, array *found);
/* Whose memory holds the record. */
executor *record_executor(const gpulu_matrix *m);
array matrix_info(const gpulu_matrix *m);
array matrix_pivots(const gpulu_matrix *m);
/* Makes room for info and pivots, which `op` is about to write. b is its B, or NULL. */
gpulu_status matrix_reserve_record(call *c, gpulu_matrix *m, const operation *op,
                                   const gpulu_matrix *b);
request matrix_request(const gpulu_matrix *m, const operation *op);
/* `execute`, for a request on a and b of any kind. b may be NULL. */
gpulu_status matrix_execute(call *c, request *r, const gpulu_matrix *a, const gpulu_matrix *b);
void matrix_set_factored(gpulu_matrix *m, bool factored);
/* Updates the handle after a request that wrote its info. */
void matrix_note_factors(const call *c, gpulu_matrix *m, const request *r, gpulu_status status);

gpulu_status require_factored(const gpulu_matrix *m, const char *name);
gpulu_status require_one_shape(const gpulu_matrix *m, const char *name);
gpulu_status require_dense(const gpulu_matrix *m, const char *name);
gpulu_status require_square(const gpulu_matrix *m, const char *name);
/* b is dense, and has a's context, type and count. */
gpulu_status require_alike(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                           const char *b_name);
/* Refuses them if one member of each overlaps: the first among a's largest. Device lists are not
 * read. The two have one count. */
gpulu_status require_handles_apart(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                                   const char *b_name);
/* b can be a right-hand side for a. */
gpulu_status require_partner(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                             const char *b_name);

/* Whether a call that ends with this status has written anything. */
static inline bool may_have_written(gpulu_status status)
{
    return status < GPULU_INVALID_ARGUMENT || status > GPULU_UNAVAILABLE;
}

#endif
