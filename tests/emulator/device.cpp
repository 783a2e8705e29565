/* Runs a grid, with a fiber for each thread. A fiber runs until it must wait, and those woken last
 * go first, so one warp or block gets as far ahead of the others as its barriers allow. */
#include <algorithm>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <set>
#include <sys/mman.h>
#include <vector>

#include "emulator.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

/* The linker's bounds of the program, which holds the kernels' constants. */
extern "C" const char __executable_start[], _end[];

extern "C" void switch_stack(void **save, void *resume);
asm(R"(.pushsection .text
switch_stack:
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret
.popsection)");

namespace emulator
{
namespace
{

constexpr size_t stack_bytes = 32 * 1024 + 320; /* uneven, to spread the stacks over the cache */
constexpr size_t all_stacks_bytes = stack_bytes * multiprocessors * most_threads;
constexpr unsigned overlapping_blocks = 3; /* of a grid that is promised no overlap */
constexpr unsigned most_idle_rounds = 2000;

struct fiber;

struct barrier {
    size_t members;
    int line;
    std::vector<fiber *> waiting;
};

struct warp {
    barrier meeting;
    uint64_t values[2][32]; /* a lane can be one exchange ahead of another */
};

struct block {
    unsigned index;
    char *shared;
    barrier meeting;
    warp warps[most_threads / 32];
};

struct fiber {
    void *stack;
    block *home;
    unsigned index;
    unsigned exchanges;
};

/* The layout of an mbarrier's word. */
struct mbarrier_state {
    int32_t bytes_due;
    uint8_t parity;
    bool expected;
    uint16_t mark;
};
constexpr uint16_t opened = 0x600d;

struct letter {
    block *receiver;
    ptrdiff_t mbarrier, target;
    uint4 value;
};

char *const stacks = static_cast<char *>(mmap(nullptr, all_stacks_bytes, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0));
const grid *running;
alignas(16) char parameters[most_parameter_bytes];
block blocks[multiprocessors];
barrier cluster_meeting;
std::vector<fiber> fibers;
std::vector<fiber *> ready, postponed;
std::vector<letter> in_transit;
fiber host, *self = &host;
unsigned idle_rounds;

void count_bytes(char *word, int bytes, bool expecting)
{
    auto &box = *reinterpret_cast<mbarrier_state *>(word);
    if (box.mark != opened || (expecting && box.expected))
        fail("an mbarrier is not open, or was told twice in a round what to expect");
    box.bytes_due += bytes;
    box.expected |= expecting;
    if (box.expected && box.bytes_due == 0)
        box = {0, uint8_t(box.parity ^ 1), false, opened};
    idle_rounds = 0;
}

void deliver(const letter &item)
{
    if (item.receiver->meeting.members == 0)
        fail("a message reached block %u after it had exited", item.receiver->index);
    *reinterpret_cast<uint4 *>(item.receiver->shared + item.target) = item.value;
    count_bytes(item.receiver->shared + item.mbarrier, -int(sizeof item.value), false);
}

/* Moves all of `from`, starting anywhere and in either direction. */
void move_fibers(std::vector<fiber *> &from, std::vector<fiber *> &to)
{
    const unsigned choice = random_below(2 * unsigned(from.size()));
    if (choice % 2)
        std::reverse(from.begin(), from.end());
    to.insert(to.end(), from.begin() + choice / 2, from.end());
    to.insert(to.end(), from.begin(), from.begin() + choice / 2);
    from.clear();
}

void start_round()
{
    std::for_each(in_transit.begin(), in_transit.end(), deliver);
    in_transit.clear();
    if (postponed.empty() && cluster_meeting.members == 0)
        ready.push_back(&host);
    else if (postponed.empty() || ++idle_rounds > most_idle_rounds)
        fail("deadlock, with %zu threads left and %zu of them polling", cluster_meeting.members,
             postponed.size());
    else
        move_fibers(postponed, ready);
}

void run_another()
{
    if (ready.empty())
        start_round();
    fiber *previous = self;
    self = ready.back();
    ready.pop_back();
    threadIdx.x = self->index;
    blockIdx.x = self->home ? self->home->index : 0;
    if (self != previous)
        switch_stack(&previous->stack, self->stack);
}

void postpone()
{
    postponed.push_back(self);
    run_another();
}

void release_if_full(barrier &meeting)
{
    if (meeting.members > 0 && meeting.waiting.size() == meeting.members)
        move_fibers(meeting.waiting, random_below(8) ? ready : postponed);
}

void meet(barrier &meeting, int line)
{
    if (!meeting.waiting.empty() && meeting.line != line)
        fail("threads meet at different lines, %d and %d", meeting.line, line);
    meeting.line = line;
    meeting.waiting.push_back(self);
    release_if_full(meeting);
    run_another();
}

void thread_main()
{
    running->call(running->kernel, parameters);
    warp &own = self->home->warps[self->index / 32];
    for (barrier *meeting : {&own.meeting, &self->home->meeting, &cluster_meeting}) {
        meeting->members--;
        release_if_full(*meeting);
    }
    idle_rounds = 0;
    run_another();
}

/* Shared memory ends where a faulting page begins. */
void prepare_block(unsigned slot, unsigned index)
{
    static char *areas[multiprocessors];
    constexpr size_t area_bytes = 228 * 1024;
    if (!areas[slot])
        areas[slot] = map_guarded(area_bytes);
    const size_t bytes = (running->shape.shared_bytes + 15) / 16 * 16;
    block &fresh = blocks[slot];
    fresh.index = index;
    fresh.shared = areas[slot] + area_bytes - bytes;
    std::fill_n(reinterpret_cast<uint64_t *>(fresh.shared), bytes / 8, poison);
    fresh.meeting.members = blockDim.x;
    for (unsigned first = 0; first < blockDim.x; first += 32) {
        warp &lanes = fresh.warps[first / 32];
        lanes.meeting.members = std::min(32u, blockDim.x - first);
    }
}

void run_together(const unsigned *indices, unsigned count)
{
    if (stacks == MAP_FAILED)
        fail("no address space for the threads' stacks");
    for (unsigned slot = 0; slot < count; slot++)
        prepare_block(slot, indices[slot]);
    fibers.resize(size_t(count) * blockDim.x);
    for (unsigned i = 0; i < fibers.size(); i++) {
        /* As switch_stack leaves it: six registers, and where to return to. */
        void **top = reinterpret_cast<void **>(stacks + (i + 1) * stack_bytes);
        top[-1] = nullptr;
        top[-2] = reinterpret_cast<void *>(thread_main);
        fibers[i] = {top - 8, &blocks[i / blockDim.x], i % blockDim.x, 0};
        postponed.push_back(&fibers[i]);
    }
    cluster_meeting.members = fibers.size();
    run_another();
}

ptrdiff_t shared_offset(const void *pointer, size_t bytes)
{
    const ptrdiff_t offset = static_cast<const char *>(pointer) - self->home->shared;
    if (running->shape.cluster < 2)
        fail("an mbarrier is used without a cluster");
    if (offset < 0 || offset % bytes || offset + bytes > running->shape.shared_bytes)
        fail("an mbarrier or its target is misaligned, or outside shared memory");
    return offset;
}

} // namespace

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("emulator: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (running)
        fprintf(stderr, "\n  in block %u of %u, thread %u of %u, of the kernel launched at %s:%d",
                blockIdx.x, gridDim.x, threadIdx.x, blockDim.x, running->file, running->line);
    fputc('\n', stderr);
    abort();
}

cudaError_t check_shape(const launch_shape &shape)
{
    if (shape.blocks == 0 || shape.blocks > INT32_MAX || shape.threads == 0 ||
        shape.threads > most_threads)
        return cudaErrorInvalidConfiguration;
    if (shape.shared_bytes > model().shared_bytes)
        return cudaErrorInvalidValue;
    if (shape.cluster > 1 &&
        (shape.cluster > model().largest_cluster || shape.blocks % shape.cluster))
        return cudaErrorInvalidClusterSize;
    if (shape.cooperative && shape.blocks > multiprocessors)
        return cudaErrorCooperativeLaunchTooLarge;
    return cudaSuccess;
}

cudaError_t enqueue_grid(const grid &work, cudaStream_t stream)
{
    /* A kernel takes device memory at its first launch. */
    static std::set<void (*)()> loaded;
    const big_lock lock;
    if (!loaded.count(work.kernel) && !take_device_bytes(64 << 10))
        return report(cudaErrorMemoryAllocation);
    loaded.insert(work.kernel);
    const cudaError_t error = check_shape(work.shape);
    return error ? report(error) : enqueue(stream, [work] { run_grid(work); });
}

void run_grid(const grid &work)
{
    const launch_shape &shape = work.shape;
    const unsigned cluster = std::max(shape.cluster, 1u);
    const unsigned together = cluster > 1         ? cluster
                              : shape.cooperative ? shape.blocks
                                                  : overlapping_blocks;
    std::vector<unsigned> order(shape.blocks);
    std::iota(order.begin(), order.end(), 0);
    for (unsigned last = shape.blocks / cluster - 1; last > 0; last--)
        std::swap_ranges(&order[last * cluster], &order[last * cluster] + cluster,
                         &order[random_below(last + 1) * cluster]);

    struct sigaction on_fault = {}, before;
    on_fault.sa_flags = SA_SIGINFO;
    on_fault.sa_sigaction = [](int, siginfo_t *info, void *) {
        fail("illegal access at %p", info->si_addr);
    };
    sigaction(SIGSEGV, &on_fault, &before);
    running = &work;
    std::copy(work.parameters.begin(), work.parameters.end(), parameters);
    gridDim = {shape.blocks, 1, 1};
    blockDim = {shape.threads, 1, 1};
    for (unsigned first = 0; first < shape.blocks; first += together)
        run_together(&order[first], std::min(together, shape.blocks - first));
    running = nullptr;
    sigaction(SIGSEGV, &before, nullptr);
}

void check_access(const char *address, size_t bytes)
{
    const auto within = [](const void *pointer, const char *first, size_t length) {
        return uintptr_t(pointer) - uintptr_t(first) < length;
    };
    const bool in_kernel = within(__builtin_frame_address(0), stacks, all_stacks_bytes);
    if (in_kernel && !within(address, self->home->shared, running->shape.shared_bytes) &&
        !within(address, stacks, all_stacks_bytes) &&
        !within(address, __executable_start, size_t(_end - __executable_start)) &&
        !device_can_reach(address, bytes))
        fail("%zu bytes at %p are outside device and shared memory", bytes, address);
}

char *shared_memory()
{
    return self->home->shared;
}

void sync_block(int line)
{
    meet(self->home->meeting, line);
}

const uint64_t *exchange(unsigned mask, uint64_t value, uint64_t absent, int line)
{
    if (mask != ~0u)
        fail("line %d names only part of a warp, which is not emulated", line);
    warp &own = self->home->warps[self->index / 32];
    uint64_t *values = own.values[self->exchanges++ % 2];
    if (own.meeting.waiting.empty())
        std::fill_n(values, 32, absent);
    values[self->index % 32] = value;
    meet(own.meeting, line);
    return values;
}

uint64_t poll(const uint64_t *word)
{
    postpone();
    return *word;
}

void post(uint64_t *word, uint64_t value)
{
    *word = value;
    publish();
}

void publish()
{
    idle_rounds = 0;
    if (random_below(2))
        postpone();
}

void cluster_sync()
{
    meet(running->shape.cluster > 1 ? cluster_meeting : self->home->meeting, 0);
}

void mbarrier_init(uint64_t *mbarrier)
{
    shared_offset(mbarrier, sizeof *mbarrier);
    *reinterpret_cast<mbarrier_state *>(mbarrier) = {0, 0, false, opened};
}

void mbarrier_expect(uint64_t *mbarrier, unsigned bytes)
{
    count_bytes(reinterpret_cast<char *>(mbarrier), int(bytes), true);
}

/* A message arrives at once, or only when no thread can go on without it. */
void store_async(uint64_t *mbarrier, uint4 *target, unsigned rank, uint4 value)
{
    if (rank >= running->shape.cluster)
        fail("a message is sent to rank %u, outside the cluster", rank);
    const letter item = {&blocks[rank], shared_offset(mbarrier, sizeof *mbarrier),
                         shared_offset(target, sizeof *target), value};
    if (random_below(64))
        deliver(item);
    else
        in_transit.push_back(item);
}

void mbarrier_wait(uint64_t *mbarrier, unsigned parity)
{
    while (reinterpret_cast<mbarrier_state *>(mbarrier)->parity == parity)
        postpone();
}

} // namespace emulator
