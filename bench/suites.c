#include "suites.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const contender plain = {.name = "gpulu", .library = &gpulu_library};
static const contender fast = {.name = "fast-math", .library = &gpulu_library, .fast_math = true};
static const contender refined = {.name = "refined", .library = &gpulu_library, .refined = true};
static const contender expert = {.name = "gesvx", .library = &gpulu_library, .expert = true};
static const contender limited = {
    .name = "limited", .library = &gpulu_library, .quarter_memory = true};
static const contender getrs = {.name = "getrs", .library = &gpulu_library};
static const contender getri = {.name = "getri", .library = &gpulu_library};
static const contender getri_block = {
    .name = "getri_block", .library = &gpulu_library, .by_block = true};
static const contender unpivoted = {
    .name = "unpivoted", .library = &gpulu_library, .no_pivoting = true};
static const contender sm80 = {.name = "sm80", .library = &gpulu_library, .profile = "sm80"};
static const contender sm86 = {.name = "sm86", .library = &gpulu_library, .profile = "sm86"};
static const contender baseline = {.name = "baseline", .library = &baseline_library};
static const contender streams = {.name = "streams", .library = &streams_library};
static const contender on_gpu = {
    .name = "gpulu-cuda", .library = &gpulu_library, .backend = GPULU_BACKEND_CUDA};
static const contender on_cpu = {
    .name = "gpulu-cpu", .library = &gpulu_library, .backend = GPULU_BACKEND_CPU};
static const contender cusolver = {.name = "cuSOLVER", .library = &nvidia_library};
static const contender cusolver_unpivoted = {
    .name = "unpivoted cuSOLVER", .library = &nvidia_library, .no_pivoting = true};
static const contender nvidia_half = {
    .name = "IRS", .library = &nvidia_refined_library, .refined = true, .in_half = true};
static const contender nvidia_single = {
    .name = "IRS", .library = &nvidia_refined_library, .refined = true};
static const contender cublas = {.name = "cuBLAS", .library = &nvidia_library};
static const contender cublas_best = {
    .name = "cuBLAS", .library = &nvidia_library, .matinv = true, .loose_inverse = true};
static const contender magma = {.name = "MAGMA", .library = &magma_library, .loose_inverse = true};
static const contender magma_single = {.name = "MAGMA", .library = &magma_single_library};
static const contender masked = {.name = "masked", .library = &gpulu_library, .masked = true};
static const contender unmasked = {.name = "unmasked", .library = &gpulu_library};
static const contender openblas = {.name = "OpenBLAS", .library = &openblas_library};
static const contender typed_cusolver = {
    .name = "cuSOLVER", .library = &nvidia_library, .narrow_pivots = true};
static const contender drop_in = {.name = "drop-in", .library = &nvidia_library, .drop_in = true};
static const contender typed_drop_in = {
    .name = "drop-in", .library = &nvidia_library, .drop_in = true, .narrow_pivots = true};
static const contender matinv_drop_in = {.name = "drop-in",
                                         .library = &nvidia_library,
                                         .drop_in = true,
                                         .matinv = true,
                                         .loose_inverse = true};
static const contender kept = {.name = "kept handles", .library = &gpulu_library, .async = true};
static const contender kept_waiting = {.name = "kept handles", .library = &gpulu_library};
static const contender batched = {
    .name = "batched", .library = &gpulu_library, .lists = BATCHED_CALLS, .async = true};
static const contender batched_waiting = {
    .name = "batched", .library = &gpulu_library, .lists = BATCHED_CALLS};
static const contender new_handles = {
    .name = "new handles", .library = &gpulu_library, .lists = NEW_HANDLES, .async = true};
static const contender copied_lists = {
    .name = "copied lists", .library = &gpulu_library, .lists = COPIED_LISTS, .async = true};

