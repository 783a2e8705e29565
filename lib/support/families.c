#include "support/families.h"

#include <stddef.h>
#include <strings.h>

#include "support/error.h"
#include "support/variables.h"

static const gpu_traits families[FAMILY_COUNT] = {
    {"sm75", SM75, 64 << 10, 0, 32},    /* T4, GeForce RTX 20 */
    {"sm80", SM80, 163 << 10, 0, 2},    /* A100, A30 */
    {"sm86", SM86, 99 << 10, 0, 64},    /* A40, L40, GeForce RTX 30 and 40 */
    {"sm90", SM90, 227 << 10, 16, 2},   /* H100, H200 */
    {"sm100", SM100, 227 << 10, 16, 2}, /* B200 */
    {"sm120", SM120, 99 << 10, 8, 64},  /* GeForce RTX 50, RTX PRO */
};

const gpu_traits *family_of(int major, int minor)
{
    if (major == 8)
        return &families[minor == 0 ? SM80 : SM86];
    return &families[major < 8 ? SM75 : major == 9 ? SM90 : major < 12 ? SM100 : SM120];
}

gpulu_status read_profile(const gpu_traits **profile)
{
    const char *name = value_of("GPULU_PROFILE");
    *profile = NULL;
    for (int i = 0; i < FAMILY_COUNT && name; i++)
        if (strcasecmp(name, families[i].name) == 0)
            *profile = &families[i];
    if (*profile || !name)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT,
                "GPULU_PROFILE = \"%.40s\" is not sm75, sm80, sm86, sm90, sm100 or sm120", name);
}
