/* getrs on factors that come with no info. A solve for a few columns reads the factors once, so a
 * pass that checked them first would double its time. */
#include "ops/getrs.h"

static bool checking_applies(const task *t)
{
    return in_core(t) && !t->wants_vendor && t->queue.lu->check_solution;
}

/* One kernel checks what it reads. Any other solve is checked afterwards. */
static void checking_piece(const task *t, const chunk *k, view b)
{
    const queue *q = &t->queue;
    const factors f = factors_of(t, k);
    batch_job job = job_of(t, k, BATCH_GETRS);
    job.b = b;
    job.checks = true;
    if (q->lu->takes_batch(q, &job)) {
        q->lu->run_batch(q, &job);
        return;
    }
    getrs(q, &f, job.trans, b, &t->work);
    q->lu->check_solution(q, k->a, b, k->info);
}

static void checking_run(const task *t, const chunk *k)
{
    for_each_piece(t, k, checking_piece);
}

static const variant variants[] = {
    {"checking", checking_applies, getrs_workspace, checking_run, NULL},
    {"composed", always, NULL, NULL, STEPS(&check_factors_operation, &getrs_operation)},
    {0},
};

const operation getrs_unchecked_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_B] = READ | WRITE | BY_COLUMNS,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = WRITE},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = variants,
    .flops = getrs_flops,
    .cpu_is_faster = has_few_right_sides,
    .sets_last_path = true,
};
