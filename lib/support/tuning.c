/* The constants' names, their values on the CPU, and those that all GPUs share. The GPUs' were
 * measured on an H200 and an H100 (SXM) with CUDA 13.0. */
#include "tuning.h"

#include <stddef.h>
#include <string.h>

#define MIB ((int64_t)1 << 20)
#define ALL(value) value, value, value, value
#define NAMED(field) #field, offsetof(tuning, field)

static const struct {
    const char *name;
    size_t offset;
    int64_t cpu;
    int64_t gpu[4]; /* s, d, c, z; left out where the family or the device decides */
} table[] = {
    {NAMED(block_order), .cpu = 0},
    {NAMED(inverse_order), .cpu = 0},
    {NAMED(slab_order), .cpu = 0},
    {NAMED(solve_order), .cpu = 0},
    {NAMED(warp_8_from), .cpu = 0},
    {NAMED(warp_16_from), .cpu = 0},
    {NAMED(warp_32_from), .cpu = 0},
    {NAMED(lanes_order), .cpu = 0},
    {NAMED(wide_triangle_vectors), .cpu = 0},
    {NAMED(small_product), .cpu = 0},
    {NAMED(refine_single_from), .cpu = 0},
    {NAMED(short_rows), .cpu = 0},
    {NAMED(panel_threads), .cpu = 0},
    {NAMED(wide_rows), .cpu = 0},
    {NAMED(cluster_blocks), .cpu = 0},
    {NAMED(grid_blocks), .cpu = 0},
    {NAMED(tile_order), .cpu = 0},
    {NAMED(widen_from), .cpu = 1024},
    {NAMED(widest_from), .cpu = 2048},
    {NAMED(widest_block), .cpu = 256},
    {NAMED(look_ahead_from), .cpu = NEVER},
    {NAMED(head_start_below), .cpu = 0},
    {NAMED(pipeline_from), .cpu = NEVER},

    {NAMED(wide_triangle), .cpu = 0},
    {NAMED(warp_rows), .cpu = 0},
    {NAMED(batch_solve_from), .cpu = NEVER},
    {NAMED(look_ahead_members), .cpu = NEVER},
    {NAMED(tile_rows), .cpu = 0},
    {NAMED(chunk_bytes), .cpu = 4 * MIB},
    {NAMED(slice_flops), .cpu = 8000 * MIB},
    {NAMED(fast_tile), .cpu = 0},
    {NAMED(emulation_from), .cpu = NEVER},

    {NAMED(small_order), 32, {ALL(32)}},
    {NAMED(triangle_leaf), 32, {ALL(64)}},
    {NAMED(batch_triangle), 0, {ALL(256)}},
    {NAMED(few_members), 1, {ALL(8)}},
    {NAMED(lone_order), 0, {200, 200, 160, 128}},
    {NAMED(slab_columns), 0, {32, 24, 24, 24}},
    {NAMED(widest_slab), 0, {ALL(NEVER)}},
    {NAMED(few_columns), 2, {ALL(16)}},
    {NAMED(column_solve_order), 0, {ALL(112)}},
    {NAMED(panel_width), 8, {ALL(128)}},
    {NAMED(panel_passes), 0, {ALL(4)}},
    {NAMED(tiles_try_from), NEVER, {384, 257, 257, 257}},
    {NAMED(least_block), 64, {ALL(64)}},
    {NAMED(defer_from), 512, {ALL(6144)}},
    {NAMED(overlap_from), NEVER, {ALL(4096)}},
    {NAMED(solve_block), 512, {ALL(2048)}},
    {NAMED(inverse_block), 256, {ALL(1024)}},
    {NAMED(work_bytes), 4 * MIB, {ALL(16 * MIB)}},
    {NAMED(async_columns), 2048, {ALL(2048)}},
    {NAMED(alone_above), 0, {ALL(4096)}},
    {NAMED(interleaved_order), 0, {ALL(40)}},
    {NAMED(band_step), 16, {ALL(64)}},
    {NAMED(band_widest), NEVER, {ALL(NEVER)}},
    {NAMED(band_wide), 64, {ALL(64)}},
    {NAMED(band_thread_from), 0, {ALL(512)}},
    {NAMED(band_warps), 0, {ALL(24)}},
    {NAMED(strip), 256, {ALL(512)}},
    {NAMED(fast_from), 0, {2048, 0, 1024, 1024}},
    {NAMED(fast_depth), 0, {ALL(256)}},
    {NAMED(refine_alone_from), 256, {ALL(4096)}},
    {NAMED(half_from), NEVER, {4096, 4096, 3000, 3000}},
    {NAMED(half_block), 0, {ALL(1024)}},
    {NAMED(inverted_order), 0, {ALL(128)}},
    {NAMED(emulation_forced), 0, {ALL(0)}},
    {NAMED(cpu_order), 0, {160, 120, 112, 88}},
    {NAMED(own_order), 168, {ALL(0)}},
    {NAMED(blas_product), MIB / 16, {ALL(0)}},
    {NAMED(threaded_blas_product), 8 * MIB, {ALL(0)}},
};

enum { ROWS = sizeof table / sizeof table[0] };
_Static_assert(ROWS * sizeof(int64_t) == sizeof(tuning), "every constant needs a row");

static int64_t *field_of(tuning *t, size_t row)
{
    return (int64_t *)((char *)t + table[row].offset);
}

void tuning_for_cpu(tuning by_type[4])
{
    for (size_t row = 0; row < ROWS; row++)
        for (int type = 0; type < 4; type++)
            *field_of(&by_type[type], row) = table[row].cpu;
}

void tuning_for_any_gpu(tuning by_type[4])
{
    for (size_t row = 0; row < ROWS; row++)
        for (int type = 0; type < 4; type++)
            *field_of(&by_type[type], row) = table[row].gpu[type];
}

int64_t *tuning_find(tuning *of, const char *name)
{
    for (size_t row = 0; row < ROWS; row++)
        if (strcmp(table[row].name, name) == 0)
            return field_of(of, row);
    return NULL;
}
