/* The emulated device: what kernels call, and how a grid is run. */
#ifndef GPULU_EMULATOR_DEVICE_H
#define GPULU_EMULATOR_DEVICE_H

#include <cuda_runtime.h>

#include <cstdint>
#include <vector>

extern uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{

/* The most that any emulated GPU has. */
constexpr unsigned multiprocessors = 132;
constexpr unsigned most_threads = 1024;
constexpr unsigned most_parameter_bytes = 4096;

struct gpu_model {
    const char *name;
    int major, minor;
    unsigned shared_bytes, largest_cluster;
    int fp64_ratio;
};

/* The one that $GPULU_EMULATOR_GPU names, or an H100. */
const gpu_model &model();

struct launch_shape {
    unsigned blocks;
    unsigned threads;
    size_t shared_bytes;
    unsigned cluster;
    bool cooperative;
    bool starts_early;
};

struct grid {
    launch_shape shape;
    void (*call)(void (*kernel)(), const void *parameters);
    void (*kernel)();
    std::vector<char> parameters;
    const char *file; /* where it was launched */
    int line;
};

cudaError_t check_shape(const launch_shape &shape);
cudaError_t enqueue_grid(const grid &work, cudaStream_t stream);
void run_grid(const grid &work);

/* Prints the message, with the kernel and thread if one is running, and aborts. */
[[noreturn]] void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

char *shared_memory();
void sync_block(int line);
/* Every lane gives a value and gets all 32. Lanes that have exited give `absent`. */
const uint64_t *exchange(unsigned mask, uint64_t value, uint64_t absent, int line);

uint64_t poll(const uint64_t *word);
void post(uint64_t *word, uint64_t value);
/* Says that other blocks may have something new to see, and lets them run. */
void publish();

void cluster_sync();
void mbarrier_init(uint64_t *mbarrier);
void mbarrier_expect(uint64_t *mbarrier, unsigned bytes);
void store_async(uint64_t *mbarrier, uint4 *target, unsigned rank, uint4 value);
void mbarrier_wait(uint64_t *mbarrier, unsigned parity);

/* Fills fresh memory: NaN in every floating type, and far out of range as an index. */
constexpr uint64_t poison = 0x7ff77ff77ff77ff7;

} // namespace emulator

#endif
