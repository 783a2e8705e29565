/* Every kernel here is a loop body: one thread owns one index, and nothing waits for anything. */
#include "kernels.h"

#include <cuda_runtime.h>
#include <math.h>

#include "device.h"

namespace
{

template <class Body> __global__ void bench_kernel(int64_t count, Body body)
{
    const int64_t step = int64_t{gridDim.x} * blockDim.x;
    for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step)
        body(i);
}

template <class Body> void for_each(int64_t count, Body body)
{
    const unsigned threads = 128;
    const int64_t most = 1 << 16;
    const int64_t wanted = count / threads + 1;
    const unsigned blocks = static_cast<unsigned>(wanted < most ? wanted : most);
    (void)cudaGetLastError();
    bench_kernel<<<blocks, threads>>>(count, body);
    device_require(cudaGetLastError(), "launching a kernel");
}

/* SplitMix64's output at one index, scaled to [-1, 1). */
__device__ double uniform(uint64_t seed, int64_t index)
{
    uint64_t z = (seed << 48U) + (static_cast<uint64_t>(index) + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
    return static_cast<double>((z ^ (z >> 31U)) >> 11U) * 0x1p-52 - 1;
}

__device__ bool has_imaginary_part(const array &a)
{
    return a.type == GPULU_COMPLEX_FLOAT || a.type == GPULU_COMPLEX_DOUBLE;
}

__device__ double2 load(const array &a, int64_t index)
{
    if (a.type == GPULU_FLOAT)
        return {static_cast<const float *>(a.data)[index], 0};
    if (a.type == GPULU_DOUBLE)
        return {static_cast<const double *>(a.data)[index], 0};
    if (a.type == GPULU_COMPLEX_DOUBLE)
        return static_cast<const double2 *>(a.data)[index];
    const float2 value = static_cast<const float2 *>(a.data)[index];
    return {value.x, value.y};
}

__device__ void store(const array &a, int64_t index, double real, double imag)
{
    if (a.type == GPULU_FLOAT)
        static_cast<float *>(a.data)[index] = static_cast<float>(real);
    else if (a.type == GPULU_DOUBLE)
        static_cast<double *>(a.data)[index] = real;
    else if (a.type == GPULU_COMPLEX_DOUBLE)
        static_cast<double2 *>(a.data)[index] = {real, imag};
    else
        static_cast<float2 *>(a.data)[index] = {static_cast<float>(real), static_cast<float>(imag)};
}

/* (high, low) += a * (x, x_low), keeping the rounding errors of the product and of the sum. */
__device__ void accumulate(double &high, double &low, double a, double x, double x_low)
{
    const double product = __dmul_rn(a, x);
    const double sum = __dadd_rn(high, product);
    const double taken = sum - high;
    low += (high - (sum - taken)) + (product - taken) + fma(a, x, -product) + a * x_low;
    high = sum;
}

/* Unlike fmax, keeps NaN. */
__device__ double larger(double a, double b)
{
    return a > b || a != a ? a : b;
}

/* From each row's sum of squares, or its magnitude, to each member's norm. */
void reduce_rows(const double *values, int64_t rows, int64_t count, norm_kind kind, double *norms)
{
    for_each(count, [=] __device__(int64_t member) {
        double total = 0;
        for (int64_t i = 0; i < rows; i++) {
            const double value = values[member * rows + i];
            total = kind == NORM_FROBENIUS ? total + value : larger(total, value);
        }
        norms[member] = kind == NORM_FROBENIUS ? sqrt(total) : total;
    });
}

} // namespace

void fill_uniform(array a, uint64_t seed)
{
    for_each(a.ld * a.cols * a.count, [=] __device__(int64_t index) {
        store(a, index, uniform(seed, 2 * index), uniform(seed, 2 * index + 1));
    });
}

void fill_shifted(array a, uint64_t seed)
{
    const double shift = 2 * sqrt(static_cast<double>(a.rows));
    fill_uniform(a, seed);
    for_each(a.rows, [=] __device__(int64_t i) {
        const double2 entry = load(a, i + i * a.ld);
        store(a, i + i * a.ld, entry.x + shift, entry.y);
    });
}

void fill_single_layer(array a, const double *centres, double wavenumber, double patch_area,
                       double diagonal_real, double diagonal_imag)
{
    for_each(a.rows * a.cols, [=] __device__(int64_t index) {
        const int64_t i = index % a.rows;
        const int64_t j = index / a.rows;
        if (i == j) {
            store(a, i + j * a.ld, diagonal_real, diagonal_imag);
            return;
        }
        const double dx = centres[3 * i] - centres[3 * j];
        const double dy = centres[3 * i + 1] - centres[3 * j + 1];
        const double dz = centres[3 * i + 2] - centres[3 * j + 2];
        const double r = sqrt(dx * dx + dy * dy + dz * dz);
        const double size = patch_area / (4 * M_PI * r);
        store(a, i + j * a.ld, size * cos(wavenumber * r), size * sin(wavenumber * r));
    });
}

void fill_converted(array a, array source)
{
    for_each(a.rows * a.cols, [=] __device__(int64_t index) {
        const int64_t i = index % a.rows;
        const int64_t j = index / a.rows;
        const double2 entry = load(source, i + j * source.ld);
        store(a, i + j * a.ld, entry.x, entry.y);
    });
}

void fill_identity(array a)
{
    device_require(cudaMemset(a.data, 0, array_bytes(a)), "clearing an identity");
    for_each(a.cols * a.count,
             [=] __device__(int64_t column) { store(a, column * a.ld + column % a.cols, 1, 0); });
}

/* left is the sine transform times the singular values, shuffled and with random phases; right is
 * the Hartley transform. Both transforms are orthogonal. */