/* clang-format off */
#define TO_16384 {256, 0}, {512, 0}, {1024, 0}, {2048, 0}, {4096, 0}, {8192, 0}, {16384, 0}
#define WITHOUT_SWAPS .types = "sdcz", .residual_ratio = 2, .workspace_share = 0.1, .open = true,  \
    .sizes = {{256, 0}, {300, 0}, {512, 0}, {700, 0}, {1024, 0}, {1500, 0}, {2048, 0}, {2900, 0},  \
              {4096, 0}, {6100, 0}, {8192, 0}, {11000, 0}, {16384, 0}}
#define NOSWAP WITHOUT_SWAPS, .subject = &plain,                                                   \
    .peers = {{&cusolver_unpivoted, 0.85, 0.6}, {&cusolver, 0, 0}}
#define NOPIVOT WITHOUT_SWAPS, .subject = &unpivoted, .peers = {{&cusolver_unpivoted, 1, 0.8}}
#define BATCHES .second = MEMBERS, .open = true, .types = "sdcz", .subject = &plain,               \
    .sizes = {{8, 100000}, {16, 100000}, {32, 100000}, {50, 10000}, {64, 10000}, {100, 10000},     \
              {128, 10000}, {256, 1000}, {512, 200}, {1024, 32}}
#define TABLE_SIZES                                                                                \
    {{3, 1000000}, {4, 1000000}, {5, 1000000}, {7, 100000}, {9, 100000}, {12, 100000},             \
     {17, 100000}, {20, 100000}, {24, 100000}, {30, 100000}, {32, 100000}, {33, 10000},            \
     {45, 10000}, {53, 10000}, {64, 10000}, {65, 10000}, {90, 10000}, {128, 10000}, {140, 5000},   \
     {300, 800}, {600, 150}, {900, 40}}
#define BOTH_PEERS .second = TABLE_MEMBERS, .open = true, .subject = &plain,                       \
    .peers = {{&cublas_best, 0, 0}, {&magma, 0, 0}}
#define TABLE .types = "d", .sizes = TABLE_SIZES, BOTH_PEERS
#define ORDERS .types = "sdcz", .every_order_to = 512, .targets = {0, 1, 1.4}, BOTH_PEERS
#define MIDDLE .types = "sdcz", .second = FILLING_MEMBERS, .open = true, .subject = &plain,        \
    .sizes = {{72, 0}, {100, 0}, {140, 0}, {200, 0}, {300, 0}, {450, 0}, {700, 0}, {1000, 0},      \
              {2000, 0}}, .peers = {{&baseline, 0, 1}}
#define FEW .types = "dz", .second = MEMBERS, .open = true, .subject = &plain,                     \
    .sizes = {{200, 2}, {200, 8}, {500, 2}, {500, 3}, {500, 8}, {1000, 2}, {1000, 5}, {1000, 8},   \
              {2000, 2}, {2000, 4}, {2000, 8}, {4000, 2}, {4000, 7}, {8000, 2}},                   \
    .peers = {{&streams, 0, 1}}
#define SEVERAL .types = "sdcz", .second = TABLE_MEMBERS, .open = true, .subject = &plain,         \
    .sizes = {{33, 0}, {37, 0}, {53, 0}, {64, 0}, {90, 0}, {128, 0}, {150, 3000}, {220, 1500},     \
              {256, 1000}}, .operation = SOLVE, .peers = {{&cublas, 1.8, 1.3}}
#define MASK .types = "d", .sizes = {{53, 10000}}, .second = TABLE_MEMBERS, .open = true,          \
    .subject = &masked, .peers = {{&unmasked, 0, 0}}, .targets = {0, 3, 0}
#define ONE_MATRIX .types = "dz", .open = true,                                                    \
    .sizes = {{8, 0}, {16, 0}, {27, 0}, {50, 0}, {100, 0}, {200, 0}, {500, 0}, {1000, 0},          \
              {2048, 0}, {4000, 0}, {8192, 0}, {16384, 0}}
