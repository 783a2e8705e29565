/* Steps on one column of one type, which the dense and the band loops share. */

INLINE void NAME(subtract)(int64_t n, SCALAR *restrict y, const SCALAR *restrict x, SCALAR factor)
{
    for (int64_t i = 0; i < n; i++)
        y[i] -= NAME(times)(x[i], factor);
}

INLINE SCALAR NAME(dot)(int64_t n, const SCALAR *t, const SCALAR *x, bool conjugate)
{
    enum { WAYS = 8 };
    SCALAR sums[WAYS] = {0};
    SCALAR total = 0;
    int64_t i = 0;
    for (; i + WAYS <= n; i += WAYS)
        for (int way = 0; way < WAYS; way++)
            sums[way] += NAME(times)(NAME(conjugate)(t[i + way], conjugate), x[i + way]);
    for (; i < n; i++)
        total += NAME(times)(NAME(conjugate)(t[i], conjugate), x[i]);
    for (int way = 0; way < WAYS; way++)
        total += sums[way];
    return total;
}

INLINE void NAME(swap)(SCALAR *x, int64_t i, int64_t j)
{
    const SCALAR held = x[i];
    x[i] = x[j];
    x[j] = held;
}

/* The first row from k on with the largest |re| + |im|, each part taken times `weight`. */
INLINE int64_t NAME(largest_row)(const SCALAR *column, int64_t k, int64_t rows, REAL weight)
{
    int64_t best = k;
    REAL largest = NAME(abs1)(column[k] * weight);
    for (int64_t i = k + 1; i < rows; i++) {
        const REAL size = NAME(abs1)(column[i] * weight);
        best = size > largest ? i : best;
        largest = size > largest ? size : largest;
    }
    return best;
}

/* LAPACK's choice. Only where the sum overflows are the halves compared instead. */
INLINE int64_t NAME(find_pivot)(const SCALAR *column, int64_t k, int64_t rows)
{
    const int64_t best = NAME(largest_row)(column, k, rows, 1);
    const bool overflowed = COMPLEX && isinf(NAME(abs1)(column[best]));
    return overflowed ? NAME(largest_row)(column, k, rows, (REAL)0.5) : best;
}

/* x /= pivot, where no x is larger than the pivot. */
INLINE void NAME(make_multipliers)(int64_t n, SCALAR *x, SCALAR pivot)
{
#if COMPLEX
    /* No x is larger than the pivot, so the pivot's scale keeps every quotient in range, and the
     * loop needs no branch. */
    const double size = fmax(fabs(creal(pivot)), fabs(cimag(pivot)));
    const double scale = (size >= 1 && size < 0x1p500) || sizeof(REAL) == 4 ? 1 : scale_for(size);
    for (int64_t i = 0; i < n; i++) {
        const double complex q = plain_quotient(x[i] * scale, pivot * scale);
        x[i] = NAME(make)((REAL)creal(q), (REAL)cimag(q));
    }
#else
    for (int64_t i = 0; i < n; i++)
        x[i] /= pivot;
#endif
}

/* The same for x of any size. A zero pivot gives zeros, but lets NaN through. */
INLINE void NAME(make_any_multipliers)(int64_t n, SCALAR *x, SCALAR pivot)
{
    for (int64_t i = 0; i < n; i++)
        x[i] = pivot != 0 ? NAME(over)(x[i], pivot) : NAME(times)(x[i], 0);
}

INLINE bool NAME(all_finite)(int64_t n, const SCALAR *x)
{
    const REAL *components = (const REAL *)x;
    int bad = 0;
    for (int64_t i = 0; i < n * PARTS; i++)
        bad |= !(fabs(components[i]) < (REAL)INFINITY);
    return !bad;
}
