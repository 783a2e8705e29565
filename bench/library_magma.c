/* MAGMA: the peer for batches in double precision, and for getrf of one matrix. */
#include <dlfcn.h>
#include <stdlib.h>

#include "device.h"
#include "kernels.h"
#include "magma.h"
#include "members.h"
#include "trial.h"

/* Each has the name of MAGMA's function, without the prefix magma_. */
static struct {
    int (*dgetrf_batched)(int m, int n, double **a, int lda, int **pivots, int *info, int count,
                          void *queue);
    int (*dgesv_batched)(int n, int nrhs, double **a, int lda, int **pivots, double **b, int ldb,
                         int *info, int count, void *queue);
    int (*dgetri_outofplace_batched)(int n, double **a, int lda, int **pivots, double **inverse,
                                     int ld_inverse, int *info, int count, void *queue);
    int (*dgetrf_vbatched_max_nocheck_work)(int *m, int *n, int max_m, int max_n, int max_min_mn,
                                            int max_m_times_n, double **a, int *lda, int **pivots,
                                            int *info, void *work, int *work_bytes, int count,
                                            void *queue);
} magma;

static cudaStream_t stream;
static void *queue;

/* The batch of the trial in progress. The lists and the workspace are on the device. */
static struct {
    double **a, **b;
    int **pivots;
    int *orders;
    int largest_order;
    void *work;
    int work_bytes;
} batch;

#define FIND(name) (*(void **)&magma.name = magma_find(#name))

static bool is_loaded(void)
{
    const magma_stream *loaded = magma_open();
    if (loaded != NULL && queue == NULL) {
        FIND(dgetrf_batched);
        FIND(dgesv_batched);
        FIND(dgetri_outofplace_batched);
        FIND(dgetrf_vbatched_max_nocheck_work);
        stream = loaded->stream;
        queue = loaded->queue;
    }
    return loaded != NULL;
}

static bool takes(const problem *p)
{
    return p->type == GPULU_DOUBLE && is_loaded();
}

/* With work_bytes < 0, this only asks how much workspace it needs. */
static bool factor_unequal(trial *t)
{
    const int n = batch.largest_order;
    return call_succeeded(
        t, "magma_dgetrf_vbatched_max_nocheck_work",
        magma.dgetrf_vbatched_max_nocheck_work(batch.orders, batch.orders, n, n, n, n * n, batch.a,
                                               batch.orders, batch.pivots, t->info, batch.work,
                                               &batch.work_bytes, (int)t->a.count, queue));
}

static bool prepare_unequal(trial *t)
{
    const size_t count = (size_t)t->a.count;
    const member_lists members = members_list(t->a, t->pivots, true);
    /* MAGMA's lists of sizes have a spare entry at the end. */
    int *orders = host_buffer(BUFFER_WORKSPACE, (count + 1) * sizeof(int));
    orders[count] = 0;
    batch.largest_order = 0;
    for (size_t k = 0; k < count; k++) {
        orders[k] = (int)members.orders[k];
        if (orders[k] > batch.largest_order)
            batch.largest_order = orders[k];
    }
    batch.orders = device_upload(BUFFER_ORDERS, orders, (count + 1) * sizeof(int));
    batch.a = device_upload(BUFFER_POINTERS, members.data, count * sizeof(void *));
    batch.pivots = device_upload(BUFFER_PIVOT_POINTERS, members.pivots, count * sizeof(void *));
    batch.work = NULL;
    batch.work_bytes = -1;
    if (!factor_unequal(t))
        return false;
    batch.work = device_buffer(BUFFER_WORKSPACE, (size_t)batch.work_bytes);
    return true;
}

static void prepare_equal(const trial *t)
{
    const int64_t count = t->a.count;
    void **lists = (void **)device_buffer(BUFFER_POINTERS, 3 * (size_t)count * sizeof(void *));
    /* The pivots pose as floats: fill_pointers needs only the size of an element. */
    const array pivots = {GPULU_FLOAT, t->pivots, t->a.rows, 1, t->a.rows, count};
    fill_pointers(lists, t->a);
    fill_pointers(lists + count, t->b);
    fill_pointers(lists + 2 * count, pivots);
    batch.a = (double **)lists;
    batch.b = (double **)(lists + count);
    batch.pivots = (int **)(lists + 2 * count);
}

static bool prepare(trial *t)
{
    device_require(cudaMemset(t->info, 0, (size_t)t->a.count * sizeof(int32_t)), "clearing info");
    if (!t->problem.unequal)
        prepare_equal(t);
    else if (!prepare_unequal(t))
        return false;
    device_wait();
    return true;
}

static bool enqueue(trial *t)
{
    const operation op = t->problem.operation;
    const int n = (int)t->a.rows;
    const int lda = (int)t->a.ld;
    const int ldb = (int)t->b.ld;
    const int count = (int)t->a.count;
    if (t->problem.unequal)
        return factor_unequal(t);
    if (op == FACTOR_AND_SOLVE)
        return call_succeeded(t, "magma_dgesv_batched",
                              magma.dgesv_batched(n, (int)t->b.cols, batch.a, lda, batch.pivots,
                                                  batch.b, ldb, t->info, count, queue));
    if (!call_succeeded(
            t, "magma_dgetrf_batched",
            magma.dgetrf_batched(n, n, batch.a, lda, batch.pivots, t->info, count, queue)))
        return false;
    return op == FACTOR ||
           call_succeeded(t, "magma_dgetri_outofplace_batched",
                          magma.dgetri_outofplace_batched(n, batch.a, lda, batch.pivots, batch.b,
                                                          ldb, t->info, count, queue));
}

static bool execute(trial *t)
{
    return enqueue(t) &&
           call_succeeded(t, "cudaStreamSynchronize", (int)cudaStreamSynchronize(stream));
}

static void finish(trial *t)
{
    (void)t;
}

const library magma_library = {prepare, execute, finish, true, takes};

/* ---- One matrix ---- */

/* magma_?getrf_native for the type that takes_single last saw. It computes on the GPU alone, but
 * returns the pivots on the host. */
static int (*getrf_native)(int m, int n, void *a, int lda, int *pivots, int *info);

static bool takes_single(const problem *p)
{
    char name[] = "magma_?getrf_native";
    name[sizeof "magma_" - 1] = TYPE_LETTERS[p->type];
    *(void **)&getrf_native = is_loaded() ? dlsym(magma_open()->file, name) : NULL;
    return getrf_native != NULL;
}

static size_t bytes_of_pivots(array a)
{
    return (size_t)(a.rows < a.cols ? a.rows : a.cols) * sizeof(int);
}

static bool prepare_single(trial *t)
{
    t->host_pivots = host_buffer(BUFFER_PIVOTS, bytes_of_pivots(t->a));
    return true;
}

static bool execute_single(trial *t)
{
    int info = 0;
    getrf_native((int)t->a.rows, (int)t->a.cols, t->a.data, (int)t->a.ld, t->host_pivots, &info);
    device_wait();
    return call_succeeded(t, "magma_getrf_native", info);
}

static void finish_single(trial *t)
{
    device_transfer(t->pivots, t->host_pivots, bytes_of_pivots(t->a), cudaMemcpyHostToDevice);
}

const library magma_single_library = {prepare_single, execute_single, finish_single, false,
                                      takes_single};
