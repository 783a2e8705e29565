/* The cuBLAS handle. One serves all queues; each has a workspace of its own, which keeps the
 * results repeatable and lets the calls be captured. */
#include <stdatomic.h>

#include "backends/cuda/libraries.h"
#include "backends/cuda/state.h"
#include "support/error.h"
#include "support/variables.h"

void blas_close(cuda_state *s, bool alive)
{
    if (s->blas && alive)
        (void)cublas.Destroy_v2(s->blas);
    s->blas = NULL;
    s->blas_failed = false;
    s->blas_math = CUBLAS_DEFAULT_MATH;
}

/* cuBLAS obeys these variables in every math mode but the pedantic one, which can take a
 * third longer. It may remember one that has been unset since, so we do too. */
static void read_overrides(cuda_state *s)
{
    s->overridden[0] |=
        is_switched_on("NVIDIA_TF32_OVERRIDE") || is_switched_on("CUBLAS_EMULATE_SINGLE_PRECISION");
    s->overridden[1] |= is_switched_on("CUBLAS_EMULATE_DOUBLE_PRECISION") ||
                        value_of("CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT");
}

gpulu_status blas_prepare(engine *e, bool capturing)
{
    static atomic_flag watching = ATOMIC_FLAG_INIT;
    cuda_state *s = e->state;
    read_overrides(s);
    if (s->blas && !s->blas_failed)
        return GPULU_OK;
    if (capturing)
        return FAIL(GPULU_INVALID_STATE, "needs to start cuBLAS while its stream is being "
                                         "captured; make the same call once before the capture");
    e->library_bytes -= s->blas ? CUBLAS_BYTES : 0;
    blas_close(s, true);
    TRY(cublas_require());
    TRY(require_free_bytes(e, CUBLAS_BYTES, "cuBLAS"));
    const cublasStatus_t status = cublas.Create_v2(&s->blas);
    if (status != 0) {
        s->blas = NULL;
        return FAIL(status == CUBLAS_STATUS_ALLOC_FAILED ? GPULU_OUT_OF_MEMORY : GPULU_UNAVAILABLE,
                    "cublasCreate failed with status %d; the device may be out of memory", status);
    }
    e->library_bytes += CUBLAS_BYTES;
    if (!atomic_flag_test_and_set(&watching))
        watch_for_exit();
    return GPULU_OK;
}

cublasHandle_t blas_in_mode(const queue *q, cublasMath_t mode)
{
    cuda_state *s = state_of(q);
    const cuda_queue *cq = cuda_queue_of(q);
    if (s->blas_queue != cq) {
        /* In this order: setting the stream discards the workspace. */
        check_blas(q, cublas.SetStream_v2(s->blas, cq->on.stream), "cublasSetStream");
        check_blas(q, cublas.SetWorkspace_v2(s->blas, cq->blas_workspace, cq->blas_bytes),
                   "cublasSetWorkspace");
        s->blas_queue = cq;
    }
    if (s->blas_math != mode)
        check_blas(q, cublas.SetMathMode(s->blas, mode), "cublasSetMathMode");
    s->blas_math = mode;
    return s->blas;
}

cublasHandle_t blas_on(const queue *q, datatype type)
{
    const bool overridden = state_of(q)->overridden[is_double(type)];
    return blas_in_mode(q, overridden ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH);
}

void single_gemm(const queue *q, cublasHandle_t blas, product p)
{
    const typed_scalar scalars[] = {scalar_of(p.c.type, p.alpha), scalar_of(p.c.type, p.beta)};
    const void *alpha = &scalars[0];
    const void *beta = &scalars[1];
    const void *a = member(p.a, 0);
    const void *b = member(p.b, 0);
    void *c = member(p.c, 0);
    check_blas(q,
               TYPED(gemm_v2_64, p.c.type, blas, operation_of(p.trans), CUBLAS_OP_N, p.c.rows,
                     p.c.cols, p.b.rows, alpha, a, p.a.ld, b, p.b.ld, beta, c, p.c.ld),
               "cuBLAS's gemm");
}