#define TYPED_DROP_IN ONE_MATRIX, .subject = &typed_drop_in, .peers = {{&typed_cusolver, 2, 1}}
#define LISTS .types = "dz", .second = MEMBERS, .listed = true, .open = true
#define LISTED_TO_32 {4, 1000000}, {7, 300000}, {10, 100000}, {10, 100}, {16, 100000},             \
    {23, 30000}, {32, 10000}, {32, 10}
#define LISTED_BATCHES LISTS,                                                                      \
    .sizes = {LISTED_TO_32, {45, 10000}, {64, 1000}, {100, 3000}, {100, 30}, {200, 300},           \
              {300, 32}, {512, 8}, {512, 1}}
#define BATCH_GETRS LISTED_BATCHES, .operation = SOLVE, .subject = &drop_in,                       \
    .peers = {{&cublas, 0, 1}}
#define BATCHED_CALL LISTED_BATCHES, .subject = &batched, .peers = {{&kept, 0, 0}}
#define SOLVES .types = "dz", .operation = FACTOR_AND_SOLVE, .nrhs = 1, .open = true
#define REFINED SOLVES, .sizes = {{8192, 0}, {14000, 0}, {20001, 0}, {27000, 0}, {32768, 0}},      \
    .subject = &refined
#define REFINED_BATCHES SOLVES, .second = MEMBERS, .peers = {{&plain, 0, 0.1}},                    \
    .sizes = {{8, 100000}, {11, 100000}, {16, 100000}, {23, 100000}, {32, 100000}, {33, 10000},    \
              {50, 10000}, {64, 10000}, {90, 10000}, {128, 10000}}
#define CONDITIONS .second = LOG_CONDITION, .open = true, .errors_only = true,                     \
    .operation = FACTOR_AND_SOLVE, .nrhs = 1,                                                      \
    .sizes = {{16384, 2}, {16384, 4}, {16384, 6}, {16384, 16}}

