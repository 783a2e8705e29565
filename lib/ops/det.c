/* The determinant, or its logarithm and phase, from the factors. */
#include "ops/common.h"

static void diagonal_run(const task *t, const chunk *k)
{
    view lu = k->a;
    if (lu.cols != lu.rows) { /* only the diagonal, which is what a square with ld = 0 has there */
        lu.cols = lu.rows;
        lu.ld = 0;
    }
    const determinants out = {.first = chunk_values(t, k, DET_FIRST),
                              .second = chunk_values(t, k, DET_SECOND),
                              .exponent = chunk_values(t, k, DET_EXPONENT),
                              .value = chunk_values(t, k, DET_VALUE),
                              .log_abs = chunk_values(t, k, DET_LOG_ABS),
                              .type = lu.type,
                              .unpivoted = !swaps_rows(&t->queue)};
    t->queue.lu->det(&t->queue, lu, k->p, k->info, out);
}

static const variant variants[] = {{"diagonal", in_core, finds_selection, diagonal_run, NULL}, {0}};

const operation det_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ,
                 [DET_FIRST] = WRITE,
                 [DET_SECOND] = WRITE,
                 [DET_EXPONENT] = WRITE,
                 [DET_VALUE] = WRITE,
                 [DET_LOG_ABS] = WRITE},
    .variants = variants,
};
