#include "searches.h"

/* None is a round size, where a threshold would decide by chance. */
static const int64_t small[] = {400, 600, 900, 1400, 0};
static const int64_t middle[] = {1200, 1900, 3000, 4700, 7400, 0};
static const int64_t tall[] = {3000, 4700, 7400, 11000, 0};
static const int64_t large[] = {7400, 13000, 21000, 0};

#define BY_GETRF(sizes, ...) AMONG_VALUES, FACTOR, .values = {__VA_ARGS__}, .orders = (sizes)

const search searches[] = {
    {"lanes_order", LAST_ORDER, FACTOR_AND_SOLVE, .first = 17, 32, 1},
    {"warp_8_from", FIRST_ORDER, FACTOR, .first = 5, 8, 1},
    {"warp_16_from", FIRST_ORDER, FACTOR, .first = 9, 16, 1},
    {"warp_32_from", FIRST_ORDER, FACTOR, .first = 17, 32, 1},
    {"block_order", LAST_ORDER, FACTOR, .first = 34, 64, 2},
    {"inverse_order", LAST_ORDER, INVERT, .first = 34, 96, 2},
    {"slab_order", LAST_ORDER, FACTOR, .first = 220, 500, 20},
    {"solve_order", LAST_ORDER, INVERT, .first = 128, 2048, 192},

    {"short_rows", BY_GETRF(small, 256, 512, 768, 1024)},
    {"cluster_blocks", BY_GETRF(middle, 0, 8, 16)},
    {"panel_threads", BY_GETRF(middle, 128, 192, 256)},
    {"grid_blocks", BY_GETRF(tall, 8, 16, 24, 32, 48)},
    {"wide_rows", BY_GETRF(middle, 0, 2048, 4096, 8192)},
    {"small_product", BY_GETRF(middle, 0, 1 << 24, 1 << 26, 1 << 28, 1 << 30)},
    {"look_ahead_from", BY_GETRF(small, 640, 1280, 1536)},
    {"widen_from", BY_GETRF(middle, 1024, 1536, 2048, 2560, 3200, 4096)},
    {"head_start_below", BY_GETRF(tall, 2560, 4096, 6144, 10240, 16384)},
    {"widest_from", BY_GETRF(large, 7168, 10240, 16384, 24576)},
    {"widest_block", BY_GETRF(large, 512, 1024, 1536)},
    {"pipeline_from", BY_GETRF(large, 8192, 12288, 16384, NEVER)},
    {"wide_triangle_vectors", AMONG_VALUES, INVERT, .values = {0, 2048, 4096, NEVER},
     .orders = middle},
    {"tile_order", BY_GETRF(middle, 512, 1024, 1536, 2048, 3072), .no_pivoting = true},
};
_Static_assert(sizeof searches / sizeof *searches == SEARCHES, "every constant needs a search");
