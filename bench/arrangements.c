/* gpulu_arrangements: what a batch pays for unequal orders, a mask or another layout. Each call on
 * kept handles is timed beside the same call on a plain batch, and their first members' results are
 * compared. Usage: gpulu_arrangements [TYPE_LETTERS [ARRANGEMENT]] */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "kernels.h"
#include "testing.h"

/* ALTERNATING has the orders n and n - 1 in turn. MASKED skips the middle member. */
typedef enum arrangement { PLAIN, ALTERNATING, MASKED, ROW_MAJOR, INTERLEAVED } arrangement;
static const char *const arrangement_names[] = {"plain", "alternating", "masked", "row-major",
                                                "interleaved"};

/* Those up to GESV obey a mask. */
typedef enum call { GETRF, GETRS, GESV, INVERSE, GETRI, DET, NORM, RCOND, SCALE } call;
static const char *const call_names[] = {"getrf", "getrs", "gesv",  "inverse", "getri",
                                         "det",   "norm",  "rcond", "scale"};

enum { RUNS = 5, BATCH_ELEMENTS = 30000000, MOST_MEMBERS = 1000000 };

typedef struct operand {
    array elements, original;
    gpulu_matrix *handle;
} operand;

typedef struct outcome {
    double ms;
    double value; /* the first member's result, or its first element */
    char kernels[96];
} outcome;

static gpulu_context *context;

static void must(gpulu_status status)
{
    /* Among a million tiny matrices in single precision, rounding can leave a zero pivot. */
    if (status != GPULU_OK && status != GPULU_SINGULAR)
        give_up(gpulu_last_error());
}

static void copy(array target, array source)
{
    device_require(
        cudaMemcpy(target.data, source.data, array_bytes(source), cudaMemcpyDeviceToDevice),
        "copying a batch");
}

/* The members lie one after another, with no gaps. */
static void wrap_alternating(array a, bool square, gpulu_matrix **handle)
{
    int64_t *rows = host_buffer(BUFFER_ORDERS, 2 * (size_t)a.count * sizeof *rows);
    int64_t *cols = rows + a.count;
    void **data = (void **)host_buffer(BUFFER_POINTERS, (size_t)a.count * sizeof *data);
    char *next = a.data;
    for (int64_t k = 0; k < a.count; k++) {
        rows[k] = a.rows - k % 2;
        cols[k] = square ? rows[k] : a.cols;
        data[k] = next;
        next += array_bytes((array){a.type, NULL, rows[k], cols[k], rows[k], 1});
    }
    must(gpulu_matrix_wrap_variable(context, a.type, rows, cols, a.count, data, rows, handle));
}

/* Its first member has the same values in every arrangement. */
static operand make_operand(array a, arrangement how, bool is_a)
{
    operand o = {a, a, NULL};
    o.elements.data = device_buffer(is_a ? BUFFER_A : BUFFER_B, array_bytes(a));
    o.original.data = device_buffer(is_a ? BUFFER_ORIGINAL_A : BUFFER_ORIGINAL_B, array_bytes(a));
    fill_uniform(o.original, is_a ? 1 : 2);
    if (how == ALTERNATING) {
        wrap_alternating(o.elements, is_a, &o.handle);
        return o;
    }
    const int64_t step = how == ROW_MAJOR ? a.cols : how == INTERLEAVED ? a.count : 1;
    must(gpulu_matrix_wrap_strided(context, a.type, a.rows, a.cols, a.count, o.elements.data, step,
                                   how == ROW_MAJOR ? 1 : a.rows * step,
                                   how == INTERLEAVED ? 1 : a.rows * a.cols, &o.handle));
    must(gpulu_upload(o.handle, o.original.data, a.rows));
    copy(o.original, o.elements);
    return o;
}

static const int32_t *all_but_one(int64_t count)
{
    int32_t *active = host_buffer(BUFFER_MASK, (size_t)count * sizeof *active);
    for (int64_t k = 0; k < count; k++)
        active[k] = k != count / 2;
    return device_upload(BUFFER_MASK, active, (size_t)count * sizeof *active);
}

/* `values` has the norms, and then room for the results. */
static gpulu_status make_call(call which, const operand *a, const operand *b, double *values)
{
    double *results = values + a->elements.count;
    switch (which) {
    case GETRF:
        return gpulu_getrf(a->handle);
    case GETRS:
        return gpulu_getrs(a->handle, GPULU_NO_TRANS, b->handle);
    case GESV:
        return gpulu_gesv(a->handle, b->handle);
    case INVERSE:
        return gpulu_inverse(a->handle);
    case GETRI:
        return gpulu_getri(a->handle);
    case DET:
        return gpulu_logdet(a->handle, results, NULL);
    case NORM:
        return gpulu_norm1(a->handle, results);
    case RCOND:
        return gpulu_rcond(a->handle, values, results);
    default:
        return gpulu_scale(a->handle, b->original.data);
    }
}

