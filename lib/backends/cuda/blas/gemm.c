/* gemm: which routine a product takes, ours or cuBLAS's, and the scratch that each queue needs. */
#include "backends/cuda/libraries.h"
#include "backends/cuda/state.h"

enum { KIB = 1 << 10, MIB = 1 << 20, WIDEST_LOOK_AHEAD = 1024, DEEPEST_SMALL_PRODUCT = 128 };

/* Elements of a result that fills the device by itself. */
enum { LARGE_PRODUCT = 1 << 18 };

void gemm_scratch(engine *e, const workspace_query *query, bump_allocator *memory)
{
    cuda_state *s = e->state;
    const datatype single = single_type(query->a.type);
    const tuning *t = &e->tuning[single];
    const bool splits = query->splits && query->a.count == 1 && !query->lists && t->fast_from > 0 &&
                        query->a.rows >= t->fast_from;
    const int64_t rows = min64(query->a.rows, is_complex(single) ? t->fast_tile / 2 : t->fast_tile);
    const int64_t cols = min64(max64(query->a.cols, query->right_sides), t->fast_tile);
    s->blas_queue = NULL;
    for (queue_name name = QUEUE_MAIN; name <= QUEUE_SWAP; name++) {
        cuda_queue *cq = &s->queues[name];
        const bool main = name == QUEUE_MAIN;
        const bool used = query->gemm && (main || query->panels);
        const bool splitting = used && splits && name != QUEUE_SWAP;
        const int64_t emulation = used && main && !s->overridden[1]
                                      ? emulation_bytes(&e->tuning[query->a.type], query)
                                      : 0;
        cq->emulates = emulation > 0;
        /* The swap queue's products are those of small triangles. */
        const bool least = query->low_memory || name == QUEUE_SWAP;
        cq->blas_bytes = !used          ? 0
                         : cq->emulates ? (size_t)emulation
                         : least        ? 16 * KIB
                         : splitting    ? 32 * MIB
                         : main         ? 4 * MIB
                                        : MIB;
        cq->blas_workspace = bump_allocate(memory, (int64_t)cq->blas_bytes);
        cq->lists = bump_allocate(memory, used && (query->lists || query->vendor)
                                              ? 3 * query->a.count * (int64_t)sizeof(void *)
                                              : 0);
        cq->split = (split_scratch){0};
        if (splitting)
            split_scratch_take(&cq->split, memory, single, rows,
                               main ? cols : min64(cols, WIDEST_LOOK_AHEAD));
    }
}

static bool is_large(const queue *q, product p)
{
    const tuning *t = tuned(q, p.c);
    return t->fast_from > 0 && p.b.rows >= t->fast_depth &&
           max64(p.c.rows, p.c.cols) >= t->fast_from &&
           min64(p.c.rows, p.c.cols) >= t->fast_from / 4;
}

static bool is_plain_update(product p)
{
    return p.trans == GPULU_NO_TRANS && p.alpha == -1 && p.beta == 1;
}

static bool is_small(const queue *q, product p)
{
    const tuning *t = tuned(q, p.c);
    return p.c.count <= t->few_members && is_plain_update(p) && p.b.rows <= DEEPEST_SMALL_PRODUCT &&
           p.c.count * p.c.rows * p.c.cols <= t->small_product / p.b.rows &&
           fits_small_product(on(q), p.c.type);
}

/* cuBLAS has faster kernels for one large product than for a batch of them. It chooses by
 * alignment too, so that must be the same in every member, or equal ones could get different bits.
 */
static bool goes_one_by_one(const queue *q, product p)
{
    const tuning *t = tuned(q, p.c);
    return p.c.count <= t->few_members && p.c.rows * p.c.cols >= LARGE_PRODUCT &&
           (p.a.stride | p.b.stride | p.c.stride) * element_size(p.c.type) % 16 == 0;
}

static void subtract_small(const queue *q, product p)
{
    check(q->engine, launch_small_product(on(q), p.c, p.a, p.b), "the small product kernel");
}

static cublasStatus_t gemm_batched(const queue *q, product p, const void *alpha, const void *beta)
{
    const view views[] = {p.a, p.b, p.c};
    void **lists = cuda_queue_of(q)->lists;
    const int64_t count = p.c.count;
    check(q->engine, launch_list_members(on(q), views, 3, lists), "listing a batch");
    return TYPED(gemmBatched_64, p.c.type, blas_on(q, p.c.type), operation_of(p.trans), CUBLAS_OP_N,
                 p.c.rows, p.c.cols, p.b.rows, alpha, (const void *)lists, p.a.ld,
                 (const void *)(lists + count), p.b.ld, beta, (const void *)(lists + 2 * count),
                 p.c.ld, count);
}

void cuda_gemm(const queue *q, product p)
{
    const datatype type = p.c.type;
    const typed_scalar scalars[] = {scalar_of(type, p.alpha), scalar_of(type, p.beta)};
    const void *alpha = &scalars[0];
    const void *beta = &scalars[1];
    if (p.a.list || p.b.list || p.c.list) {
        if (is_small(q, p))
            subtract_small(q, p);
        else
            check_blas(q, gemm_batched(q, p, alpha, beta), "cuBLAS's gemmBatched");
        return;
    }
    const cublasOperation_t op = operation_of(p.trans);
    const void *a = member(p.a, 0);
    const void *b = member(p.b, 0);
    void *c = member(p.c, 0);
    const bool fast = q->precision != PRECISION_FULL && is_large(q, p);
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if ((p.c.count > 1 || !fast) && !suits_emulation(q, p) && is_small(q, p))
        subtract_small(q, p);
    else if (p.c.count > 1 && goes_one_by_one(q, p))
        for (int64_t k = 0; k < p.c.count; k++)
            single_gemm(q, blas_on(q, type),
                        (product){p.trans, p.alpha, some_members(p.a, k, 1),
                                  some_members(p.b, k, 1), p.beta, some_members(p.c, k, 1)});
    else if (p.c.count > 1)
        status = TYPED(gemmStridedBatched_64, type, blas_on(q, type), op, CUBLAS_OP_N, p.c.rows,
                       p.c.cols, p.b.rows, alpha, a, p.a.ld, p.a.stride, b, p.b.ld, p.b.stride,
                       beta, c, p.c.ld, p.c.stride, p.c.count);
    else if (fast && split_takes(q, p))
        split_gemm(q, p);
    else if (q->precision == PRECISION_HALF)
        single_gemm(q, blas_in_mode(q, CUBLAS_TF32_TENSOR_OP_MATH), p);
    else if (suits_emulation(q, p))
        emulated_gemm(q, p);
    else if (fast && type == TYPE_COMPLEX_DOUBLE)
        status = cublas.Zgemm3m_64(blas_on(q, type), op, CUBLAS_OP_N, p.c.rows, p.c.cols, p.b.rows,
                                   alpha, a, p.a.ld, b, p.b.ld, beta, c, p.c.ld);
    else
        single_gemm(q, blas_on(q, type), p);
    check_blas(q, status, "cuBLAS's gemm");
}
