/* Makes the mistake that its argument names, which the emulator must report; "none" makes none. */
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "intrinsics.h"

#include "backends/cuda/kernels.h"

namespace
{

constexpr unsigned threads = 64, blocks = 4;

enum mistake { none, barrier, bounds, alignment, deadlock, pageable, dependency };

struct arguments {
    unsigned *sums;
    mistake made;
};

/* Each block reverses its threads' numbers, and sends their sum to the next block. */
void pass_sums(arguments given)
{
    uint4 *received = reinterpret_cast<uint4 *>(shared_memory());
    uint64_t *mbarrier = reinterpret_cast<uint64_t *>(received + 1);
    unsigned *numbers = reinterpret_cast<unsigned *>(received + 2);
    if (threadIdx.x == 0)
        mbarrier_init(mbarrier);
    cluster_sync();
    numbers[threadIdx.x + (given.made == bounds)] = threadIdx.x + blockIdx.x;
    if (given.made != barrier)
        __syncthreads();
    unsigned sum = numbers[threads - 1 - threadIdx.x];
    for (int flip = 16; flip > 0; flip /= 2)
        sum += __shfl_xor_sync(~0u, sum, flip);
    if (threadIdx.x != 0)
        return;
    if (given.made == alignment)
        *reinterpret_cast<uint4 *>(given.sums + 1) = *received;
    store_async(mbarrier, received, (blockIdx.x + 1) % blocks, {sum, 0, 0, 0});
    mbarrier_expect(mbarrier, given.made == deadlock ? 32 : 16);
    mbarrier_wait(mbarrier, 0);
    given.sums[blockIdx.x] = received->x;
}

bool right_answer(mistake made)
{
    unsigned *device = nullptr, sums[blocks] = {};
    cudaStream_t first, second;
    cudaEvent_t computed;
    cudaMalloc(&device, 2 * sizeof sums);
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreateWithFlags(&computed, 0);
    device_limits limits = {};
    limits.shared_bytes = 1024;
    launcher on = {};
    on.stream = first;
    on.limits = &limits;
    launch(pass_sums, {blocks, threads, 32 + 4 * threads, blocks, false, false}, &on,
           arguments{made == pageable ? sums : device, made});
    cudaEventRecord(computed, first);
    if (made != dependency)
        cudaStreamWaitEvent(second, computed, 0);
    cudaMemcpyAsync(sums, device, sizeof sums, cudaMemcpyDefault, second);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
    cudaEventDestroy(computed);
    bool right = cudaFree(device) == cudaSuccess;
    for (unsigned block = 0; block < blocks; block++)
        right = right && sums[(block + 1) % blocks] == 16 * (32 + 63) + 32 * block;
    return right;
}

} // namespace

int main(int argc, char **argv)
{
    signal(SIGABRT, _Exit); /* ctest does not read the output of a program that a signal ends */
    const std::string names[] = {"none",     "barrier",  "bounds",    "alignment",
                                 "deadlock", "pageable", "dependency"};
    const auto made =
        std::find(std::begin(names), std::end(names), argc == 2 ? argv[1] : "") - names;
    if (made > dependency) {
        fputs("usage: emulator_self_test MISTAKE, with a name from self_test.cpp\n", stderr);
        return 2;
    }
    bool right = true;
    for (int round = 0; round < 20 && right; round++)
        right = right_answer(mistake(made));
    puts(right ? "right answers" : "a wrong answer");
    return !right;
}
