/* Single-precision products on the half-precision tensor cores, after Ootomo and Yokota (2022).
 * Powers of two bring each row of b, then each row of a and column of b, into a half's range; the
 * tensor cores' sums are then subtracted from c in ordinary arithmetic. An equilibrated matrix
 * needs no scaling, so there gemm subtracts as well. */
#include "backends/cuda/libraries.h"
#include "backends/cuda/state.h"

/* Tensor cores round their sums towards zero, so the error grows with the depth of one product. */
enum { DEEPEST = 1024, HALF_BYTES = 2, ALIGNMENT = 8 };

/* Entries below 2 are multiplied by 2^FULL_RANGE, to fill a half's range. The U of an equilibrated
 * matrix gets 2^ROOM_TO_GROW; should it grow past 16000, the factors are infinite and are not
 * used. */
enum { FULL_RANGE = 14, ROOM_TO_GROW = 2 };

static int64_t parts(datatype type)
{
    return is_complex(type) ? 2 : 1;
}

void split_scratch_take(split_scratch *s, bump_allocator *memory, datatype type, int64_t rows,
                        int64_t cols)
{
    const int64_t ld = round_up(rows, ALIGNMENT) * parts(type);
    const int64_t depth = DEEPEST * parts(type);
    s->rows = rows;
    s->cols = cols;
    s->left = bump_allocate(memory, ld * 3 * depth * HALF_BYTES);
    const int64_t before = memory->used;
    s->right = bump_allocate(memory, cols * 3 * depth * HALF_BYTES);
    s->product = bump_allocate(memory, ld * cols * (int64_t)sizeof(float));
    s->right_room = (memory->used - before) / HALF_BYTES;
    s->inner_exponents = bump_allocate(memory, DEEPEST * sizeof(int));
    s->row_exponents = bump_allocate(memory, rows * (int64_t)sizeof(int));
    s->col_exponents = bump_allocate(memory, cols * (int64_t)sizeof(int));
}

static int terms_of(const queue *q)
{
    return q->precision == PRECISION_HALF ? 1 : 3;
}

