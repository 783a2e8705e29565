/* Which calls gpulu takes. It only notices a bad argument: the program's ScaLAPACK then gets the
 * call, and reports the argument through pxerbla with the info that it has always given. */
#include <string.h>

#include "backends/devices.h"
#include "runtime/defaults.h"
#include "runtime/environment.h"
#include "scalapack/distributed.h"
#include "scalapack/settings.h"
#include "support/error.h"

static gpulu_status decline_if(bool condition, const char *reason)
{
    return condition ? FAIL(GPULU_UNAVAILABLE, "%s", reason) : GPULU_OK;
}

static bool is_sound(const submatrix *s, int rows, int cols)
{
    const int positions[] = {1, 2, 6}; /* as in getrf; they only choose which negative info */
    int info = 0;
    chk1mat_(&rows, &positions[0], &cols, &positions[1], &s->i, &s->j, &s->desc, &positions[2],
             &info);
    return info == 0;
}

/* A has square blocks and starts on one. B's rows lie where A's do. */
static bool has_valid_arguments(const grid *g, const scalapack_call *c)
{
    const int size = c->a.desc.row_block;
    if (!is_sound(&c->a, c->m, c->n) || c->a.desc.col_block != size || (c->a.i - 1) % size != 0 ||
        (c->a.j - 1) % size != 0)
        return false;
    if (c->routine == GETRF || c->routine == GETRI)
        return true;
    return c->trans != '\0' && strchr("NnTtCc", c->trans) &&
           c->b.desc.context == c->a.desc.context && is_sound(&c->b, c->n, c->nrhs) &&
           c->b.desc.row_block == size && (c->b.i - 1) % size == 0 &&
           holder_of(matrix_b(g, c).rows, 0) == holder_of(matrix_a(g, c).rows, 0);
}

/* In double precision, a GPU with weak FP64 needs a larger order. */
static gpulu_status check_size_for_gpu(const scalapack_call *c, int64_t n)
{
    gpulu_backend wanted = GPULU_BACKEND_AUTO;
    int device = 0;
    int ratio = 2;
    TRY(read_backend_variable(&wanted));
    if (!is_double(c->type) || wanted == GPULU_BACKEND_CPU)
        return GPULU_OK;
    TRY(default_device(&device));
    TRY(read_fp64_ratio(device, &ratio));
    return decline_if(!reaches_order(n, drop_in_settings()->rule_order, ratio),
                      "size rule for weak FP64");
}

static gpulu_status check_size(const scalapack_call *c)
{
    const scalapack_settings *s = drop_in_settings();
    const int64_t n = min64(c->m, c->n);
    /* ScaLAPACK has its own rule for the pivot of an array with one row. */
    TRY(decline_if(n == 0 || c->a.desc.rows == 1 || (c->routine == GETRS && c->nrhs == 0),
                   "nothing to compute"));
    if (s->min_n >= 0)
        return decline_if(n < s->min_n, "below GPULU_LAPACK_MIN_N");
    TRY(decline_if(n < s->rule_order || (c->routine == GETRS && c->nrhs < s->rule_right_sides),
                   "size rule"));
    return check_size_for_gpu(c, n);
}

static gpulu_status check_on_this_rank(const grid *g, const scalapack_call *c)
{
    TRY(decline_if(!has_valid_arguments(g, c), "a bad argument"));
    TRY(decline_if(c->lwork == -1 || c->liwork == -1, "a workspace query"));
    return check_size(c);
}

static gpulu_status check_ranks_match(const grid *g, const scalapack_call *c)
{
    const descriptor *a = &c->a.desc;
    const descriptor *b = &c->b.desc;
    const int upper_case_trans = c->trans & ~('a' - 'A');
    const int own[] = {upper_case_trans, c->m,          c->n,         c->nrhs,      c->a.i,
                       c->a.j,           a->rows,       a->cols,      a->row_block, a->row_source,
                       a->col_source,    c->b.i,        c->b.j,       b->rows,      b->cols,
                       b->col_block,     b->row_source, b->col_source};
    int largest[sizeof own / sizeof *own];
    MPI_Allreduce(own, largest, sizeof own / sizeof *own, MPI_INT, MPI_MAX, g->comm);
    return decline_if(memcmp(own, largest, sizeof own) != 0, "arguments differ between ranks");
}

/* gpulu uses none of getri's workspace, but checks its size as ScaLAPACK would, so that a call is
 * valid or not whoever serves it. The query also leaves the sizes in work[0] and iwork[0]. */
static gpulu_status check_workspace(const grid *g, const scalapack_call *c)
{
    scalapack_call query = *c;
    query.lwork = query.liwork = -1;
    host_run(&query);
    /* Compute the least lwork here: in single precision, work[0] holds it rounded. */
    const distributed a = matrix_a(g, c);
    const int64_t least = local_entries(&a).rows * a.cols.block;
    return decline_if(c->lwork < least || c->liwork < *c->iwork, "a bad argument");
}

bool admit(grid *g, const scalapack_call *c)
{
    return agree(g, check_on_this_rank(g, c)) && agree(g, check_ranks_match(g, c)) &&
           (c->routine != GETRI || agree(g, check_workspace(g, c)));
}
