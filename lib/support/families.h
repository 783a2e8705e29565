/* The families of GPUs that gpulu tells apart. GPULU_PROFILE makes one GPU behave as another's. */
#ifndef GPULU_FAMILIES_H
#define GPULU_FAMILIES_H

#include <stdbool.h>
#include <stdint.h>

#include "gpulu.h"

typedef enum family_id { SM75, SM80, SM86, SM90, SM100, SM120, FAMILY_COUNT } family_id;

/* What gpulu needs to know of a GPU. A family's are those of its usual member. */
typedef struct gpu_traits {
    const char *name; /* the family's */
    family_id family;
    int shared_bytes;   /* for one block */
    int cluster_blocks; /* the most in a cluster; 0 if there are no clusters */
    int fp64_ratio;     /* how many times faster it computes in FP32 than in FP64 */
} gpu_traits;

const gpu_traits *family_of(int major, int minor);

/* Sets `profile` to the family that GPULU_PROFILE names, or to NULL if it is not set. */
gpulu_status read_profile(const gpu_traits **profile);

/* For the drop-ins' size rules, whose orders `least` are for a GPU with an FP64 ratio of 2. Near
 * such an order a GPU's time grows as n, and the CPU's as n^3. So if a GPU is f times slower in the
 * call's type, the order at which it wins is at most sqrt(f) times larger. */
static inline bool reaches_order(int64_t n, int64_t least, int64_t fp64_ratio)
{
    return n >= least && 2 * (double)n * (double)n >= (double)(least * least * fp64_ratio);
}

#endif