static const series table[] = {
    {"getrf", "small", "sdcz", {{32, 0}, {64, 0}, {128, 0}},
     .subject = &plain, .peers = {{&cusolver, 0, 1}}, .residual_ratio = 2},
    {"getrf", "square", "sdcz", {TO_16384, {32768, 0}},
     .subject = &plain, .peers = {{&cusolver, 2, 1.05}}, .residual_ratio = 2,
     .workspace_share = 0.1, .open = true},
    {"awkward", "getrf", "sdcz",
     {{1000, 1000}, {3001, 3003}, {4097, 4097}, {12345, 12347}},
     .subject = &plain, .peers = {{&cusolver, 1.4, 0}}, .residual_ratio = 2,
     .second = LEADING_DIMENSION, .open = true},
    {"shapes", "getrf", "sdcz",
     {{32768, 2048}, {100000, 256}, {271000, 64}, {1000000, 128}, {2048, 32768}},
     .subject = &plain, .peers = {{&cusolver, 0, 1}}, .residual_ratio = 2, .open = true},
    {"noswap", "sphere", NOSWAP, .kind = SPHERE},
    {"noswap", "shifted", NOSWAP, .kind = SHIFTED},
    {"nopivot", "sphere", NOPIVOT, .kind = SPHERE},
    {"nopivot", "shifted", NOPIVOT, .kind = SHIFTED},
    {"magma", "getrf", "sdcz", {TO_16384},
     .subject = &plain, .peers = {{&magma_single, 0, 0}}, .open = true},
    {"files", "getrf", "", .from_files = true,
     .subject = &plain, .peers = {{&cusolver, 0, 0}, {&baseline, 0, 1 / 1.03}}},
    {"gemm", "square", "d", {{8192, 0}, {16384, 0}}, .operation = MULTIPLY, .nrhs = ALL_COLUMNS,
     .subject = &cublas, .open = true},
    {"gemm", "update", "sdcz", {{16384, 1024}}, .operation = UPDATE, .nrhs = ALL_COLUMNS,
     .subject = &cublas},

    {"inverse", "square", "sdcz", {TO_16384},
     .operation = INVERT, .subject = &plain, .peers = {{&cusolver, 2.1, 1.4}}, .residual_ratio = 4,
     .workspace_share = 0.1, .open = true},
    {"sm80", "getrf", "sdcz", {TO_16384, {32768, 0}},
     .subject = &sm80, .peers = {{&cusolver, 1.7, 1.05}}, .residual_ratio = 2, .open = true},
    {"sm80", "inverse", "sdcz", {TO_16384}, .operation = INVERT,
     .subject = &sm80, .peers = {{&cusolver, 2.1, 1.35}}, .residual_ratio = 4, .open = true},
    {"sm86", "getrf", "sdcz", {TO_16384, {32768, 0}},
     .subject = &sm86, .peers = {{&cusolver, 0, 0}}, .residual_ratio = 2, .open = true},
    {"sm86", "inverse", "sdcz", {TO_16384}, .operation = INVERT,
     .subject = &sm86, .peers = {{&cusolver, 0, 0}}, .residual_ratio = 4, .open = true},
    {"block", "corner", "z", {{4096, 0}}, .operation = SOLVE, .nrhs = 18, .unit_vectors = true,
     .subject = &getri_block, .peers = {{&getrs, 0, 1}}, .open = true},
    {"block", "whole", "z", {{4096, 0}}, .operation = INVERT_FACTORS, .nrhs = ALL_COLUMNS,
     .subject = &getri_block, .peers = {{&getri, 0, 1 / 1.2}}, .residual_ratio = 2, .open = true},
    {"getrs", "one", "dz", {{4096, 0}, {6100, 0}, {8192, 0}, {11000, 0}, {16384, 0}},
     .operation = SOLVE, .nrhs = 1,
     .subject = &plain, .peers = {{&cusolver, 4.5, 3.5}}, .residual_ratio = 4, .open = true},
    {"getrs", "sixteen", "dz", {{4096, 0}, {16384, 0}}, .operation = SOLVE, .nrhs = 16,
     .subject = &plain, .peers = {{&cusolver, 6, 0}}, .residual_ratio = 4, .open = true},
    {"getrs", "square", "dz", {{4096, 0}, {16384, 0}}, .operation = SOLVE, .nrhs = ALL_COLUMNS,
     .subject = &plain, .peers = {{&cusolver, 0, 1}}, .residual_ratio = 4, .open = true},
    {"host", "small", "d", {{8, 0}, {32, 0}, {128, 0}, {512, 0}, {2048, 0}},
     .operation = FACTOR_AND_SOLVE, .nrhs = 1, .on_host = true,
     .subject = &plain, .peers = {{&cusolver, 0, 0.7}, {&openblas, 0, 0.7}}, .open = true},
    {"host", "large", "dz", {{8192, 0}}, .operation = FACTOR_AND_SOLVE, .nrhs = 1, .on_host = true,
     .subject = &plain, .peers = {{&cusolver, 0, 2.5}}, .residual_ratio = 4},
    {"crossover", "gesv", "sdcz",
     {{16, 0}, {32, 0}, {48, 0}, {64, 0}, {96, 0}, {128, 0}, {192, 0}, {256, 0}, {384, 0},
      {512, 0}, {1024, 0}},
     .operation = FACTOR_AND_SOLVE, .nrhs = 1, .on_host = true,
     .subject = &on_gpu, .peers = {{&on_cpu, 0, 0}}, .open = true},

    {"batched", "getrf", BATCHES, .peers = {{&cublas, 2, 1}}, .residual_ratio = 4},
    {"batched", "inverse", BATCHES, .operation = INVERT, .peers = {{&cublas, 2.5, 1}}},
    {"batched", "getrs", BATCHES, .operation = SOLVE, .nrhs = 1, .peers = {{&cublas, 1.5, 0}},
     .residual_ratio = 4},
    {"table", "getrf", TABLE, .targets = {1.8, 1, 0}},
    {"table", "gesv", TABLE, .operation = FACTOR_AND_SOLVE, .nrhs = 1, .targets = {2.5, 1, 0}},
    {"table", "inverse", TABLE, .operation = INVERT, .targets = {4, 1, 0}},
    {"orders", "getrf", ORDERS},
    {"orders", "gesv", ORDERS, .operation = FACTOR_AND_SOLVE, .nrhs = 1},
    {"orders", "inverse", ORDERS, .operation = INVERT},
    {"middle", "getrf", MIDDLE},
    {"middle", "inverse", MIDDLE, .operation = INVERT},
    {"several", "2", SEVERAL, .nrhs = 2},
    {"several", "5", SEVERAL, .nrhs = 5},
    {"several", "12", SEVERAL, .nrhs = 12},
    {"several", "17", SEVERAL, .nrhs = 17},
    {"several", "32", SEVERAL, .nrhs = 32},
    {"several", "2-transposed", SEVERAL, .nrhs = 2, .transposed = true},
    {"several", "12-transposed", SEVERAL, .nrhs = 12, .transposed = true},
    {"several", "32-transposed", SEVERAL, .nrhs = 32, .transposed = true},
    {"few", "getrf", FEW},
    {"few", "inverse", FEW, .operation = INVERT},
    {"unequal", "getrf", "d", {{32, 100000}, {128, 10000}, {512, 500}}, .second = TABLE_MEMBERS,
     .unequal = true, .subject = &plain, .peers = {{&magma, 0, 0}}, .targets = {2, 1.2, 0},
     .open = true},
    {"mask", "getrf", MASK},
    {"mask", "gesv", MASK, .operation = FACTOR_AND_SOLVE, .nrhs = 1},

    {"dropin", "getrf", TYPED_DROP_IN},
    {"dropin", "getrs", TYPED_DROP_IN, .operation = SOLVE, .nrhs = 1},
    {"dropin", "gesv", TYPED_DROP_IN, .operation = FACTOR_AND_SOLVE, .nrhs = 1},
    {"dropin", "gesv-64", ONE_MATRIX, .operation = FACTOR_AND_SOLVE, .nrhs = 1,
     .subject = &drop_in, .peers = {{&cusolver, 2, 1}}},
    {"dropin", "inverse", ONE_MATRIX, .operation = INVERT,
     .subject = &typed_drop_in, .peers = {{&typed_cusolver, 0, 1}}},
    {"dropin", "batch-gesv", LISTED_BATCHES, .operation = FACTOR_AND_SOLVE, .nrhs = 1,
     .subject = &drop_in, .peers = {{&cublas, 3, 1}}},
    {"dropin", "batch-inverse", LISTED_BATCHES, .operation = INVERT,
     .subject = &drop_in, .peers = {{&cublas, 3, 1}}},
    {"dropin", "matinv", LISTS, .sizes = {LISTED_TO_32}, .operation = INVERT,
     .subject = &matinv_drop_in, .peers = {{&cublas_best, 0, 1}}},
    /* With GPULU_CUSOLVER_MIN_N=0, these and the above show where the drop-in's size rule lies. */
    {"rule", "getrs-8", TYPED_DROP_IN, .operation = SOLVE, .nrhs = 8},
    {"rule", "getrs-square", TYPED_DROP_IN, .operation = SOLVE, .nrhs = ALL_COLUMNS},
    {"rule", "batch-getrf", LISTED_BATCHES, .subject = &drop_in, .peers = {{&cublas, 0, 1}}},
    {"rule", "batch-getrs", BATCH_GETRS, .nrhs = 1},
    {"rule", "batch-getrs-2", BATCH_GETRS, .nrhs = 2},
    {"rule", "batch-getrs-3", BATCH_GETRS, .nrhs = 3},
    {"rule", "batch-getrs-4", BATCH_GETRS, .nrhs = 4},
    {"rule", "batch-getrs-5", BATCH_GETRS, .nrhs = 5},
    {"rule", "batch-getrs-8", BATCH_GETRS, .nrhs = 8},
    {"rule", "batch-getrs-12", BATCH_GETRS, .nrhs = 12},
    {"rule", "batch-getrs-16", BATCH_GETRS, .nrhs = 16},
    {"rule", "batch-getrs-32", BATCH_GETRS, .nrhs = 32},
    {"rule", "batch-getrs-square", BATCH_GETRS, .nrhs = ALL_COLUMNS},
    {"lists", "getrf", BATCHED_CALL},
    {"lists", "getrs", BATCHED_CALL, .operation = SOLVE, .nrhs = 1},
    {"lists", "getri", BATCHED_CALL, .operation = INVERT_FACTORS},
    {"lists", "gesv", BATCHED_CALL, .operation = FACTOR_AND_SOLVE, .nrhs = 1},
    {"lists", "getrs-waiting", LISTED_BATCHES, .operation = SOLVE, .nrhs = 1,
     .subject = &batched_waiting, .peers = {{&kept_waiting, 0, 0}}},
    {"lists", "new-handles", LISTED_BATCHES, .operation = FACTOR_AND_SOLVE, .nrhs = 1,
     .subject = &new_handles, .peers = {{&kept, 0, 0}}},
    {"lists", "copied", LISTS, .sizes = {{10, 100000}}, .operation = FACTOR_AND_SOLVE, .nrhs = 1,
     .subject = &copied_lists, .peers = {{&kept, 0, 0}}},

    {"refined", "sphere", REFINED, .kind = SPHERE,
     .peers = {{&cusolver, 2.5, 1.7}, {&nvidia_half, 2.5, 1.7}, {&plain, 0, 1}}},
    {"refined", "random", REFINED,
     .peers = {{&cusolver, 2.5, 1.9}, {&nvidia_single, 2.5, 1.9}, {&plain, 0, 1}}},
    {"refined", "fallback", "dz", {{16384, 15}}, .operation = FACTOR_AND_SOLVE, .nrhs = 1,
     .subject = &refined, .peers = {{&plain, 0.7, 0.6}}, .second = LOG_CONDITION,
     .must_fall_back = true},
    {"refined", "batch", REFINED_BATCHES, .subject = &refined},
    {"gesvx", "one", SOLVES, .sizes = {{4096, 0}, {6100, 0}, {8192, 0}, {16384, 0}},
     .subject = &expert, .peers = {{&plain, 0, 1 / 2.5}}},
    {"gesvx", "batch", REFINED_BATCHES, .subject = &expert},
    {"fastmath", "medium", "scz", {{8192, 0}, {16384, 0}},
     .subject = &fast, .peers = {{&cusolver, 0, 0}}, .residual_ratio = 4, .open = true},
    {"fastmath", "single", "sc", {{32768, 0}},
     .subject = &fast, .peers = {{&cusolver, 0, 2}}, .residual_ratio = 4},
    {"fastmath", "double", "z", {{32768, 0}},
     .subject = &fast, .peers = {{&cusolver, 0, 0}}, .residual_ratio = 4},
    {"accuracy", "plain", "sdcz", CONDITIONS, .subject = &plain, .peers = {{&cusolver, 0, 0}}},
    {"accuracy", "fastmath", "scz", CONDITIONS, .subject = &fast},
    {"accuracy", "refined", "sdcz", CONDITIONS, .subject = &refined},

    {"outofcore", "real", "d", {{32768, 0}}, .on_host = true,
     .subject = &limited, .peers = {{&plain, 0, 0.5}}, .residual_ratio = 4, .open = true},
    {"outofcore", "complex", "z", {{32768, 0}}, .on_host = true,
     .subject = &limited, .peers = {{&plain, 0, 0.7}}, .residual_ratio = 4, .open = true},
    {"outofcore", "inverse", "z", {{24000, 0}}, .operation = INVERT, .on_host = true,
     .subject = &limited, .peers = {{&plain, 0, 0.6}}, .residual_ratio = 4},
};
/* clang-format on */

