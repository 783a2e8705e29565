/* Inverses that leave their input as it is. X is the input. They work in A, the result. */
#include "ops/common.h"

static void fetch_workspace(const task *t, workspace_needs *needs)
{
    if (!on_device(t->request->operands[OPERAND_X].space))
        raise_to(&needs->backend.transfer_bytes, view_bytes(some_members(t->a, 0, t->chunk)));
}

static void fetch_run(const task *t, const chunk *k)
{
    const array source = caller_part(t, k, OPERAND_X);
    const array target = t->streamed ? caller_part(t, k, OPERAND_A) : resident(&t->queue, k->a);
    if (target.v.list != source.v.list || target.v.data != source.v.data)
        task_copy(t, target, source);
}

static const variant fetch_variants[] = {{"copy", always, fetch_workspace, fetch_run, NULL}, {0}};
static const operation fetch = {.variants = fetch_variants};

static bool checking_applies(const task *t)
{
    return one_kernel_does(t, BATCH_GETRI) && usable_in_place(t, t->request->operands[OPERAND_X]);
}

static void checking_run(const task *t, const chunk *k)
{
    batch_job job = job_of(t, k, BATCH_GETRI);
    job.a = caller_part(t, k, OPERAND_X).v;
    job.checks = true;
    t->queue.lu->run_batch(&t->queue, &job);
}

static const variant getri_variants[] = {
    {"checking", checking_applies, NULL, checking_run, NULL},
    {"composed", always, NULL, NULL, STEPS(&fetch, &check_factors_operation, &getri_operation)},
    {0},
};

const operation getri_unchecked_operation = {
    .operands = {[OPERAND_A] = WRITE,
                 [OPERAND_X] = MATRIX | READ | UNSTAGED,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = WRITE},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = getri_variants,
    .flops = getri_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};

static const variant inverse_variants[] = {
    {"composed", always, NULL, NULL, STEPS(&fetch, &inverse_operation)},
    {0},
};

const operation inverse_of_copy_operation = {
    .operands = {[OPERAND_A] = WRITE,
                 [OPERAND_X] = MATRIX | READ | UNSTAGED,
                 [OPERAND_PIVOTS] = WRITE,
                 [OPERAND_INFO] = WRITE},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = inverse_variants,
    .flops = inverse_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
    .writes_a_twice = true,
};
