#include "device.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COURIERS = 14, CHUNK = 4 << 20 };

typedef struct block {
    void *data;
    size_t bytes;
} block;

/* One thread's share of a transfer: every COURIERS-th chunk from `first`. */
typedef struct courier {
    void *pinned;
    cudaStream_t stream;
    char *target;
    const char *source;
    size_t first, bytes;
    enum cudaMemcpyKind kind;
} courier;

static block device_blocks[BUFFER_COUNT];
static block host_blocks[BUFFER_COUNT];

void give_up(const char *why)
{
    printf("\n%s: FAILED: %s\n", program_invocation_short_name, why);
    exit(EXIT_FAILURE);
}

void require(bool holds, const char *what)
{
    if (!holds)
        give_up(what);
}

FILE *open_output(const char *path, const char *mode)
{
    FILE *file = path != NULL ? fopen(path, mode) : NULL;
    if (path != NULL && file == NULL) {
        (void)fprintf(stderr, "%s: cannot write %s: %s\n", program_invocation_short_name, path,
                      strerror(errno));
        exit(2);
    }
    return file;
}

void device_require(cudaError_t error, const char *what)
{
    if (error == cudaSuccess)
        return;
    printf("\n%s: FAILED %s: %s\n", program_invocation_short_name, what, cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

void device_buffer_release(buffer which)
{
    device_require(cudaFree(device_blocks[which].data), "freeing device memory");
    device_blocks[which] = (block){NULL, 0};
}

/* A power of two up to 4 GiB, so that a sweep over growing sizes seldom allocates. */
static size_t capacity_for(size_t bytes)
{
    size_t capacity = CHUNK;
    while (capacity < bytes && capacity < (size_t)4 << 30U)
        capacity *= 2;
    return capacity > bytes ? capacity : bytes;
}

void *device_buffer(buffer which, size_t bytes)
{
    block *held = &device_blocks[which];
    if (held->data == NULL || bytes > held->bytes) {
        device_buffer_release(which);
        held->bytes = capacity_for(bytes);
        device_require(cudaMalloc(&held->data, held->bytes), "allocating device memory");
    }
    return held->data;
}

void *device_upload(buffer which, const void *source, size_t bytes)
{
    void *target = device_buffer(which, bytes);
    device_require(cudaMemcpy(target, source, bytes, cudaMemcpyHostToDevice), "copying");
    device_wait();
    return target;
}

void *host_buffer(buffer which, size_t bytes)
{
    block *held = &host_blocks[which];
    if (held->data == NULL || bytes > held->bytes) {
        /* realloc keeps the pages already touched, which are slow to get. */
        held->bytes = bytes > CHUNK ? bytes : CHUNK;
        void *grown = realloc(held->data, held->bytes);
        require(grown != NULL, "out of host memory");
        held->data = grown;
    }
    return held->data;
}

void device_wait(void)
{
    device_require(cudaDeviceSynchronize(), "waiting for the device");
}

static void *carry(void *argument)
{
    const courier *c = argument;
    const bool up = c->kind == cudaMemcpyHostToDevice;
    for (size_t at = c->first; at < c->bytes; at += (size_t)COURIERS * CHUNK) {
        const size_t bytes = c->bytes - at < CHUNK ? c->bytes - at : CHUNK;
        if (up)
            memcpy(c->pinned, c->source + at, bytes);
        device_require(cudaMemcpyAsync(up ? c->target + at : c->pinned,
                                       up ? c->pinned : c->source + at, bytes, c->kind, c->stream),
                       "copying");
        device_require(cudaStreamSynchronize(c->stream), "copying");
        if (!up)
            memcpy(c->target + at, c->pinned, bytes);
    }
    return NULL;
}

void device_transfer(void *target, const void *source, size_t bytes, enum cudaMemcpyKind kind)
{
    static courier couriers[COURIERS];
    if (bytes < (size_t)COURIERS * CHUNK) {
        device_require(cudaMemcpy(target, source, bytes, kind), "copying");
        return;
    }
    device_wait();
    pthread_t threads[COURIERS];
    for (size_t t = 0; t < COURIERS; t++) {
        courier *c = &couriers[t];
        if (c->pinned == NULL) {
            device_require(cudaMallocHost(&c->pinned, CHUNK), "allocating pinned memory");
            device_require(cudaStreamCreateWithFlags(&c->stream, cudaStreamNonBlocking),
                           "creating a stream");
        }
        *c = (courier){c->pinned, c->stream, target, source, t * CHUNK, bytes, kind};
        require(pthread_create(&threads[t], NULL, carry, c) == 0, "cannot start a thread");
    }
    for (size_t t = 0; t < COURIERS; t++)
        pthread_join(threads[t], NULL);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return (x > y) - (x < y);
}

double median_of(double *times, size_t count)
{
    qsort(times, count, sizeof *times, by_value);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}