static outcome time_call(call which, const operand *a, const operand *b, const int32_t *mask)
{
    const int64_t count = a->elements.count;
    const bool keeps_factors = which == GETRS || which == DET || which == RCOND;
    double *values = device_buffer(BUFFER_NORMS, 2 * (size_t)count * sizeof *values);
    double times[1 + RUNS];
    outcome o = {0};
    for (int run = 0; run <= RUNS; run++) { /* the first warms up */
        if (run == 0 || !keeps_factors)
            copy(a->elements, a->original);
        if (run == 0)
            must(gpulu_norm1(a->handle, values));
        if (run == 0 ? keeps_factors || which == GETRI : which == GETRI)
            must(gpulu_getrf(a->handle));
        copy(b->elements, b->original);
        must(gpulu_set_active(a->handle, mask));
        device_wait();
        const double start = seconds_now();
        must(make_call(which, a, b, values));
        times[run] = 1e3 * (seconds_now() - start);
        (void)snprintf(o.kernels, sizeof o.kernels, "%s", context_kernels(context));
        must(gpulu_set_active(a->handle, NULL));
    }
    o.ms = median_of(times + 1, RUNS);
    if (which == DET || which == NORM || which == RCOND)
        device_transfer(&o.value, values + count, sizeof o.value, cudaMemcpyDeviceToHost);
    else
        must(gpulu_get_element((which == GETRS || which == GESV ? b : a)->handle, 1, 0, 0, &o.value,
                               NULL));
    return o;
}

/* Times the calls from `first` to `last`. */
static void time_calls(array shape, int64_t nrhs, arrangement how, call first, call last,
                       outcome *found)
{
    const operand a = make_operand(shape, how, true);
    const operand b = make_operand(
        (array){shape.type, NULL, shape.rows, nrhs, shape.rows, shape.count}, how, false);
    for (call which = first; which <= last; which++)
        found[which] = time_call(which, &a, &b, how == MASKED ? all_but_one(shape.count) : NULL);
    gpulu_matrix_destroy(a.handle);
    gpulu_matrix_destroy(b.handle);
}

static void print_row(const char *name, call which, array shape, int64_t nrhs, const outcome *own,
                      const outcome *peer)
{
    printf("%s %s %c %lld %lld %lld %.5g %.5g %.2f %s\n", name, call_names[which],
           TYPE_LETTERS[shape.type], (long long)shape.rows, (long long)shape.count, (long long)nrhs,
           own->ms, peer->ms, own->ms / peer->ms, own->kernels);
}

static void compare(array shape, int64_t nrhs, arrangement how, call first, call last)
{
    outcome plain[SCALE + 1];
    outcome own[SCALE + 1];
    time_calls(shape, nrhs, PLAIN, first, last, plain);
    time_calls(shape, nrhs, how, first, last, own);
    for (call which = first; which <= last; which++) {
        const double tolerance = which == RCOND || is_single_type(shape.type) ? 0.5 : 1e-6;
        print_row(arrangement_names[how], which, shape, nrhs, &own[which], &plain[which]);
        require(fabs(own[which].value - plain[which].value) <= tolerance * fabs(plain[which].value),
                "the result is not the plain batch's");
    }
}

static array squares(gpulu_type type, int64_t n, int64_t count)
{
    return (array){type, NULL, n, n, n, count > MOST_MEMBERS ? MOST_MEMBERS : count};
}

/* Each order but the first and last is the first of a kernel or a shape, so n - 1 is another's. */
static void compare_members(gpulu_type type, arrangement how)
{
    static const int64_t orders[] = {4, 5, 10, 17, 33, 65, 113, 257, 1100};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        const int64_t n = orders[i];
        const int64_t counts[] = {2, n > 500 ? 10 : 50, BATCH_ELEMENTS / (n * n)};
        for (int c = 0; c < 3; c++) {
            const array shape = squares(type, n, counts[c]);
            const int64_t most = BATCH_ELEMENTS / (n * shape.count);
            compare(shape, 1, how, GETRF, how == MASKED ? GESV : SCALE);
            compare(shape,
                    c == 1                ? 20
                    : most > MOST_MEMBERS ? MOST_MEMBERS
                                          : most,
                    how, GETRS, GETRS);
        }
    }
}

static void compare_layout(gpulu_type type, arrangement how)
{
    static const int64_t orders[] = {4, 6, 8, 9, 12, 16, 20, 24, 29, 32, 33, 48, 53, 64};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        compare(squares(type, orders[i], BATCH_ELEMENTS / (orders[i] * orders[i])), 1, how, GESV,
                GESV);
}

static void compare_rcond(gpulu_type type)
{
    const array shape = squares(type, 8, MOST_MEMBERS);
    outcome found[SCALE + 1];
    time_calls(shape, 1, PLAIN, INVERSE, RCOND, found);
    print_row("against-inverse", RCOND, shape, 0, &found[RCOND], &found[INVERSE]);
}

int main(int argc, char **argv)
{
    must(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &context));
    printf("# arrangement, call, type, order, members, right-hand sides, ms, plain ms, ratio, "
           "kernels\n");
    for (const char *letter = argc > 1 ? argv[1] : "d"; *letter != '\0'; letter++) {
        const char own[] = {*letter, '\0'};
        const gpulu_type type = (gpulu_type)strcspn(TYPE_LETTERS, own);
        require(type <= GPULU_COMPLEX_DOUBLE, "the types are s, d, c and z");
        for (arrangement how = ALTERNATING; how <= INTERLEAVED; how++)
            if (argc < 3 || strcmp(argv[2], arrangement_names[how]) == 0)
                (how <= MASKED ? compare_members : compare_layout)(type, how);
        compare_rcond(type);
    }
    gpulu_context_destroy(context);
    return EXIT_SUCCESS;
}
