/* Every tuned constant, in three groups by where a GPU's values come from. CONTRIBUTING.md says how
 * to tune them. */
#ifndef GPULU_TUNING_H
#define GPULU_TUNING_H

#include <stdbool.h>
#include <stdint.h>

/* For a threshold that nothing reaches. */
#define NEVER INT32_MAX

/* Pieces of a large product are a multiple of this wide, which keeps gemm's tiles whole. */
enum { GEMM_TILE = 128 };
/* A batch's kernels give a member few threads, so they solve for at most this many right-hand
 * sides. */
enum { BATCH_SOLVE_COLUMNS = 4 };

typedef struct tuning {
    /* ---- Searched by gpulu_tune. backends/cuda/tuning has a table for each family. ---- */

    /* A batch is factored by the block kernel, and inverted by the lanes kernel, up to these
     * orders. */
    int64_t block_order, inverse_order;
    /* The slab kernel takes members, or panels of them, with as many elements as a square of this
     * order. It takes fewer from a batch that leaves multiprocessors idle. */
    int64_t slab_order;
    int64_t solve_order; /* one kernel does a large batch's getrs and getri up to this order */
    /* getrf takes the warp kernel from these orders up to 8, up to 16, and up to 32. */
    int64_t warp_8_from, warp_16_from, warp_32_from;
    /* getrf and gesv take the block kernel above this order, which is at most 32. */
    int64_t lanes_order;

    int64_t wide_triangle_vectors; /* the most that a wide triangle is solved for in one step */
    /* On CUDA our own kernel subtracts a few matrices' thin products of up to this many
     * multiplications. */
    int64_t small_product;

    /* A few matrices' panels go to the short panel kernel up to this height, at most 1024. */
    int64_t short_rows;
    /* The fewest threads in each of a panel's several blocks, from 128 to 256. Up to twice as many
     * rows take one block. */
    int64_t panel_threads;
    int64_t wide_rows;      /* up to this height a panel is all in registers, so has one pass */
    int64_t cluster_blocks; /* most blocks in a cluster; 0: no clusters */
    int64_t grid_blocks;    /* blocks preferred in a cooperative grid; 0: no such grids */
    int64_t tile_order;     /* without pivoting, the tile kernel takes all the rest from here */

    /* getrf's steps are least_block wide until the order that is left reaches widen_from. From
     * there they grow in proportion to it, and reach widest_block at widest_from. */
    int64_t widen_from, widest_from, widest_block;
    int64_t look_ahead_from; /* smallest order whose panels run beside the updates */
    /* With less than this order left, an update waits until the next panel can start. */
    int64_t head_start_below;
    /* While this order is left, an update goes in pieces, whose swaps and solves run beside
     * gemm. */
    int64_t pipeline_from;

    /* ---- Derived from the device's properties, in backends/cuda/tuning/tuning.c ---- */

    int64_t wide_triangle;    /* the largest order that solves_wide takes */
    int64_t warp_rows;        /* up to this many rows are solved from the right by a warp each */
    int64_t batch_solve_from; /* from this many members, one kernel may do a batch's whole getrs */
    int64_t
        look_ahead_members; /* the panels of fewer members leave half the device to the updates */
    int64_t tile_rows;      /* without pivoting, the tile kernel takes panels up to this height */
    int64_t chunk_bytes;    /* workspace for one chunk of a batch; a quarter if that is staged */
    int64_t slice_flops;    /* larger products are cut up, so that they can be cancelled */
    int64_t fast_tile;      /* rows and columns of the result in one split product */
    int64_t emulation_from; /* cuBLAS may emulate FP64 products of this many rows and columns */

    /* ---- The same on every GPU, in support/tuning.c ---- */

    int64_t small_order;    /* whole operations in one step up to this order; on CUDA at most 32 */
    int64_t triangle_leaf;  /* largest triangle solved in one step; on CUDA at most 64 */
    int64_t batch_triangle; /* the same from the left, in a large batch */
    int64_t few_members;    /* a batch of up to this many takes the steps of one matrix */
    int64_t lone_order;     /* up to this order, one block factors a matrix as soon as many would */
    int64_t slab_columns;   /* members share a multiprocessor while their slabs can be this wide */
    int64_t widest_slab;    /* even if shared memory has room for more columns */
    int64_t few_columns;    /* up to this many right-hand sides are solved without gemm */
    int64_t column_solve_order; /* up to this order, a warp does all of each of a few solves */
    int64_t panel_width;        /* widest panel factored in one step; on CUDA at most 256 */
    int64_t panel_passes;       /* most passes through the registers in a launch; half in a batch */
    /* From this width on, the tile kernel tries a short panel without swaps. */
    int64_t tiles_try_from;
    int64_t least_block;   /* the narrowest step of getrf, and of a batch's getri */
    int64_t defer_from;    /* while this order is left, swaps to the left wait until the end */
    int64_t overlap_from;  /* smallest order factored while it travels from and to the host */
    int64_t solve_block;   /* width of a step of getrs through the factors */
    int64_t inverse_block; /* the widest step of getri; one matrix's narrowest is a quarter */
    int64_t work_bytes;    /* right-hand sides are worked on in pieces of this many bytes */
    int64_t async_columns; /* the fewest columns in a piece where the solve cannot run in place */
    int64_t alone_above;   /* larger members of an unequal or masked batch are not copied to go
                              together */
    int64_t interleaved_order; /* kernels read larger interleaved members from a copy */
    /* Bands. getrf and getrs slide a dense window by band_step columns, or twice that in a few
     * members, where no kernel takes them. None does beyond kl + ku = band_widest. A band is wide
     * from band_wide, where gemm can pay. */
    int64_t band_step, band_widest, band_wide;
    int64_t band_thread_from; /* vectors or members, from which threads take kl = ku = 2 */
    int64_t band_warps;       /* a block gets more warps until its multiprocessor has this many */
    int64_t strip;            /* columns of streamed factors that travel together */
    /* Fast math, from this many rows and columns of the result and this inner size; 0: never */
    int64_t fast_from, fast_depth;
    /* A refined solve factors a batch in single precision from refine_single_from. It takes the
     * members one by one from refine_alone_from, since only single matrices have fast products and
     * GMRES. It may try factors in half precision from half_from; rough ones take steps of
     * half_block. */
    int64_t refine_single_from, refine_alone_from, half_from, half_block;
    int64_t inverted_order;   /* up to this order, gesvx finds its bound from the whole inverse */
    int64_t emulation_forced; /* 1: emulate also where cuBLAS judges that slower */
    /* GPULU_BACKEND_AUTO keeps host arrays on the CPU up to about the work of factoring this order.
     * It decides before it has seen the GPU. */
    int64_t cpu_order;
    int64_t own_order; /* the CPU needs no BLAS up to the work of this order; above any cpu_order */
    /* The fewest multiplications in a product for a BLAS that uses one thread, or several. */
    int64_t blas_product, threaded_blas_product;
} tuning;

/* Whether triangles up to wide_triangle take one step for this many vectors of each member. */
static inline bool solves_wide(const tuning *t, int64_t members, int64_t vectors)
{
    return members <= t->few_members && members * vectors <= t->wide_triangle_vectors;
}

/* These fill in one tuning for each datatype. A GPU's backend then adds the first two groups. */
void tuning_for_cpu(tuning by_type[4]);
void tuning_for_any_gpu(tuning by_type[4]);

/* NULL if there is no constant of that name. */
int64_t *tuning_find(tuning *of, const char *name);

#endif
