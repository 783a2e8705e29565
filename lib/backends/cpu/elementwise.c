/* The operations that pass over a matrix once. */
#include <string.h>

#include "backends/cpu/cpu.h"
#include "backends/determinant.h"
#include "support/host.h"
#include "support/threads.h"

void cpu_fill(const queue *q, view a, filling with)
{
    (void)q;
    for (int64_t k = 0; k < a.count && !is_empty(a); k++) {
        if ((with == FILL_NAN && a.skip[k] != GPULU_INFO_NOT_FINITE) ||
            (with == FILL_NAN_IF_FAILED && a.skip[k] == 0))
            continue;
        for (int64_t j = 0; j < a.cols; j++) {
            char *column = member(columns_from(a, j), k);
            /* A number with every bit set is a NaN. */
            memset(column, with >= FILL_NAN ? 0xff : 0, (size_t)(a.rows * element_size(a.type)));
            if (with == FILL_IDENTITY && j < a.rows)
                store_element(a.type, column, j, 1);
        }
    }
}

/* A partial product can overflow where the sum of two does not. Then half of a is used. */
static inline double complex careful_product(double complex a, double complex b)
{
    const double complex plain = a * b;
    return isfinite(creal(plain)) && isfinite(cimag(plain)) ? plain : a / 2 * b * 2;
}

void cpu_scale(const queue *q, view a, const void *alpha)
{
    const double complex factor = load_element(a.type, alpha, 0);
    (void)q;
    for (int64_t k = 0; k < a.count; k++)
        for (int64_t j = 0; j < a.cols; j++) {
            char *column = member(columns_from(a, j), k);
            for (int64_t i = 0; i < a.rows; i++)
                store_element(a.type, column, i,
                              careful_product(load_element(a.type, column, i), factor));
        }
}

static inline double complex load_scaled(datatype type, const char *data, int64_t ld, scaling by,
                                         int64_t i, int64_t j)
{
    double complex value = load_element(type, data, i + j * ld);
    if (by.rows)
        value *= by.rows[i];
    if (by.cols)
        value = by.divide_cols ? value / by.cols[j] : value * by.cols[j];
    return value;
}

void cpu_convert(const queue *q, view target, view source, scaling by, bool add)
{
    char *to = member(target, 0);
    const char *from = member(source, 0);
    (void)q;
    for (int64_t j = 0; j < source.cols; j++)
        for (int64_t i = 0; i < source.rows; i++) {
            double complex value = load_scaled(source.type, from, source.ld, by, i, j);
            if (add)
                value += load_element(target.type, to, i + j * target.ld);
            store_element(target.type, to, i + j * target.ld, value);
        }
}

typedef struct reducing {
    view a;
    axis along;
    reduction kind;
    scaling by;
    double *results;
    int64_t lines; /* rows or columns of a member */
} reducing;

enum { LINES_PER_ITEM = 256 };

/* Inlined once for each type, which takes the test of the type out of the loop. */
static inline __attribute__((always_inline)) void reduce_lines_of(const reducing *job,
                                                                  datatype type, int64_t item)
{
    const reducing copy = *job; /* which no store to a result can change */
    const reducing *r = &copy;
    const int64_t groups = ceil_div(r->lines, LINES_PER_ITEM);
    const int64_t first = item % groups * LINES_PER_ITEM;
    const int64_t end = min64(first + LINES_PER_ITEM, r->lines);
    const bool by_row = r->along == EACH_ROW;
    const char *data = member(r->a, item / groups);
    double *results = r->results + item / groups * r->lines;
    for (int64_t line = first; line < end; line++)
        results[line] = 0;
    for (int64_t j = by_row ? 0 : first; j < (by_row ? r->a.cols : end); j++)
        for (int64_t i = by_row ? first : 0; i < (by_row ? end : r->a.rows); i++) {
            const double complex value = load_scaled(type, data, r->a.ld, r->by, i, j);
            const double size = r->kind == REDUCE_SCALE
                                    ? worse(fabs(creal(value)), fabs(cimag(value)))
                                : is_complex(type) ? modulus(value)
                                                   : fabs(creal(value));
            double *result = &results[by_row ? i : j];
            *result = r->kind == REDUCE_SUM ? *result + size : worse(*result, size);
        }
    for (int64_t line = first; line < end && r->kind == REDUCE_SCALE; line++)
        results[line] = scale_for(results[line]);
}

static void reduce_lines(void *shared, int worker, int64_t item)
{
    const reducing *r = shared;
    (void)worker;
    if (r->a.type == TYPE_FLOAT)
        reduce_lines_of(r, TYPE_FLOAT, item);
    else if (r->a.type == TYPE_DOUBLE)
        reduce_lines_of(r, TYPE_DOUBLE, item);
    else if (r->a.type == TYPE_COMPLEX_FLOAT)
        reduce_lines_of(r, TYPE_COMPLEX_FLOAT, item);
    else
        reduce_lines_of(r, TYPE_COMPLEX_DOUBLE, item);
}

