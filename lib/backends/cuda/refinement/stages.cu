/* The stages of refinement that work on vectors. A team of threads owns one column or one member,
 * and no team waits for another. */
#include "common/team_vector.cuh"

#include "backends/refinement_stages.h"

IN_TEAM void raise_word(int32_t *word, int32_t value)
{
    atomicMax(word, value);
}

namespace
{

struct stage_arguments {
    refinement r;
    teams by;
};

template <refinement_stage STAGE>
__global__ void __launch_bounds__(LARGEST_TEAM)
    refinement_step(const __grid_constant__ stage_arguments in)
{
    run_stage(&in.r, STAGE, in.by.item(), in.by.thread(), in.by.threads());
}

template <refinement_stage STAGE> cudaError_t launch_stage(const launcher *on, const refinement *r)
{
    const int64_t items = items_of_stage(r);
    const teams by = STAGE == REFINE_CONCLUDE ? teams{items, 0} : teams_for(items, r->a.rows);
    return launch(refinement_step<STAGE>, by.shape(), on, stage_arguments{*r, by});
}

} // namespace

cudaError_t launch_refine(const launcher *on, const refinement *r)
{
    switch (r->stage) {
    case REFINE_EQUILIBRATE:
        return launch_equilibrate(on, r);
    case REFINE_RESIDUAL:
        return launch_residual(on, r);
    case REFINE_START:
        return launch_stage<REFINE_START>(on, r);
    case REFINE_UPDATE:
        return launch_stage<REFINE_UPDATE>(on, r);
    case REFINE_JUDGE:
        return launch_stage<REFINE_JUDGE>(on, r);
    case REFINE_CONCLUDE:
        return launch_stage<REFINE_CONCLUDE>(on, r);
    case REFINE_WEIGH:
        return launch_stage<REFINE_WEIGH>(on, r);
    default:
        return launch_stage<REFINE_BOUND>(on, r);
    }
}
