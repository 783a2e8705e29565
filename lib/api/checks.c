#include "api/checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/locate.h"

void argument_is_null(const char *name)
{
    error_set("%s is NULL", name);
}

gpulu_status require_between(int64_t value, const char *name, int64_t low, int64_t high)
{
    if (value >= low && value <= high)
        return GPULU_OK;
    if (value < 0 && low == 0)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s = %" PRId64 " is negative", name, value);
    return FAIL(GPULU_INVALID_ARGUMENT, "%s = %" PRId64 " is outside %" PRId64 " to %" PRId64, name,
                value, low, high);
}

gpulu_status require_size(int64_t value, const char *name)
{
    return require_between(value, name, 0, INT32_MAX);
}

gpulu_status require_ld(int64_t ld, const char *name, int64_t rows, const char *rows_name)
{
    if (ld < rows)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s = %" PRId64 " is less than %s = %" PRId64, name, ld,
                    rows_name, rows);
    if (ld < 1)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s = %" PRId64 " is less than 1", name, ld);
    return GPULU_OK;
}

gpulu_status require_band(band_shape shape, const char *rows_name)
{
    TRY(require_size(shape.rows, rows_name));
    TRY(require_size(shape.kl, "kl"));
    TRY(require_size(shape.ku, "ku"));
    return require_size(storage_rows(shape), "2 kl + ku + 1");
}

gpulu_status require_trans(gpulu_trans trans)
{
    return require_between((int)trans, "trans", GPULU_NO_TRANS, GPULU_CONJ_TRANS);
}

static double reach(int64_t size, int64_t step)
{
    return (double)(size - 1) * (step < 0 ? -(double)step : (double)step);
}

gpulu_status require_span(view v, const char *name)
{
    if (v.count == 1 && v.step == 1 && (uint64_t)(v.rows | v.cols | v.ld) < 1 << 26)
        return GPULU_OK;
    /* Far beyond any memory, and far enough from 2^63 that sums of such sizes are safe too. */
    const double most = 0x1p59 / (double)element_size(v.type);
    if (is_empty(v) ||
        ((double)v.rows * (double)v.cols * (double)v.count < most &&
         reach(v.rows, v.step) + reach(v.cols, v.ld) + reach(v.count, v.stride) < most))
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT,
                "the size of %s overflows: rows = %" PRId64 ", cols = %" PRId64 ", count = %" PRId64
                ", ld = %" PRId64 ", stride = %" PRId64,
                name, v.rows, v.cols, v.count, v.ld, v.stride);
}

typedef struct dimension {
    int64_t size, step;
} dimension;

/* Whether a multiple of `step`, from -(size - 1) to size - 1 times it, is `distance`. */
static bool spans(dimension d, int64_t distance)
{
    return distance % d.step == 0 && llabs(distance / d.step) < d.size;
}

static bool collide(dimension *d)
{
    for (int i = 0; i < 3; i++) {
        if (d[i].size > 1 && d[i].step == 0)
            return true;
        d[i].step = d[i].size > 1 ? llabs(d[i].step) : 0;
        for (int j = i; j > 0 && d[j].step < d[j - 1].step; j--) {
            const dimension held = d[j];
            d[j] = d[j - 1];
            d[j - 1] = held;
        }
    }
    const int64_t inner = (d[0].size - 1) * d[0].step;
    const int64_t middle = inner + (d[1].size - 1) * d[1].step;
    if ((d[1].step == 0 || inner < d[1].step) && (d[2].step == 0 || middle < d[2].step))
        return false;
    /* They interleave: look for outer moves that the innermost dimension can cancel. */
    d[0].step = max64(d[0].step, 1);
    d[1].step = max64(d[1].step, 1);
    for (int64_t k = 0; k < d[2].size && k * d[2].step <= middle; k++) {
        const int64_t outer = k * d[2].step;
        for (int64_t j = max64(k == 0, (outer - inner) / d[1].step);
             j < d[1].size && j * d[1].step <= outer + inner; j++)
            if (spans(d[0], outer - j * d[1].step))
                return true;
    }
    return false;
}

