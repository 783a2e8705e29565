/* The MEX gateway's parts. It is not for users: the .m files check what users pass, and issue the
 * warnings. A MEX error does not return, so whatever a call creates belongs to session.c, which
 * can release it at any moment. */
#ifndef GPULU_GATEWAY_H
#define GPULU_GATEWAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpulu.h"
#include "mex.h"

/* Returns from the function unless the call ran to its end. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const gpulu_status tried = (call);                                                         \
        if (tried != GPULU_OK && tried != GPULU_SINGULAR && tried != GPULU_NOT_FINITE &&           \
            tried != GPULU_INACCURATE)                                                             \
            return tried;                                                                          \
    } while (0)

/* Hidden, so that these names cannot clash with those of the host. */
#pragma GCC visibility push(hidden)

struct shape {
    gpulu_type type;
    int64_t rows, cols, count;
};

/* Where an operand's elements lie. The library moves those on the host to the GPU and back. */
enum placement {
    ON_BACKEND, /* for a matrix that several calls work on */
    ON_HOST,
    IN_RESULT /* on the host, in the array that operand_store will give */
};

struct operand {
    struct shape shape;
    gpulu_context *context;
    gpulu_matrix *matrix;
    void *host;        /* what matrix wraps, if ON_HOST */
    mxArray *result;   /* what matrix wraps, if IN_RESULT */
    double *rcond_inf; /* of kept factors, once it has been asked for */
};

/* ---- session.c: the contexts, this call's operands, and the factors that objects keep ---- */

enum slot { SLOT_A, SLOT_B, SLOT_X, SLOT_COUNT };

/* The context of the chosen device. */
gpulu_context *session_context(void);
int session_device(void);
/* The options carry over. On failure the choice stays as it was. */
void session_choose_device(int ordinal);
struct operand *session_operand(enum slot slot);
void session_release_operands(void);
/* Takes over an operand, and returns a key that is never 0. */
double session_keep(struct operand *operand);
struct operand *session_find(double key);
void session_forget(double key);

/* These release this call's operands and raise a MATLAB error. */
__attribute__((noreturn)) void fail(const char *identifier, const char *message);
void check(gpulu_status status);

/* ---- operand.c: between MATLAB's arrays and gpulu's matrices ---- */

struct shape shape_of(const mxArray *array);
/* Its elements are unspecified. */
gpulu_status operand_create(struct operand *operand, gpulu_context *context, struct shape shape,
                            enum placement placement);
/* A copy of an array, of the array's own type or the complex type of the same precision. */
gpulu_status operand_load(struct operand *operand, gpulu_context *context, const mxArray *array,
                          gpulu_type type, enum placement placement);
/* The same for an operand that is only read. It is the array itself, if the layout allows. */
gpulu_status operand_borrow(struct operand *operand, gpulu_context *context, const mxArray *array,
                            gpulu_type type);
gpulu_status operand_store(const struct operand *operand, mxArray **array);
gpulu_status operand_fill_nan(struct operand *operand);
/* The moduli of the block of every page that starts at (i, j), packed. */
gpulu_status operand_moduli(const struct operand *operand, int64_t i, int64_t j, int64_t rows,
                            int64_t cols, double *moduli);
/* Real zeros, 1 x length x count. */
mxArray *create_report(mxClassID class_id, int64_t length, int64_t count);

/* ---- growth.c: `norm` holds the pages' 1-norms before they were factored ---- */

gpulu_status measure_growth(const struct operand *factors, const double *norm, double *growth);
gpulu_status measure_unpivoted_growth(const struct operand *factors, const double *norm,
                                      double *growth);

/* ---- commands.c ---- */

/* `placement` is for the matrix that a command factors. A command that returns GPULU_OUT_OF_MEMORY
 * with ON_BACKEND is run again with ON_HOST. */
struct command {
    const char *name;
    int inputs, outputs;
    enum placement small, large; /* where that matrix goes, by the size of the problem */
    gpulu_status (*run)(const mxArray *const *in, mxArray **out, enum placement placement);
};

const struct command *find_command(const char *name);

#pragma GCC visibility pop

#endif
