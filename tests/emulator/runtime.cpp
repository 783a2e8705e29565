/* The runtime's attributes and errors, and the lock and random numbers of the whole emulator. */
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>

#include "emulator.h"

using namespace emulator;

namespace
{

std::recursive_mutex mutex;
thread_local cudaError_t last_error;

uint64_t random_state = [] {
    const char *seed = getenv("GPULU_EMULATOR_SEED");
    return seed ? strtoull(seed, nullptr, 10) : 1;
}();

} // namespace

big_lock::big_lock() : lock_guard(mutex)
{
}

const gpu_model &emulator::model()
{
    static const gpu_model models[] = {
        {"sm75", 7, 5, 64 << 10, 0, 32},    {"sm80", 8, 0, 163 << 10, 0, 2},
        {"sm86", 8, 6, 99 << 10, 0, 64},    {"sm90", 9, 0, 227 << 10, 16, 2},
        {"sm100", 10, 0, 227 << 10, 16, 2}, {"sm120", 12, 0, 99 << 10, 8, 64},
        {"h20", 9, 0, 227 << 10, 16, 32}};
    static const gpu_model &chosen = []() -> const gpu_model & {
        const char *variable = getenv("GPULU_EMULATOR_GPU");
        const std::string name = variable ? variable : "sm90";
        for (const gpu_model &candidate : models)
            if (name == candidate.name)
                return candidate;
        fail("GPULU_EMULATOR_GPU = %s is not emulated", variable);
    }();
    return chosen;
}

unsigned emulator::random_below(unsigned limit)
{
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return unsigned((random_state >> 32) * limit >> 32);
}

cudaError_t emulator::report(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t cudaGetLastError()
{
    return std::exchange(last_error, cudaSuccess);
}

const char *cudaGetErrorString(cudaError_t error)
{
    const big_lock lock;
    static std::map<cudaError_t, std::string> texts;
    return texts.emplace(error, "emulated error " + std::to_string(error)).first->second.c_str();
}

const char *cudaGetErrorName(cudaError_t error)
{
    return cudaGetErrorString(error);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *)
{
    *attributes = {};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -5;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device)
{
    static const std::map<cudaDeviceAttr, int> values = {
        {cudaDevAttrComputeCapabilityMajor, model().major},
        {cudaDevAttrComputeCapabilityMinor, model().minor},
        {cudaDevAttrMultiProcessorCount, multiprocessors},
        {cudaDevAttrMaxSharedMemoryPerBlockOptin, model().shared_bytes},
        {cudaDevAttrMaxPitch, INT32_MAX},
        {cudaDevAttrCooperativeLaunch, 1},
        {cudaDevAttrSingleToDoublePrecisionPerfRatio, model().fp64_ratio},
    };
    if (!values.count(attribute))
        fail("device attribute %d is not emulated", attribute);
    *value = values.at(attribute);
    return report(device < device_count() ? cudaSuccess : cudaErrorInvalidDevice);
}
