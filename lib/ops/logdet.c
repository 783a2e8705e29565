/* The determinant's logarithm and phase, from the factors. */
#include "ops/common.h"

/* The kernel writes the phases even if the caller wants none. */
static void diagonal_workspace(const task *t, workspace_needs *needs)
{
    raise_to(&needs->bytes, view_bytes(doubles(NULL, 1, t->chunk)));
}

static void diagonal_run(const task *t, const chunk *k)
{
    view lu = k->a;
    if (lu.cols != lu.rows) { /* only the diagonal, which is what a square with ld = 0 has there */
        lu.cols = lu.rows;
        lu.ld = 0;
    }
    t->queue.lu->logdet(&t->queue, lu, k->p, k->info, k->values[0],
                        k->values[1] ? k->values[1] : t->memory);
}

static const variant variants[] = {{"diagonal", in_core, diagonal_workspace, diagonal_run, NULL},
                                   {0}};

const operation logdet_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ,
                 [OPERAND_VALUE_0] = WRITE,
                 [OPERAND_VALUE_1] = WRITE},
    .variants = variants,
};