static const series *const table_end = table + sizeof table / sizeof table[0];

static bool is_named(const series *s, const char *name)
{
    const size_t length = strlen(s->suite);
    if (strncmp(name, s->suite, length) != 0)
        return strcmp(name, "all") == 0;
    return name[length] == '\0' || (name[length] == ':' && strcmp(name + length + 1, s->name) == 0);
}

const series *suites_next(const char *name, const series *previous)
{
    for (const series *s = previous != NULL ? previous + 1 : table; s < table_end; s++)
        if (is_named(s, name))
            return s;
    return NULL;
}

bool suites_know(const char *name)
{
    return suites_next(name, NULL) != NULL;
}

void suites_list(void)
{
    for (const series *s = table; s < table_end; s++) {
        if (s == table || strcmp(s->suite, s[-1].suite) != 0)
            printf("%s  %-10s", s == table ? "" : "\n", s->suite);
        printf(" %s", s->name);
    }
    printf("\n");
}

static bool lists_size(const series *s, size wanted)
{
    for (const size *own = s->sizes; own->n > 0; own++)
        if (own->n == wanted.n && own->second == wanted.second)
            return true;
    return false;
}

static bool lists(const series *s, gpulu_type type, size wanted)
{
    return strchr(s->types, TYPE_LETTERS[type]) != NULL && lists_size(s, wanted);
}

