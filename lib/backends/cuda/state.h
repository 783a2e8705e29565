/* The CUDA backend's state, and its parts. A part calls only those listed before it. */
#ifndef GPULU_CUDA_STATE_H
#define GPULU_CUDA_STATE_H

#include <pthread.h>
#include <string.h>

#include "backends/backend.h"
#include "backends/cuda/kernels.h"
#include "backends/cuda/libraries.h"
#include "support/allocation.h"
#include "support/threads.h"

enum { RING_BUFFER_BYTES = 2 << 20 };
/* Device memory that is not ours to allocate: what a handle of each library takes, and what we
 * leave free for the kernels that a call may load. Those have taken up to 6 MiB. */
enum { CUBLAS_BYTES = 68 << 20, CUSOLVER_BYTES = 98 << 20, HEADROOM = 16 << 20 };

/* One thread's share of the pinned ring. */
typedef struct lane {
    char *buffers;
    cudaEvent_t used[2]; /* reached when the buffer may be touched again */
    int turn;
} lane;

/* Room for the operands of one tile of a split product. */
typedef struct split_scratch {
    int64_t rows, cols; /* of the tile; 0 if there is no room */
    void *left, *right, *product;
    int64_t right_room; /* in halves, where no product follows the right operand */
    int *inner_exponents, *row_exponents, *col_exponents;
} split_scratch;

/* A queue, with the scratch that the current call gave it. */
typedef struct cuda_queue {
    launcher on;
    cudaStream_t own; /* the stream that we made for it; NULL for the main queue */
    void *blas_workspace;
    size_t blas_bytes;
    void **lists;
    split_scratch split;
    bool emulates; /* blas_workspace is large enough for FP64 emulation */
} cuda_queue;

typedef struct vendor_state {
    cusolverDnHandle_t handle;
    cusolverDnParams_t options;
    size_t device_bytes, host_bytes, host_capacity;
    void *device_work, *host_work;
    int64_t *pivots;
    int *info;
} vendor_state;

typedef struct cuda_state {
    int device;
    CUcontext context;
    bool is_primary; /* the thread had no current context, so we took the primary one */
    unsigned long long context_id, flags_id;
    int64_t granularity;              /* of mapped memory; 0 if there is none */
    device_limits limits, own_limits; /* of the caller's stream, and of ours */
    void *own_green;                  /* the green context that ours are in, if any */
    cuda_queue queues[QUEUE_COUNT];
    bool forked;              /* our own streams may have work */
    pthread_t stream_user;    /* the thread whose stream cudaStreamPerThread meant */
    cudaStream_t loan_stream; /* never captured, and NULL until a graph needs memory */
    cudaEvent_t events[EVENT_POOL];
    /* For the panel kernel's grids, of which one runs at a time. The tag is the next launch's, or 0
     * while the slots have to be cleared first. */
    grid_mail mail;
    int64_t mail_bytes;
    int *flags;
    cublasHandle_t blas;
    bool blas_failed;             /* a handle that has failed may go on failing */
    const cuda_queue *blas_queue; /* the one that the handle is set up for, if any */
    cublasMath_t blas_math;       /* the handle's math mode */
    bool overridden[2]; /* the environment would change cuBLAS's single, or double, precision */
    vendor_state vendor;
    lane lanes[MOST_WORKERS];
    int lane_count;
} cuda_state;

static inline cuda_state *state_of(const queue *q)
{
    return q->engine->state;
}

static inline cuda_queue *cuda_queue_of(const queue *q)
{
    return &state_of(q)->queues[q->name];
}

static inline const launcher *on(const queue *q)
{
    return &cuda_queue_of(q)->on;
}

/* Adds a name to those that the log shows for this call. */
static inline void note_kernel(engine *e, const char *name)
{
    size_t used = strlen(e->kernels);
    if (strstr(e->kernels, name) || used + strlen(name) + 2 > sizeof e->kernels)
        return;
    if (used > 0)
        e->kernels[used++] = '+';
    memcpy(e->kernels + used, name, strlen(name) + 1);
}

/* errors.c. The checks keep the engine's first failure. */
gpulu_status status_of(cudaError_t error, const char *doing);
void check(engine *e, cudaError_t error, const char *doing);
void check_blas(const queue *q, cublasStatus_t status, const char *function);
void check_solver(const queue *q, cusolverStatus_t status, const char *function);

/* process.c */
gpulu_status start_cuda(int device, bool *has_devices);
/* NULL while CUDA may be called. */
const char *why_cuda_has_ended(void);
/* Call this after a CUDA library has made its first handle. Once that library's exit handlers may
 * have run, we free nothing on the device. */
void watch_for_exit(void);

