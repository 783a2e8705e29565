/* Puts NaN in the results of a batch's failed members. */
#include "ops/common.h"

static void fill_run(const task *t, const chunk *k)
{
    view results = k->a;
    results.skip = k->info;
    t->queue.blas->fill(&t->queue, results, FILL_NAN_IF_FAILED);
}

static const variant variants[] = {{"fill", in_core, NULL, fill_run, NULL}, {0}};

const operation void_failed_operation = {
    .operands = {[OPERAND_A] = READ | WRITE, [OPERAND_INFO] = READ},
    .variants = variants,
};
