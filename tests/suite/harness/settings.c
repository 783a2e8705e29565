#include "settings.h"

#include <string.h>

#include "check.h"
#include "testing.h"

void tune(gpulu_context *context, const char *name, int64_t value)
{
    expect(tuning_override(context, name, value), "there is no tuned constant %s", name);
}

void tune_small(gpulu_context *context)
{
    static const struct {
        const char *name;
        int64_t value;
    } small[] = {
        {"least_block", 8},
        {"widen_from", 46},
        {"look_ahead_from", 24},
        {"head_start_below", 60},
        {"small_product", 1 << 14},
        {"defer_from", 48},
        {"overlap_from", 60},
        {"solve_block", 64},
        {"pipeline_from", 100},
        {"warp_rows", 40},
        {"inverse_block", 64},
        {"work_bytes", 1 << 15},
        {"chunk_bytes", 1 << 18},
        {"strip", 32},
        {"slice_flops", 1 << 21},
        {"short_rows", 40},
        {"tiles_try_from", 20},
        {"tile_rows", 90},
        {"tile_order", 40},
        {"column_solve_order", 0},
        {"wide_triangle_vectors", 40},
    };
    for (size_t s = 0; s < COUNT(small); s++)
        tune(context, small[s].name, small[s].value);
}

typedef struct panel_case {
    const char *name;
    int64_t threads, wide_rows, cluster_blocks, grid_blocks, width;
    int64_t rows, cols;
} panel_case;

void for_each_panel_shape(gpulu_context *c, const char *prefix,
                          void (*body)(gpulu_context *c, int64_t rows, int64_t cols))
{
    static const panel_case cases[] = {
        {"one block", 256, 0, 0, 1, 256, 250, 70},
        {"one block, 2 rows", 256, 0, 0, 1, 128, 500, 40},
        {"one block, 4 rows", 256, 0, 0, 1, 64, 1000, 36},
        {"one block, 8 rows", 256, 0, 0, 1, 64, 2000, 20},
        {"cluster, wide", 64, 4096, 4, 0, 128, 390, 70},
        {"cluster", 64, 0, 4, 0, 128, 300, 70},
        {"cluster, 2 rows", 64, 0, 2, 0, 64, 600, 40},
        {"cluster, 4 rows", 64, 0, 2, 0, 64, 1100, 36},
        {"cluster, 8 rows", 64, 0, 2, 0, 64, 2100, 20},
        {"cluster of 16", 128, 4096, 16, 0, 32, 2000, 9},
        {"cluster whose blocks run out of rows", 32, 0, 4, 0, 128, 129, 128},
        {"grid whose blocks run out of rows", 32, 0, 0, 4, 128, 129, 128},
        {"grid, wide", 64, 4096, 0, 4, 128, 390, 70},
        {"grid", 64, 0, 0, 4, 128, 300, 70},
        {"grid, 2 rows", 64, 0, 0, 2, 64, 600, 40},
        {"grid, 4 rows", 64, 0, 0, 2, 64, 1100, 36},
        {"grid, 8 rows", 64, 0, 0, 2, 64, 2100, 20},
        {"grid of 100", 128, 4096, 0, 100, 16, 12790, 3},
        {"grid beyond a cluster", 64, 0, 2, 4, 64, 4200, 10},
        {"tall", 64, 0, 0, 0, 64, 2500, 20},
        {"tall, to the last row", 16, 0, 0, 0, 64, 41, 41},
    };
    tune(c, "short_rows", 0);
    tune(c, "tile_rows", 0);
    for (const panel_case *p = cases; p < cases + COUNT(cases); p++) {
        if (strncmp(p->name, prefix, strlen(prefix)) != 0)
            continue;
        begin_case("%s", p->name);
        tune(c, "panel_threads", p->threads);
        tune(c, "wide_rows", p->wide_rows);
        tune(c, "cluster_blocks", p->cluster_blocks);
        tune(c, "grid_blocks", p->grid_blocks);
        tune(c, "panel_width", p->width);
        tune(c, "least_block", p->width);
        tune(c, "panel_passes", 16);
        body(c, p->rows, p->cols);
        end_case();
    }
}
