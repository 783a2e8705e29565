/* A *= alpha. */
#include "ops/common.h"

static void scale_workspace(const task *t, workspace_needs *needs)
{
    raise_to(&needs->bytes, element_size(t->a.type));
    finds_selection(t, needs);
}

static void scale_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    /* alpha may be an element of A, so it is copied before any is written. */
    if (k->first == 0)
        task_copy(t, resident(q, packed(k->a.type, t->memory, 1, 1, 1)),
                  t->request->operands[SCALE_FACTOR]);
    if (!stopped(q))
        q->blas->scale(q, k->a, t->memory);
}

static const variant variants[] = {{"elementwise", in_core, scale_workspace, scale_run, NULL}, {0}};

const operation scale_operation = {
    .operands = {[OPERAND_A] = READ | WRITE, [SCALE_FACTOR] = READ | UNSTAGED | ONE_FOR_ALL},
    .variants = variants,
    .takes_transpose = true,
};