void cpu_reduce(const queue *q, view a, axis along, reduction kind, scaling by, double *results)
{
    reducing r = {a, along, kind, by, results, along == EACH_ROW ? a.rows : a.cols};
    (void)q;
    parallel_for(workers_for(view_bytes(a)), ceil_div(r.lines, LINES_PER_ITEM) * a.count,
                 reduce_lines, &r);
}

void cpu_clamp(const queue *q, int32_t *target, const int32_t *source, int64_t length, int32_t low,
               int32_t high, bool report)
{
    for (int64_t i = 0; i < length; i++) {
        const int32_t value = source[i];
        target[i] = value < low ? low : value > high ? high : value;
        if (report && target[i] != value)
            raise_flag(q, FLAG_BAD_PIVOT);
    }
}

void cpu_apply_mask(const queue *q, masking m)
{
    for (int64_t k = 0; k < m.count; k++) {
        const bool active = m.active[k] != 0;
        const bool failed = m.rule == SKIP_INACTIVE_AND_FAILED && active && m.info[k] != 0;
        m.skip[k] = !active || failed;
        if (failed)
            raise_flag(q, FLAG_FAILED_MEMBER);
        if (active || m.rule != SKIP_AND_RESET_INACTIVE)
            continue;
        m.info[k] = GPULU_INFO_NOT_FACTORED;
        for (int64_t i = 0; i < m.p.length; i++)
            member_pivots(m.p, k).data[i] = (int32_t)i + 1;
    }
}

void cpu_pivot_map(const queue *q, pivots p, int64_t rows, int64_t count, bool undo, int32_t *map)
{
    (void)q;
    for (int64_t k = 0; k < count; k++, map += rows) {
        for (int64_t i = 0; i < rows; i++)
            map[i] = (int32_t)i;
        for (int64_t step = 0; step < p.length; step++) {
            const int64_t i = undo ? p.length - 1 - step : step;
            const int64_t other = member_pivots(p, k).data[i] - 1 - p.base;
            const int32_t held = map[i];
            map[i] = map[other];
            map[other] = held;
        }
    }
}

static inline void gather_column(char *to, const char *from, int64_t rows, const int32_t *map,
                                 int64_t size)
{
    for (int64_t i = 0; i < rows; i++)
        memcpy(to + i * size, from + map[i] * size, (size_t)size);
}

void cpu_gather(const queue *q, view target, view source, axis along, const int32_t *map)
{
    const int64_t size = element_size(target.type);
    (void)q;
    for (int64_t k = 0; k < target.count; k++, map += along == EACH_ROW ? target.rows : target.cols)
        for (int64_t j = 0; j < target.cols && !skipped(target, k); j++) {
            char *to = member(columns_from(target, j), k);
            const char *from = member(columns_from(source, along == EACH_ROW ? j : map[j]), k);
            if (along == EACH_COLUMN)
                memcpy(to, from, (size_t)(target.rows * size));
            else if (size == 4)
                gather_column(to, from, target.rows, map, 4);
            else if (size == 8)
                gather_column(to, from, target.rows, map, 8);
            else
                gather_column(to, from, target.rows, map, 16);
        }
}

void cpu_permute(const queue *q, view a, view spare, axis along, const int32_t *map)
{
    cpu_gather(q, spare, a, along, map);
    q->blas->copy(q, in_space(a, SPACE_HOST), in_space(spare, SPACE_HOST));
}

void cpu_exchange(const queue *q, exchange move, view a, view copy)
{
    const int64_t size = element_size(a.type);
    (void)q;
    for (int64_t k = 0; k < a.count; k++)
        for (int64_t j = 0; j < a.cols; j++) {
            char *column = member(columns_from(a, j), k);
            char *saved = member(columns_from(copy, j), k);
            const int64_t first = skipped(a, k)      ? a.rows
                                  : move == TAKE_ALL ? 0
                                                     : min64(j + 1, a.rows);
            const size_t bytes = (size_t)((a.rows - first) * size);
            if (move == RESTORE_LOWER) {
                memcpy(column + first * size, saved + first * size, bytes);
                continue;
            }
            memset(saved, 0, (size_t)(first * size));
            memcpy(saved + first * size, column + first * size, bytes);
            memset(column + first * size, 0, bytes);
            if (first == 0 && j < a.rows)
                store_element(a.type, column, j, 1);
        }
}

void cpu_det(const queue *q, view lu, pivots p, const int32_t *info, determinants out)
{
    (void)q;
    for (int64_t k = 0; k < lu.count; k++) {
        scaled_number det = make_scaled(1, 0, 0);
        for (int64_t i = 0; i < lu.rows && info[k] == 0; i++) {
            const double complex pivot = load_element(lu.type, member(lu, k), i + i * lu.ld);
            det =
                times_pivot(det, creal(pivot), cimag(pivot), member_pivots(p, k).data[i] != i + 1);
        }
        store_determinant(out, k, det, info[k]);
    }
}