/* c = alpha * (the product of the split operands) + beta * c, with c taken as real. */
static void multiply_halves(const queue *q, view c, int64_t ld, int64_t depth, float alpha,
                            float beta)
{
    const split_scratch *s = &cuda_queue_of(q)->split;
    cublasHandle_t blas = blas_in_mode(q, CUBLAS_DEFAULT_MATH);
    /* These kernels hold their multiprocessors to the end, and wait for any that are taken. So they
     * leave an eighth to the panel. */
    const int all = on(q)->limits->multiprocessors;
    const int64_t inner = terms_of(q) * depth;
    (void)cublas.SetSmCountTarget(blas, q->name == QUEUE_MAIN ? all - all / 8 : 0);
    /* cuBLAS is several times slower on a number of rows that is not aligned, so the last few are a
     * product of their own. */
    const int64_t rows = c.rows * parts(c.type);
    const int64_t starts[] = {0, rows / ALIGNMENT * ALIGNMENT, rows};
    for (int i = 0; i < 2; i++)
        if (starts[i] < starts[i + 1])
            check_blas(
                q,
                cublas.GemmEx_64(blas, CUBLAS_OP_N, CUBLAS_OP_N, starts[i + 1] - starts[i], c.cols,
                                 inner, &alpha, (char *)s->left + starts[i] * HALF_BYTES,
                                 CUDA_R_16F, ld, s->right, CUDA_R_16F, inner, &beta,
                                 (float *)member(c, 0) + starts[i], CUDA_R_32F,
                                 c.ld * parts(c.type), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                "cublasGemmEx");
    (void)cublas.SetSmCountTarget(blas, 0);
}

/* Returns `found`. */
static const int *find_exponents(const queue *q, view a, axis along, exponents by, int *found)
{
    check(q->engine, launch_find_exponents(on(q), a, along, by, found), "scaling an operand");
    return found;
}

static bool needs_scaling(const queue *q)
{
    return q->precision == PRECISION_FAST;
}

static void multiply_tile(const queue *q, product p, int64_t depth)
{
    const view c = p.c, a = p.a;
    const split_scratch *s = &cuda_queue_of(q)->split;
    const view sums = packed(c.type, s->product, round_up(c.rows, ALIGNMENT), c.cols, 1);
    const int64_t ld = sums.ld * parts(c.type);
    exponents by = {0};
    if (needs_scaling(q)) {
        by = (exponents){.cols = s->inner_exponents, .col_sign = -1};
        by.rows = find_exponents(q, a, EACH_ROW, by, s->row_exponents);
    }
    by.gain = FULL_RANGE;
    check(q->engine, launch_split_left(on(q), a, by, terms_of(q), s->left, ld, depth),
          "splitting an operand");
    if (!needs_scaling(q)) {
        multiply_halves(q, c, ld, depth, (float)p.alpha / (1 << (FULL_RANGE + ROOM_TO_GROW)),
                        (float)p.beta);
        return;
    }
    /* The operand's rows of padding are never written. They reach only the product's padding. */
    multiply_halves(q, sums, ld, depth, 1, 0);
    by = (exponents){s->row_exponents, s->col_exponents, 1, 2 * FULL_RANGE};
    check(q->engine, launch_subtract_split(on(q), c, sums, by), "subtracting a product");
}

static void multiply_columns(const queue *q, product p)
{
    const view c = p.c, a = p.a, b = p.b;
    const split_scratch *s = &cuda_queue_of(q)->split;
    const int64_t depth = round_up(b.rows, ALIGNMENT) * parts(c.type);
    const int64_t height =
        min64(s->rows, round_up(ceil_div(c.rows, ceil_div(c.rows, s->rows)), GEMM_TILE));
    exponents by = {.col_sign = 1};
    if (needs_scaling(q)) {
        by.rows = find_exponents(q, b, EACH_ROW, by, s->inner_exponents);
        by.cols = find_exponents(q, b, EACH_COLUMN, by, s->col_exponents);
    }
    by.gain = needs_scaling(q) ? FULL_RANGE : ROOM_TO_GROW;
    check(q->engine, launch_split_right(on(q), b, by, terms_of(q), s->right, depth),
          "splitting an operand");
    for (int64_t top = 0; top < c.rows; top += height) {
        const int64_t rows = min64(height, c.rows - top);
        p.c = some_rows(c, top, rows);
        p.a = some_rows(a, top, rows);
        multiply_tile(q, p, depth);
    }
}

bool split_takes(const queue *q, product p)
{
    return cuda_queue_of(q)->split.rows > 0 && !is_double(p.c.type) && p.trans == GPULU_NO_TRANS &&
           (!needs_scaling(q) || (p.alpha == -1 && p.beta == 1));
}

void split_gemm(const queue *q, product p)
{
    const split_scratch *s = &cuda_queue_of(q)->split;
    const view c = p.c, a = p.a, b = p.b;
    const int64_t deepest = min64(b.rows, DEEPEST);
    const int64_t column = terms_of(q) * round_up(deepest, ALIGNMENT) * parts(c.type);
    const int64_t most = needs_scaling(q) ? s->cols : s->right_room / column;
    const int64_t width =
        min64(most, round_up(ceil_div(c.cols, ceil_div(c.cols, most)), GEMM_TILE));
    for (int64_t k = 0; k < b.rows; k += deepest, p.beta = 1)
        for (int64_t left = 0; left < c.cols && !stopped(q); left += width) {
            const int64_t depth = min64(deepest, b.rows - k);
            const int64_t cols = min64(width, c.cols - left);
            p.c = some_columns(c, left, cols);
            p.a = some_columns(a, k, depth);
            p.b = block(b, k, left, depth, cols);
            multiply_columns(q, p);
        }
}