bool series_takes(const series *s, const char *name, gpulu_type type, size wanted)
{
    /* Rounding the entries would undo a larger condition number. */
    if (s->second == LOG_CONDITION && is_single_type(type) && wanted.second > 7)
        return false;
    if (s->unit_vectors && wanted.n < s->nrhs)
        return false;
    if (lists(s, type, wanted) || strchr(name, ':') != NULL)
        return true;
    for (const series *other = NULL; (other = suites_next(s->suite, other)) != NULL;)
        if (lists(other, type, wanted))
            return false;
    return s->open || lists_size(s, wanted);
}

/* The count of the nearest order in the suite "table". A tie goes to the smaller order. */
static int64_t nearest_count(int64_t n)
{
    static const size rows[] = TABLE_SIZES;
    size nearest = rows[0];
    for (size_t k = 1; k < sizeof rows / sizeof rows[0]; k++)
        if (llabs(rows[k].n - n) < llabs(nearest.n - n))
            nearest = rows[k];
    return nearest.second;
}

problem series_problem(const series *s, gpulu_type type, size chosen)
{
    const int64_t n = chosen.n;
    const int64_t second = chosen.second;
    problem p = {.operation = s->operation,
                 .type = type,
                 .rows = n,
                 .cols = n,
                 .ld = n,
                 .count = 1,
                 .nrhs = s->nrhs == ALL_COLUMNS ? n : s->nrhs,
                 .kind = s->kind,
                 .on_host = s->on_host,
                 .unit_vectors = s->unit_vectors,
                 .transposed = s->transposed,
                 .known_solution = s->errors_only,
                 .unequal = s->unequal,
                 .listed = s->listed,
                 .sampled = s->every_order_to > 0 || s->second == FILLING_MEMBERS};
    if (s->second == COLUMNS && second > 0 && s->operation == FACTOR)
        p.cols = second;
    if (s->operation == UPDATE)
        p.cols = (int64_t)fmin((double)n, (double)(second > 0 ? second : s->sizes[0].second));
    if (s->second == LEADING_DIMENSION && second > n)
        p.ld = second;
    if (s->second == MEMBERS)
        p.count = second > 0 ? second : (int64_t)fmax(32, fmin(1e5, 1e8 / (double)(n * n)));
    if (s->second == FILLING_MEMBERS || (s->every_order_to > 0 && n > 160))
        p.count = second > 0 ? second : (int64_t)fmax(1, 1e9 / (double)problem_bytes(&p));
    else if (s->second == TABLE_MEMBERS)
        p.count = second > 0 ? second : nearest_count(n);
    if (s->second == LOG_CONDITION)
        p.condition = pow(10, (double)(second > 0 ? second : s->sizes[0].second));
    return p;
}
