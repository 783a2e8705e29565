/* Calls each device function with each kind of element. NVRTC gets no other header. */
#include <gpulu_device.cuh>

#ifndef WARP_ORDER
#define WARP_ORDER 5
#endif

template <class T> __global__ void call_all(T *a, T *b, int *pivots, int *info)
{
    T own[4] = {a[0], a[1], a[2], a[3]};
    T x[2] = {b[0], b[1]};
    int own_pivots[2];
    info[0] = gpulu::thread::getrf(own, own_pivots);
    gpulu::thread::getrs(own, own_pivots, x);
    info[1] = gpulu::thread::inverse<2>(own);
    a[0] = own[0];
    b[0] = x[0];

    info[2] = gpulu::warp::getrf<WARP_ORDER>(a, 40, pivots);
    gpulu::warp::getrs<WARP_ORDER>(a, 40, pivots, b, 40, 2);
    info[3] = gpulu::warp::inverse<WARP_ORDER>(a, 40);

    info[4] = gpulu::block::getrf<7, 64>(a, 40, pivots);
    gpulu::block::getrs<7, 64>(a, 40, pivots, b, 40, 2);
    info[5] = gpulu::block::inverse<7, 64>(a, 40);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type. */
#define INSTANTIATE(T) template __global__ void call_all(T *, T *, int *, int *)

#ifdef __CUDACC_RTC__
INSTANTIATE(float);
INSTANTIATE(double2);
#elif defined(__NVCC__)
#include <cuComplex.h>
#include <cuda/std/complex>
#include <thrust/complex.h>

INSTANTIATE(double);
INSTANTIATE(cuComplex);
INSTANTIATE(cuda::std::complex<double>);
INSTANTIATE(thrust::complex<float>);
#endif
