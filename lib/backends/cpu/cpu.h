/* The CPU backend's parts. Everything runs at once, on the calling thread's behalf. */
#ifndef GPULU_CPU_H
#define GPULU_CPU_H

#include "backends/backend.h"

typedef struct cpu_state {
    bool flags[FLAG_COUNT];
    bool uses_blas;    /* for the call in progress; otherwise level3.c does its work */
    int64_t allowance; /* bytes that may be allocated before the limits are read again */
} cpu_state;

static inline void raise_flag(const queue *q, device_flag kind)
{
    ((cpu_state *)q->engine->state)->flags[kind] = true;
}

static inline bool uses_blas(const queue *q)
{
    return ((const cpu_state *)q->engine->state)->uses_blas;
}

/* blas.c: gemm on one member of a large problem, once blas_require has succeeded. */
gpulu_status blas_require(void);
void blas_gemm(const tuning *t, const product *p);

/* level3.c: gemm and trsm on one member each, without a BLAS. */
enum { OWN_TRSM_ORDER = 32 }; /* the largest triangle */
void own_gemm(const product *p);
void own_gemm_parallel(const product *p, int threads);
void own_trsm(bool left, triangle part, gpulu_trans trans, view t, view b);

/* leaves.c */
void cpu_getrf_panel(const queue *q, view a, pivots p);
void cpu_trsm_left(const queue *q, triangle part, gpulu_trans trans, view t, view b);
void cpu_trsm_right(const queue *q, triangle part, view t, view b);
void cpu_trsv(const queue *q, triangle part, gpulu_trans trans, view t, view b);
void cpu_laswp_trsm(const queue *q, view left, view l, view right, pivots p);
bool cpu_takes_batch(const queue *q, const batch_job *job);
void cpu_run_batch(const queue *q, const batch_job *job);
void cpu_compute_info(const queue *q, view lu, bool whole, int32_t *info);

/* band.c */
bool cpu_takes_band(const queue *q, const band_job *job);
void cpu_run_band(const queue *q, const band_job *job);

/* elementwise.c */
void cpu_fill(const queue *q, view a, filling with);
void cpu_scale(const queue *q, view a, const void *alpha);
void cpu_convert(const queue *q, view target, view source, scaling by, bool add);
void cpu_reduce(const queue *q, view a, axis along, reduction kind, scaling by, double *results);
void cpu_clamp(const queue *q, int32_t *target, const int32_t *source, int64_t length, int32_t low,
               int32_t high, bool report);
void cpu_apply_mask(const queue *q, masking m);
void cpu_pivot_map(const queue *q, pivots p, int64_t rows, int64_t count, bool undo, int32_t *map);
void cpu_gather(const queue *q, view target, view source, axis along, const int32_t *map);
void cpu_permute(const queue *q, view a, view spare, axis along, const int32_t *map);
void cpu_exchange(const queue *q, exchange move, view a, view copy);
void cpu_det(const queue *q, view lu, pivots p, const int32_t *info, determinants out);

/* refinement.c */
void cpu_estimate(const queue *q, const estimation *e);
void cpu_refine(const queue *q, const refinement *r);

static inline bool skipped(view v, int64_t k)
{
    return v.skip && v.skip[k] != 0;
}

#endif
