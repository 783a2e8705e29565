/* The info of factors that were made elsewhere, and so may hold NaN anywhere. */
#include "ops/band/band.h"

static void scan_run(const task *t, const chunk *k)
{
    compute_chunk_info(t, k, true);
}

static const variant variants[] = {
    {"band", is_band, finds_any_layout, band_info_run, NULL},
    {"scan", always, finds_selection, scan_run, NULL},
    {0},
};

const operation check_factors_operation = {
    .operands = {[OPERAND_A] = READ, [OPERAND_INFO] = WRITE},
    .variants = variants,
    .takes_transpose = true,
};
