/* Vectors of any of the four types, for code that the CPU's loops and the kernels share. A team of
 * threads works on each, and on the CPU a team is one thread. A backend defines `over_team`. */
#ifndef GPULU_TEAM_VECTOR_H
#define GPULU_TEAM_VECTOR_H

#include "backends/operands.h"

#ifdef __CUDACC__
#define IN_TEAM static inline __device__
#else
#define IN_TEAM static inline
#endif

/* A column of n entries, of which this thread takes those from `thread` on, `threads` apart. */
typedef struct team_vector {
    char *data;
    bool is_double;
    int parts; /* of an element: 2 if it is complex */
    int64_t n, ld;
    int thread, threads;
} team_vector;

/* Gives the threads of a team the sum or the maximum of their values, none of which is negative. */
IN_TEAM double over_team(int threads, bool summing, double value);

/* Column j of member k, in a view that is not selected. */
IN_TEAM team_vector column_of(const view *v, int64_t k, int64_t j, int thread, int threads)
{
    const int parts = is_complex(v->type) ? 2 : 1;
    const int64_t size = (int64_t)parts * (is_double(v->type) ? 8 : 4);
    char *const start = v->list ? (char *)v->list[k] : v->data + k * v->stride * size;
    const team_vector x = {start + v->offset + j * v->ld * size,
                           is_double(v->type),
                           parts,
                           v->rows,
                           v->ld,
                           thread,
                           threads};
    return x;
}

IN_TEAM team_vector next_column(team_vector x)
{
    x.data += x.ld * x.parts * (x.is_double ? 8 : 4);
    return x;
}

IN_TEAM double part_of(const team_vector *x, int64_t i, int part)
{
    const int64_t index = i * x->parts + part;
    return part >= x->parts ? 0
           : x->is_double   ? ((const double *)x->data)[index]
                            : ((const float *)x->data)[index];
}

IN_TEAM void set_entry(const team_vector *x, int64_t i, double real, double imag)
{
    for (int part = 0; part < x->parts; part++)
        if (x->is_double)
            ((double *)x->data)[i * x->parts + part] = part ? imag : real;
        else
            ((float *)x->data)[i * x->parts + part] = (float)(part ? imag : real);
}

/* hypot, but quick where nothing can overflow, and NaN if either part is. */
IN_TEAM double length_of(double real, double imag)
{
    const double square = real * real + imag * imag;
    return square < 0x1p-900 || square > 0x1p900 ? hypot(real, imag) : sqrt(square);
}

IN_TEAM double size_of_entry(const team_vector *x, int64_t i)
{
    return x->parts == 1 ? fabs(part_of(x, i, 0)) : length_of(part_of(x, i, 0), part_of(x, i, 1));
}

#endif