void fill_conditioned_pair(array left, array right, double condition)
{
    const int64_t n = left.rows;
    for_each(n * n, [=] __device__(int64_t index) {
        const int64_t i = index % n;
        const int64_t j = index / n;
        const double order = static_cast<double>(n);
        const double rank = static_cast<double>(j * 1000003 % n);
        const double turn = has_imaginary_part(left) ? uniform(7, j) : (uniform(7, j) < 0 ? 1 : 0);
        const double sine_angle =
            static_cast<double>((i + 1) * (j + 1) % (2 * n + 2)) / (order + 1);
        const double size = pow(condition, -rank / fmax(order - 1, 1.0)) * sinpi(sine_angle) *
                            sqrt(2 / (order + 1));
        store(left, i + j * left.ld, size * cospi(turn), size * sinpi(turn));
        const double angle = 2 * static_cast<double>(i * j % n) / order;
        store(right, i + j * right.ld, (cospi(angle) + sinpi(angle)) / sqrt(order), 0);
    });
}

void fill_pointers(void **list, array a)
{
    const int64_t stride = static_cast<int64_t>(array_bytes(a)) / a.count;
    for_each(a.count,
             [=] __device__(int64_t k) { list[k] = static_cast<char *>(a.data) + k * stride; });
}

void probes_fill(probes v)
{
    for_each(v.rows * PROBE_COUNT * v.count, [=] __device__(int64_t index) {
        v.data[index] = {index % v.rows == 0 || uniform(5, index) < 0 ? 1.0 : -1.0, 0, 0, 0};
    });
}

void probes_multiply(array a, part which, probes x, probes y)
{
    for_each(y.rows * PROBE_COUNT * y.count, [=] __device__(int64_t index) {
        const int64_t i = index % y.rows;
        const int64_t vector = index / y.rows;
        const int64_t down = which == TRANSPOSED ? a.ld : 1;
        const int64_t across = which == TRANSPOSED ? 1 : a.ld;
        const int64_t row = vector / PROBE_COUNT * a.ld * a.cols + i * down;
        const wide *source = x.data + vector * x.rows;
        const bool on_diagonal = which == UNIT_LOWER && i < x.rows;
        const int64_t end = on_diagonal ? i : x.rows;
        wide sum = on_diagonal ? source[i] : wide{0, 0, 0, 0};
        /* Neighbouring rows start at the same column, so that their loads coalesce. */
        for (int64_t j = which == UPPER ? i - i % 32 : 0; j < end; j++) {
            const double2 entry =
                which == UPPER && j < i ? double2{0, 0} : load(a, row + j * across);
            const wide factor = source[j];
            accumulate(sum.real, sum.real_low, entry.x, factor.real, factor.real_low);
            if (has_imaginary_part(a)) {
                accumulate(sum.real, sum.real_low, -entry.y, factor.imag, factor.imag_low);
                accumulate(sum.imag, sum.imag_low, entry.x, factor.imag, factor.imag_low);
                accumulate(sum.imag, sum.imag_low, entry.y, factor.real, factor.real_low);
            }
        }
        y.data[index] = sum;
    });
}

void probes_interchange(probes v, const void *pivots, int pivot_bytes, int64_t steps)
{
    for_each(PROBE_COUNT * v.count, [=] __device__(int64_t vector) {
        wide *entries = v.data + vector * v.rows;
        for (int64_t i = 0; i < steps; i++) {
            const int64_t at = vector / PROBE_COUNT * steps + i;
            const int64_t other = pivot_bytes == 8 ? static_cast<const int64_t *>(pivots)[at]
                                                   : static_cast<const int32_t *>(pivots)[at];
            if (other <= i || other > v.rows) {
                entries[i].real = NAN;
                return;
            }
            const wide moved = entries[i];
            entries[i] = entries[other - 1];
            entries[other - 1] = moved;
        }
    });
}

void probes_store(probes v, array b)
{
    for_each(v.rows * v.count, [=] __device__(int64_t index) {
        const int64_t i = index % v.rows;
        const int64_t member = index / v.rows;
        const wide value = v.data[member * PROBE_COUNT * v.rows + i];
        store(b, member * b.ld * b.cols + i, value.real + value.real_low,
              value.imag + value.imag_low);
    });
}

void array_norms(array a, norm_kind kind, double *scratch, double *norms)
{
    for_each(a.rows * a.count, [=] __device__(int64_t index) {
        const int64_t row = index / a.rows * a.ld * a.cols + index % a.rows;
        double total = 0;
        for (int64_t j = 0; j < a.cols; j++) {
            const double2 entry = load(a, row + j * a.ld);
            const double square = entry.x * entry.x + entry.y * entry.y;
            total += kind == NORM_FROBENIUS ? square : sqrt(square);
        }
        scratch[index] = total;
    });
    reduce_rows(scratch, a.rows, a.count, kind, norms);
}

void probes_distances(probes u, probes v, norm_kind kind, double *scratch, double *norms)
{
    for_each(u.rows * u.count, [=] __device__(int64_t index) {
        double total = 0;
        for (int64_t probe = 0; probe < PROBE_COUNT; probe++) {
            const int64_t at = (index / u.rows * PROBE_COUNT + probe) * u.rows + index % u.rows;
            const wide p = u.data[at];
            const wide q = v.data[at];
            const double real = (p.real - q.real) + (p.real_low - q.real_low);
            const double imag = (p.imag - q.imag) + (p.imag_low - q.imag_low);
            const double square = real * real + imag * imag;
            total = kind == NORM_FROBENIUS ? total + square / static_cast<double>(PROBE_COUNT)
                                           : larger(total, sqrt(square));
        }
        scratch[index] = total;
    });
    reduce_rows(scratch, u.rows, u.count, kind, norms);
}
