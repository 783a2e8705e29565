/* A device's traits, and the tuned constants that follow from them. */
#include "backends/cuda/state.h"
#include "support/error.h"

int device_attribute(int device, enum cudaDeviceAttr which)
{
    int value = 0;
    return cudaDeviceGetAttribute(&value, which, device) == cudaSuccess ? value : 0;
}

gpulu_status find_traits(int device, const gpu_traits *profile, gpu_traits *traits)
{
    const int major = device_attribute(device, cudaDevAttrComputeCapabilityMajor);
    const int minor = device_attribute(device, cudaDevAttrComputeCapabilityMinor);
    *traits = *family_of(major, minor);
    traits->shared_bytes = device_attribute(device, cudaDevAttrMaxSharedMemoryPerBlockOptin);
    /* This differs within a family: the H20 is a Hopper GPU with weak FP64. */
    traits->fp64_ratio = device_attribute(device, cudaDevAttrSingleToDoublePrecisionPerfRatio);
    if (!profile)
        return GPULU_OK;
    if (profile->shared_bytes > traits->shared_bytes)
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "GPULU_PROFILE = %s needs %d KiB of shared memory for a block, but device %d "
                    "(compute capability %d.%d) has %d",
                    profile->name, profile->shared_bytes >> 10, device, major, minor,
                    traits->shared_bytes >> 10);
    if (profile->cluster_blocks > 0 && traits->cluster_blocks == 0)
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "GPULU_PROFILE = %s needs thread-block clusters, but device %d (compute "
                    "capability %d.%d) has none",
                    profile->name, device, major, minor);
    *traits = *profile;
    return GPULU_OK;
}

static void add_searched(tuning *t, datatype type, family_id family)
{
#define TUNED(name, ...) t->name = (const int64_t[]){__VA_ARGS__}[type];
    /* NOLINTBEGIN(bugprone-branch-clone): a family that is not tuned yet shares a table. */
    switch (family) {
    case SM75:
#include "backends/cuda/tuning/sm75.inc"
        break;
    case SM80:
#include "backends/cuda/tuning/sm80.inc"
        break;
    case SM86:
#include "backends/cuda/tuning/sm86.inc"
        break;
    case SM90:
#include "backends/cuda/tuning/sm90.inc"
        break;
    case SM100:
#include "backends/cuda/tuning/sm100.inc"
        break;
    default:
#include "backends/cuda/tuning/sm120.inc"
        break;
    }
    /* NOLINTEND(bugprone-branch-clone) */
#undef TUNED
}

static void add_derived(tuning *t, datatype type, const gpu_traits *traits, int64_t multiprocessors,
                        int64_t memory_bytes)
{
    const int64_t gib = (int64_t)1 << 30;
    const int64_t slowdown = is_double(type) ? max64(1, traits->fp64_ratio / 2) : 1;
    /* Split and emulated products need the tensor cores of compute capability 8.0. */
    const bool has_tensor_cores = traits->family != SM75;

    t->wide_triangle = widest_triangle(type, traits->shared_bytes);
    /* Each of these three gives every multiprocessor enough work to hide its latencies. */
    t->warp_rows = 32 * multiprocessors;
    t->batch_solve_from = 3 * multiprocessors;
    t->tile_rows = 64 * multiprocessors;
    t->look_ahead_members = multiprocessors / 2;
    t->chunk_bytes = min64(gib, memory_bytes / 32);
    t->fast_tile = memory_bytes > 32 * gib ? 8192 : 4096;
    /* About a quarter of a second on an H100, and up to a second on the slowest GPUs. */
    t->slice_flops = 90 * gib * multiprocessors / slowdown;
    /* Where FP64 has half the rate of FP32, emulating it is slower: 0.4 times dgemm on an H100. */
    t->emulation_from = slowdown > 1 && has_tensor_cores ? 1024 : NEVER;
    t->refine_single_from = slowdown > 1 ? 12 : 129;
    if (!has_tensor_cores && !is_double(type))
        t->fast_from = 0;
}

gpulu_status tune_engine(engine *e, const cuda_state *s)
{
    size_t unused = 0;
    size_t total = 0;
    TRY(status_of(cudaMemGetInfo(&unused, &total), "asking for the size of the device's memory"));
    tuning_for_any_gpu(e->tuning);
    for (datatype type = TYPE_FLOAT; type <= TYPE_COMPLEX_DOUBLE; type++) {
        add_searched(&e->tuning[type], type, e->traits.family);
        add_derived(&e->tuning[type], type, &e->traits, s->own_limits.multiprocessors,
                    (int64_t)total);
    }
    return GPULU_OK;
}