/* tuning/tuning.c */
int device_attribute(int device, enum cudaDeviceAttr which);
/* The device's own, or the profile's unless that is NULL. It starts no CUDA context. */
gpulu_status find_traits(int device, const gpu_traits *profile, gpu_traits *traits);
gpulu_status tune_engine(engine *e, const cuda_state *s);

/* binding.c */
int cuda_current_device(void);
bool cuda_reaches_pageable(int device);
void cuda_await_default_stream(int device);
gpulu_status binding_open(cuda_state *s);
bool cuda_is_alive(const engine *e);
bool cuda_serves(const engine *e, int device);
/* Makes the engine's CUDA context current, until cuda_leave. False if it is not alive: then
 * whatever was made in it is gone, and must not be freed. */
bool bind_context(const engine *e, void **previous);
void cuda_leave(const engine *e, void *previous);

/* memory.c */
int64_t mapping_granularity(const cuda_state *s);
void *cuda_allocate(engine *e, int64_t bytes, bool workspace);
void cuda_release(engine *e, void *memory, int64_t bytes, bool workspace);
int64_t cuda_free_bytes(engine *e);
/* An error unless these bytes and the headroom are free. */
gpulu_status require_free_bytes(engine *e, int64_t bytes, const char *purpose);
void *pinned_allocate(int64_t bytes);
void pinned_release(void *memory, bool alive);

/* capture.c */
typedef struct capture {
    unsigned long long id; /* 0 unless the stream is being captured */
    cudaGraph_t graph;
} capture;

capture capture_of(cudaStream_t stream);
int cuda_relax_capture(void);
void cuda_restore_capture(int mode);

/* loans.c */
gpulu_status cuda_borrow(engine *e, int64_t bytes, loan *taken);
void cuda_give_back(engine *e, loan *taken);
void cuda_trim_loans(engine *e);

/* streams.c */
cudaError_t queues_open(engine *e, cuda_state *s);
void queues_close(cuda_state *s);
gpulu_status cuda_enter(engine *e, void **previous, bool *capturing);
gpulu_status cuda_set_stream(engine *e, void *stream);
bool cuda_try_stream(engine *e, void *stream, bool may_queue);

/* transfer.c */
bool ring_grow(cuda_state *s, int lanes);
void ring_close(cuda_state *s, bool alive);
void cuda_copy(const queue *q, array target, array source);

/* batch/table.c */
/* The most elements of each member that the slab kernel should take from this many. */
int64_t slab_elements(const queue *q, datatype type, int64_t count);
bool cuda_takes_batch(const queue *q, const batch_job *job);
void cuda_run_batch(const queue *q, const batch_job *job);

/* band/table.c */
bool cuda_takes_band(const queue *q, const band_job *job);
void cuda_run_band(const queue *q, const band_job *job);

/* panel/table.c */
int64_t panel_message_bytes(const device_limits *limits, int64_t rows);
/* Takes the scratch that all queues' panels share. */
void panel_scratch(engine *e, const workspace_query *query, bump_allocator *memory);
int64_t cuda_panel_width(const queue *q, view a);
void cuda_getrf_panel(const queue *q, view a, pivots p);

/* blas/cublas.c */
gpulu_status blas_prepare(engine *e, bool capturing);
void blas_close(cuda_state *s, bool alive);
/* The handle, set up for this queue and math mode. */
cublasHandle_t blas_in_mode(const queue *q, cublasMath_t mode);
/* The same, in a mode that keeps the type's own precision whatever the environment says. */
cublasHandle_t blas_on(const queue *q, datatype type);
/* cuBLAS's gemm, on single matrices, with the handle as one of those two has set it up. */
void single_gemm(const queue *q, cublasHandle_t blas, product p);

/* blas/split.c */
void split_scratch_take(split_scratch *s, bump_allocator *memory, datatype type, int64_t rows,
                        int64_t cols);
bool split_takes(const queue *q, product p);
void split_gemm(const queue *q, product p);

/* blas/emulation.c */
/* The workspace that cuBLAS needs to emulate the call's products; 0 if it is not to. */
int64_t emulation_bytes(const tuning *t, const workspace_query *query);
bool suits_emulation(const queue *q, product p);
void emulated_gemm(const queue *q, product p);

/* blas/gemm.c */
void gemm_scratch(engine *e, const workspace_query *query, bump_allocator *memory);
void cuda_gemm(const queue *q, product p);

/* vendor.c */
gpulu_status vendor_prepare(engine *e, const workspace_query *query);
void vendor_scratch(cuda_state *s, const workspace_query *query, bump_allocator *memory);
void vendor_close(cuda_state *s, bool alive);
void cuda_vendor_getrf(const queue *q, view a, pivots p);
void cuda_vendor_getrs(const queue *q, view lu, pivots p, gpulu_trans trans, view b);

/* device.c */
gpulu_status cuda_open(engine *e, int device);
void cuda_close_libraries(engine *e);
void cuda_close(engine *e);

#endif
