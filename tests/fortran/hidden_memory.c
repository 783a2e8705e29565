/* far_memory.h without a GPU. The linker's --wrap sends each C call that may touch a caller's array
 * through here, which opens the pages for the length of the call: any other access is a crash.
 * It also notes which addresses reach C. */
#define _DEFAULT_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "far_memory.h"

enum { ARENA_BYTES = 4 << 20, MOST_ARGUMENTS = 12 };
static char *arena;
static size_t used;

static void protect(int access)
{
    if (arena && mprotect(arena, ARENA_BYTES, access) != 0) {
        perror("mprotect");
        exit(1);
    }
}

void *far_copy(const void *source, size_t bytes)
{
    if (!arena)
        arena = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED || used + bytes > ARENA_BYTES) {
        fputs("no more hidden memory\n", stderr);
        exit(1);
    }
    char *copy = arena + used;
    used += (bytes + 255) / 256 * 256;
    far_fetch(copy, source, bytes);
    return copy;
}

void far_fetch(void *target, const void *source, size_t bytes)
{
    protect(PROT_READ | PROT_WRITE);
    memcpy(target, source, bytes);
    protect(PROT_NONE);
}

/* ---- The spy ---- */

static intptr_t watched;
static bool seen, copied;

void watch_address(const void *address);
bool address_went_straight_to_c(void);

void watch_address(const void *address)
{
    watched = (intptr_t)address;
    seen = copied = false;
}

/* Whether C was given the address to work on in place, and was never asked to copy from it. */
bool address_went_straight_to_c(void)
{
    return seen && !copied;
}

/* Every wrapped function takes at most twelve integers and pointers, so one type passes them on. */
typedef int function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                     intptr_t, intptr_t, intptr_t, intptr_t);

static int forward(function *real, const char *name, int count, const intptr_t *x)
{
    for (int i = 0; i < count; i++) {
        if (x[i] == watched) {
            seen = true;
            copied = copied || strstr(name, "load") != NULL;
        }
    }
    protect(PROT_READ | PROT_WRITE);
    int status = real(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11]);
    protect(PROT_NONE);
    return status;
}

#define WRAP(name, count)                                                                          \
    function __real_gpulu_##name, __wrap_gpulu_##name;                                             \
    int __wrap_gpulu_##name(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e,            \
                            intptr_t f, intptr_t g, intptr_t h, intptr_t i, intptr_t j,            \
                            intptr_t k, intptr_t l)                                                \
    {                                                                                              \
        const intptr_t x[MOST_ARGUMENTS] = {a, b, c, d, e, f, g, h, i, j, k, l};                   \
        return forward(__real_gpulu_##name, #name, count, x);                                      \
    }

/* CMakeLists.txt reads this list. */
WRAP(matrix_wrap_strided, 10)
WRAP(matrix_wrap_band, 12)
WRAP(matrix_wrap_list, 8)
WRAP(matrix_wrap_pivots, 3)
WRAP(upload_strided, 5)
WRAP(download_strided, 5)
WRAP(upload_split, 4)
WRAP(download_split, 4)
WRAP(scale, 2)
WRAP(getrf, 1)
WRAP(getrs, 3)
WRAP(getri, 1)
WRAP(getri_block, 4)
WRAP(gesv, 2)
WRAP(inverse, 1)
WRAP(solve_refined, 5)
WRAP(gesvx, 6)
WRAP(get_info_strided, 4)
WRAP(get_pivots_strided, 5)
WRAP(set_pivots_strided, 5)
WRAP(det, 4)
WRAP(logdet, 3)
WRAP(norm1, 2)
WRAP(rcond, 3)
WRAP(norm_inf, 2)
WRAP(rcond_inf, 3)
WRAP(copy_bytes, 4)
WRAP(sgetrf, 7)
WRAP(sgetrs, 9)
WRAP(sgetri, 6)
WRAP(sgesv, 9)
WRAP(dgetrf, 7)
WRAP(dgetrs, 9)
WRAP(dgetri, 6)
WRAP(dgesv, 9)
WRAP(cgetrf, 7)
WRAP(cgetrs, 9)
WRAP(cgetri, 6)
WRAP(cgesv, 9)
WRAP(zgetrf, 7)
WRAP(zgetrs, 9)
WRAP(zgetri, 6)
WRAP(zgesv, 9)
WRAP(sgbtrf, 9)
WRAP(sgbtrs, 11)
WRAP(sgbsv, 11)
WRAP(dgbtrf, 9)
WRAP(dgbtrs, 11)
WRAP(dgbsv, 11)
WRAP(cgbtrf, 9)
WRAP(cgbtrs, 11)
WRAP(cgbsv, 11)
WRAP(zgbtrf, 9)
WRAP(zgbtrs, 11)
WRAP(zgbsv, 11)
WRAP(sgetrf_batched, 8)
WRAP(sgetrs_batched, 10)
WRAP(sgetri_batched, 9)
WRAP(sgesv_batched, 10)
WRAP(dgetrf_batched, 8)
WRAP(dgetrs_batched, 10)
WRAP(dgetri_batched, 9)
WRAP(dgesv_batched, 10)
WRAP(cgetrf_batched, 8)
WRAP(cgetrs_batched, 10)
WRAP(cgetri_batched, 9)
WRAP(cgesv_batched, 10)
WRAP(zgetrf_batched, 8)
WRAP(zgetrs_batched, 10)
WRAP(zgetri_batched, 9)
WRAP(zgesv_batched, 10)
