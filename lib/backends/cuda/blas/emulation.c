/* FP64 products that cuBLAS emulates on the integer tensor cores. It chooses the number of bits
 * from the data, and uses FP64 itself where they would not do, or where it judges that faster.
 * Without enough workspace it would allocate its own, beyond the memory limit; so products go in
 * tiles. */
#include "backends/cuda/libraries.h"
#include "backends/cuda/state.h"

enum { DEEPEST = 2048, SLICES = 10 }; /* a slice has eight of a number's bits */

#if GPULU_HAS_EMULATION

static cublasHandle_t emulating_blas(const queue *q, bool forced)
{
    cublasHandle_t blas = blas_in_mode(q, CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH);
    const cublasStatus_t statuses[] = {
        cublas.SetEmulationStrategy(blas, forced ? CUBLAS_EMULATION_STRATEGY_EAGER
                                                 : CUBLAS_EMULATION_STRATEGY_PERFORMANT),
        cublas.SetFixedPointEmulationMantissaControl(blas, CUDA_EMULATION_MANTISSA_CONTROL_DYNAMIC),
        cublas.SetFixedPointEmulationMaxMantissaBitCount(blas, 8 * SLICES - 1)};
    for (size_t i = 0; i < sizeof statuses / sizeof statuses[0]; i++)
        check_blas(q, statuses[i], "setting up cuBLAS's emulation");
    return blas;
}

#else

#define emulating_blas(q, forced) blas_on(q, TYPE_DOUBLE)

#endif

static int64_t tile_cols(const tuning *t)
{
    return min64(DEEPEST, t->fast_tile / 2);
}

/* A complex tile needs four times the sums of a real one, so it gets half the rows. */
static int64_t tile_rows(const tuning *t, datatype type)
{
    return is_complex(type) ? ceil_div(tile_cols(t), 2) : tile_cols(t);
}

/* The bound in cuBLAS's manual: for each slice, a byte of each operand's element and a 32-bit sum
 * of each result; an exponent for each row and column; a quarter more; and 128 MiB. */
int64_t emulation_bytes(const tuning *t, const workspace_query *query)
{
    if (!query->emulates || query->lists || query->a.rows < t->emulation_from ||
        !cublas_can_emulate())
        return 0;
    const int64_t parts = is_complex(query->a.type) ? 2 : 1;
    const int64_t rows = parts * round_up(tile_rows(t, query->a.type), 1024);
    const int64_t cols = parts * round_up(tile_cols(t), 1024);
    const int64_t bytes = SLICES * ((rows + cols) * DEEPEST + 4 * rows * cols) + 4 * (rows + cols);
    return bytes + bytes / 4 + (128 << 20);
}

bool suits_emulation(const queue *q, product p)
{
    const tuning *t = tuned(q, p.c);
    return cuda_queue_of(q)->emulates && q->precision != PRECISION_FULL &&
           p.b.rows >= t->fast_depth && p.b.rows <= DEEPEST &&
           min64(p.c.rows, p.c.cols) >= t->emulation_from;
}

void emulated_gemm(const queue *q, product p)
{
    const tuning *t = tuned(q, p.c);
    const int64_t height = tile_rows(t, p.c.type);
    cublasHandle_t blas = emulating_blas(q, t->emulation_forced != 0);
    for (int64_t left = 0; left < p.c.cols; left += tile_cols(t))
        for (int64_t top = 0; top < p.c.rows && !stopped(q); top += height) {
            const int64_t rows = min64(height, p.c.rows - top);
            const int64_t cols = min64(tile_cols(t), p.c.cols - left);
            const view a = p.trans == GPULU_NO_TRANS ? some_rows(p.a, top, rows)
                                                     : some_columns(p.a, top, rows);
            single_gemm(q, blas,
                        (product){p.trans, p.alpha, a, some_columns(p.b, left, cols), p.beta,
                                  block(p.c, top, left, rows, cols)});
        }
}