gpulu_status require_distinct(view v, const char *name)
{
    dimension dimensions[] = {{v.rows, v.step}, {v.cols, v.ld}, {v.count, v.stride}};
    if (is_empty(v) || !collide(dimensions))
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT,
                "elements of %s overlap: rows are %" PRId64 " apart, columns %" PRId64
                ", and stride = %" PRId64 ", for %" PRId64 " matrices of %" PRId64 " x %" PRId64,
                name, v.step, v.ld, v.stride, v.count, v.rows, v.cols);
}

gpulu_status require_apart(array a, const char *a_name, array b, const char *b_name)
{
    if (is_empty(a.v) || is_empty(b.v) || !overlap(a, b))
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "%s overlaps %s", b_name, a_name);
}

gpulu_status require_outside(view list, const char *list_name, view a, const char *a_name)
{
    if (is_empty(list) || is_empty(a))
        return GPULU_OK;
    /* In bytes from a's start. The list may lie in the padding between two columns. */
    const int64_t start = (int64_t)((uintptr_t)list.data - (uintptr_t)member(a, 0));
    const int64_t end = start + view_bytes(list);
    if (end <= 0 || start >= view_span(a))
        return GPULU_OK;
    const int64_t pitch = (a.cols > 1 ? a.ld : a.rows) * element_size(a.type);
    if (start >= 0 && start % pitch >= a.rows * element_size(a.type) &&
        start / pitch == (end - 1) / pitch)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "%s overlaps %s", list_name, a_name);
}

gpulu_status require_pivots(const void *values, int bytes, int64_t length, int64_t count,
                            int64_t rows, const char *name)
{
    for (int64_t i = 0; i < length * count; i++) {
        const int64_t value =
            bytes == 4 ? ((const int32_t *)values)[i] : ((const int64_t *)values)[i];
        if (value < 1 || value > rows)
            return FAIL(GPULU_INVALID_ARGUMENT,
                        "%s[%" PRId64 "] = %" PRId64 " is outside 1 to %" PRId64, name, i, value,
                        rows);
    }
    return GPULU_OK;
}

gpulu_status require_array(call *c, const char *name, view v, array *found)
{
    *found = in_space(v, SPACE_HOST);
    if (is_empty(v))
        return GPULU_OK;
    TRY(require(v.data, name));
    TRY(require_span(v, name));
    const int64_t alignment = element_alignment(v.type);
    if ((uintptr_t)v.data % (uintptr_t)alignment != 0)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s = %p is not aligned to %d bytes", name,
                    (void *)v.data, (int)alignment);
    TRY(locate(c, v.data, name, &found->space));
    call_note(c, name, found->space);
    return GPULU_OK;
}

gpulu_status failure_status(first_failure first, const char *name, int64_t count,
                            gpulu_pivoting pivoting)
{
    char subject[64];
    if (!first.known || first.info == 0)
        return GPULU_OK;
    if (count == 1)
        (void)snprintf(subject, sizeof subject, "%s", name);
    else
        (void)snprintf(subject, sizeof subject, "matrix %" PRId64 " of %s", first.member, name);
    if (first.info == GPULU_INFO_NOT_FACTORED)
        return FAIL(GPULU_INVALID_STATE,
                    "%s has not been factored: gpulu_set_active's mask left it out", subject);
    if (first.info < 0)
        return FAIL(GPULU_NOT_FINITE, "%s is not finite: it or its factors hold NaN or infinity",
                    subject);
    if (pivoting == GPULU_PIVOTING_NONE)
        return FAIL(GPULU_SINGULAR,
                    "pivot %d of %s is exactly zero, and pivoting is off: with "
                    "GPULU_PIVOTING_PARTIAL it may not be",
                    first.info, subject);
    return FAIL(GPULU_SINGULAR, "%s is singular: pivot %d is exactly zero", subject, first.info);
}
