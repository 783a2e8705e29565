/* The kernels' launchers. Each does what the function of its name in backend.h does. Those that
 * factor look for pivots only if `searches`. */
#ifndef GPULU_KERNELS_H
#define GPULU_KERNELS_H

#include <cuda_runtime_api.h>
#include <math.h>

#ifdef __cplusplus
/* Keeps <complex> out of the kernels, which have their own. */
#define gpulu_complex_float void
#define gpulu_complex_double void
extern "C" {
#endif

#include "backends/band.h"
#include "backends/operands.h"
#include "tuning.h"

typedef struct device_limits {
    int multiprocessors;
    int shared_bytes;   /* for one block */
    int cluster_blocks; /* 0 if there are no clusters */
    bool early_starts;  /* a kernel can start while the one before it ends */
    int grid_blocks;    /* in a cooperative launch; 0 if there are none */
    bool fp64_mma;      /* it has FP64 tensor cores, and they are fast */
} device_limits;

/* Where and with what a kernel runs. */
typedef struct launcher {
    cudaStream_t stream;
    const device_limits *limits;
    const struct tuning *tuning; /* by type */
    int *flags;                  /* in mapped host memory */
    bool background;             /* it runs beside gemm, and should leave that most of the device */
    char *messages;              /* scratch through which a kernel's blocks talk */
    char *short_messages; /* the same for the short panel kernel, of which one runs at a time */
    int64_t short_bytes;
} launcher;

/* panel_s.cu and its kin, a file for each type so that they compile side by side. */
enum { PANEL_THREADS = 256, PANEL_MOST_ROWS = 8, WIDEST_PANEL = 256 };
enum { GRID_COUNTER_BYTES = 256, LARGEST_CANDIDATE = 544 };

/* The blocks of a cooperative grid talk through slots in global memory (mailbox.cuh). Each block
 * needs MAIL_BYTES. A launch has LAUNCH_TAGS tags, none of which may be in a slot already. */
enum { HEAD_BYTES = 32, MAIL_BYTES = 2 * (HEAD_BYTES + 2 * LARGEST_CANDIDATE) };
enum { LAUNCH_TAGS = 1024, ALL_TAGS = 1 << 16 };

typedef struct grid_mail {
    char *slots;
    unsigned first_tag;
} grid_mail;

typedef enum team_kind { ONE_BLOCK, CLUSTER, GRID } team_kind;

typedef enum panel_method {
    PANEL_SEARCHING, /* searches for each pivot */
    PANEL_CHECKING,  /* first checks whether no swap is needed; searches from where one is */
    PANEL_UNPIVOTED
} panel_method;

/* The fewest threads in a block, except in a lone one that only searches. */
enum { LEAST_PANEL_THREADS = 128 };

typedef struct panel_plan {
    panel_method method;
    team_kind kind;
    int blocks, threads;
    int rows;  /* of one thread: 1, 2, 4 or 8; 0 if the device cannot hold the panel */
    bool wide; /* twice the columns in registers, but only one pass */
    grid_mail mail;
} panel_plan;

typedef struct panel_kernels {
    int (*pass_width)(const panel_plan *plan);
    int64_t (*shared_bytes)(const panel_plan *plan, int64_t cols);
    cudaError_t (*launch)(const launcher *on, const panel_plan *plan, view a, pivots p);
} panel_kernels;

extern const panel_kernels panel_kernels_s, panel_kernels_d, panel_kernels_c, panel_kernels_z;
/* In blocks, up to `most`, among the multiprocessors that the stream has. */
int largest_cluster(cudaStream_t stream, int most);

/* short_panel.cu */
/* The bytes of scratch through which the short panel kernel's blocks talk. */
int64_t short_panel_bytes(datatype type, int64_t rows, int64_t cols);
/* The widest panel of this height that the short panel kernel takes, which may be 0. */
int64_t short_panel_width(const launcher *on, view a);
/* With `tries`, the tile kernel goes first, and this one takes over where a swap is needed. */
cudaError_t launch_getrf_short_panel(const launcher *on, view a, pivots p, bool tries);

/* tiles.cu */
enum { TILE = 32 };
int64_t tile_message_bytes(int64_t rows);
/* LU without swaps, into `factors`, which has a's shape and may be a itself. With `checks`, the
 * first word of the messages then counts the columns of tiles at the end that partial pivoting must
 * do again. */
cudaError_t launch_getrf_tiles(const launcher *on, view a, view factors, pivots p, bool checks);

/* small_product.cu: c -= a b, for a few matrices. */
bool fits_small_product(const launcher *on, datatype type);
cudaError_t launch_small_product(const launcher *on, view c, view a, view b);

/* tall_panel.cu */
enum { WIDEST_TALL_PANEL = 16 };
int64_t tall_message_bytes(const device_limits *limits, int64_t rows);
/* For one matrix. */
cudaError_t launch_getrf_tall_panel(const launcher *on, view a, pivots p, bool searches);
/* Whether this build has code for the current device. */
cudaError_t kernels_can_run(void);

/* swaps.cu */
cudaError_t launch_laswp_trsm(const launcher *on, view left, view l, view right, pivots p);
cudaError_t launch_pivot_map(const launcher *on, pivots p, int64_t rows, int64_t count, bool undo,
                             int32_t *map);

/* trsm.cu */
cudaError_t launch_trsm_left(const launcher *on, triangle part, gpulu_trans trans, view t, view b);
cudaError_t launch_trsm_right(const launcher *on, triangle part, view t, view b);

/* wide_trsm.cu: launch_trsm_left for a few matrices, with any distance between the rows of b. */
int64_t widest_triangle(datatype type, int shared_bytes);
cudaError_t launch_wide_trsm(const launcher *on, triangle part, gpulu_trans trans, view t, view b);

/* batch/block_solve.cu: launch_trsm_left for a large batch. */
cudaError_t launch_block_trsm(const launcher *on, triangle part, gpulu_trans trans, view t, view b);

/* trsv.cu */
int64_t trsv_message_bytes(view t, int64_t right_sides);
cudaError_t launch_trsv(const launcher *on, triangle part, gpulu_trans trans, view t, view b);

/* What each kernel in batch/ gives to the table there. */
typedef struct batch_kernel {
    /* Whether it is built for the job's shapes, and the device has the shared memory. */
    bool (*fits)(const launcher *on, const batch_job *job);
    cudaError_t (*launch)(const launcher *on, const batch_job *job);
} batch_kernel;

/* The same for band/. */
typedef struct band_kernel {
    bool (*fits)(const launcher *on, const band_job *job);
    cudaError_t (*launch)(const launcher *on, const band_job *job);
} band_kernel;

/* estimate.cu */
cudaError_t launch_estimate(const launcher *on, const estimation *e);

/* refinement/stages.cu, and the two stages that pass over the matrix: refinement/passes.cu */
struct refinement;
cudaError_t launch_refine(const launcher *on, const struct refinement *r);
cudaError_t launch_equilibrate(const launcher *on, const struct refinement *r);
cudaError_t launch_residual(const launcher *on, const struct refinement *r);

/* elementwise.cu */
cudaError_t launch_copy(const launcher *on, view target, view source);
cudaError_t launch_fill(const launcher *on, view a, filling with);
cudaError_t launch_scale(const launcher *on, view a, const void *alpha);
cudaError_t launch_convert(const launcher *on, view target, view source, scaling by, bool add);
cudaError_t launch_gather(const launcher *on, view target, view source, axis along,
                          const int32_t *map);
cudaError_t launch_permute(const launcher *on, view a, view spare, axis along, const int32_t *map);
cudaError_t launch_exchange(const launcher *on, exchange move, view a, view copy);
cudaError_t launch_clamp(const launcher *on, int32_t *target, const int32_t *source, int64_t length,
                         int32_t low, int32_t high, bool report);
cudaError_t launch_apply_mask(const launcher *on, masking m);
cudaError_t launch_convert_pivots(const launcher *on, pivot_conversion how, view a, pivots p,
                                  int64_t *wide);
/* Writes the addresses of each view's members, one view after another. */
cudaError_t launch_list_members(const launcher *on, const view *views, int count, void **list);

/* reductions.cu */
cudaError_t launch_reduce(const launcher *on, view a, axis along, reduction kind, scaling by,
                          double *results);
cudaError_t launch_compute_info(const launcher *on, view lu, bool whole, int32_t *info);
cudaError_t launch_check_solution(const launcher *on, view lu, view x, int32_t *info);
cudaError_t launch_det(const launcher *on, view lu, pivots p, const int32_t *info,
                       determinants out);

/* split.cu, which uses no FP64. Element (i, j) is multiplied by 2 to the power of
 * rows[i] + col_sign * cols[j] + gain. NULL is all zeros. */
typedef struct exponents {
    const int *rows, *cols;
    int col_sign, gain;
} exponents;

/* For each row or column, the exponent that takes its largest finite component into [1, 2). */
cudaError_t launch_find_exponents(const launcher *on, view a, axis along, exponents by, int *found);
/* An operand of a split product of 1 or 3 terms, scaled and cut into halves. `depth` is its inner
 * size, padded; a complex one counts as real, of twice the size. */
cudaError_t launch_split_left(const launcher *on, view a, exponents by, int terms, void *target,
                              int64_t ld, int64_t depth);
cudaError_t launch_split_right(const launcher *on, view b, exponents by, int terms, void *target,
                               int64_t depth);
/* c -= the product of the halves, divided by the powers of two. */
cudaError_t launch_subtract_split(const launcher *on, view c, view product, exponents by);

#ifdef __cplusplus
}
#endif
#endif
