/* gemm and trsm for one type. No loop skips a zero, so that a NaN always reaches the result. */

#define TILE_ROWS (TILE_VECTORS * LANES / PARTS)
#define SYSTEMS (SOLVE_VECTORS * LANES / PARTS)

/* ---- gemm: a panel of op(a) is packed, then multiplied into one tile of c after another ---- */

/* Copies `rows` rows and `depth` columns of op(a), and pads each column with zeros. */
INLINE void NAME(pack)(SCALAR *panel, gpulu_trans trans, const SCALAR *a, int64_t ld, int64_t rows,
                       int64_t depth)
{
    if (trans == GPULU_NO_TRANS && rows == TILE_ROWS) {
        for (int64_t k = 0; k < depth; k++)
            for (int v = 0; v < TILE_VECTORS; v++)
                ((VECTOR *)panel)[k * TILE_VECTORS + v] = ((const VECTOR *)(a + k * ld))[v];
        return;
    }
    const int64_t down = trans == GPULU_NO_TRANS ? 1 : ld;
    const int64_t across = trans == GPULU_NO_TRANS ? ld : 1;
    if (!COMPLEX && rows == TILE_ROWS) {
        /* Unrolled, so that a column is gathered in registers. */
        for (int64_t k = 0; k < depth; k++) {
#pragma GCC unroll 16
            for (int i = 0; i < TILE_ROWS; i++)
                panel[i + k * TILE_ROWS] = a[i * ld + k];
        }
        return;
    }
    if (rows < TILE_ROWS)
        memset(panel, 0, (size_t)(depth * TILE_ROWS) * sizeof *panel);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t k = 0; k < depth; k++)
            panel[i + k * TILE_ROWS] =
                NAME(conjugate)(a[i * down + k * across], trans == GPULU_CONJ_TRANS);
}

/* c = alpha * panel * b + beta * c, for `cols` columns. The real and the imaginary parts of b each
 * multiply the panel as real numbers, and are put together at the end. */
INLINE void NAME(multiply_tile)(const int cols, int64_t rows, int64_t depth, REAL alpha,
                                const VECTOR *panel, const REAL *b, int64_t ldb, REAL beta, REAL *c,
                                int64_t ldc)
{
    VECTOR sums[TILE_REALS][TILE_VECTORS];
#pragma GCC unroll 16
    for (int s = 0; s < cols * PARTS * TILE_VECTORS; s++)
        sums[s / TILE_VECTORS][s % TILE_VECTORS] = (VECTOR){0};
    for (int64_t k = 0; k < depth; k++) {
#pragma GCC unroll 8
        for (int j = 0; j < cols * PARTS; j++)
            for (int v = 0; v < TILE_VECTORS; v++)
                sums[j][v] +=
                    panel[k * TILE_VECTORS + v] * b[(k + j / PARTS * ldb) * PARTS + j % PARTS];
    }
#pragma GCC unroll 8
    for (int j = 0; j < cols; j++) {
        REAL *column = c + j * ldc * PARTS;
        VECTOR result[TILE_VECTORS];
        for (int v = 0; v < TILE_VECTORS; v++) {
            result[v] = sums[j * PARTS][v];
#if COMPLEX
            VECTOR swapped;
            VECTOR signs;
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++) {
                swapped[lane] = sums[j * PARTS + 1][v][lane ^ 1];
                signs[lane] = lane % 2 ? 1 : -1;
            }
            result[v] += signs * swapped;
#endif
            result[v] *= alpha;
        }
        if (rows == TILE_ROWS && beta == 1) {
            for (int v = 0; v < TILE_VECTORS; v++)
                ((VECTOR *)column)[v] += result[v];
            continue;
        }
        REAL values[TILE_VECTORS * LANES];
        for (int v = 0; v < TILE_VECTORS; v++)
            ((VECTOR *)values)[v] = result[v];
        for (int64_t i = 0; i < rows * PARTS; i++)
            column[i] = beta == 0 ? values[i] : values[i] + beta * column[i];
    }
}

CLONED_FOR("fma") static void NAME(gemm)(const product *p)
{
    const SCALAR *a = (const SCALAR *)member(p->a, 0);
    const int64_t ldb = p->b.ld;
    const int64_t ldc = p->c.ld;
    const int64_t cols = p->c.cols;
    const REAL alpha = (REAL)p->alpha;
    _Alignas(64) VECTOR panel[DEPTH * TILE_VECTORS];
    for (int64_t k = 0; k < p->b.rows; k += DEPTH)
        for (int64_t i = 0; i < p->c.rows; i += TILE_ROWS) {
            const int64_t depth = min64(DEPTH, p->b.rows - k);
            const int64_t rows = min64(TILE_ROWS, p->c.rows - i);
            const REAL beta = k == 0 ? (REAL)p->beta : 1;
            const REAL *b = (const REAL *)member(p->b, 0) + k * PARTS;
            REAL *c = (REAL *)member(p->c, 0) + i * PARTS;
            const int64_t start = p->trans == GPULU_NO_TRANS ? i + k * p->a.ld : k + i * p->a.ld;
            NAME(pack)((SCALAR *)panel, p->trans, a + start, p->a.ld, rows, depth);
            int64_t j = 0;
            /* Unrolled, so that each width of tile is compiled on its own. */
#pragma GCC unroll 3
            for (int size = 0; size < 3; size++) {
                const int width = size == 0 ? TILE_REALS / PARTS : 3 - size;
                for (; j + width <= cols; j += width) {
                    const REAL *from = b + j * ldb * PARTS;
                    REAL *to = c + j * ldc * PARTS;
                    NAME(multiply_tile)(width, rows, depth, alpha, panel, from, ldb, beta, to, ldc);
                }
            }
        }
}

/* ---- trsm: SYSTEMS right-hand sides at a time, one in each lane ---- */

/* One unknown of each system: all the real parts, then all the imaginary ones. */
typedef union {
    VECTOR vectors[SOLVE_VECTORS];
    REAL parts[PARTS][SYSTEMS];
} NAME(unknown);

/* sum -= factor * x */
INLINE void NAME(subtract_lanes)(VECTOR *sum, SCALAR factor, const VECTOR *x)
{
    for (int v = 0; v < SOLVE_VECTORS; v++) {
#if COMPLEX
        const int half = SOLVE_VECTORS / 2;
        sum[v] -= creal(factor) * x[v];
        sum[v] += (v < half ? cimag(factor) : -cimag(factor)) * x[v ^ half];
#else
        sum[v] -= factor * x[v];
#endif
    }
}

INLINE void NAME(divide_lanes)(NAME(unknown) * x, SCALAR divisor)
{
#if COMPLEX
    for (int s = 0; s < SYSTEMS; s++) {
        const SCALAR value = NAME(over)(NAME(make)(x->parts[0][s], x->parts[1][s]), divisor);
        x->parts[0][s] = creal(value);
        x->parts[1][s] = cimag(value);
    }
#else
    for (int v = 0; v < SOLVE_VECTORS; v++)
        x->vectors[v] /= divisor;
#endif
}

/* Between the lanes and `count` elements that lie `step` apart. */
INLINE void NAME(move_lanes)(bool load, NAME(unknown) * x, REAL *data, int64_t step, int64_t count)
{
    for (int64_t s = 0; s < count; s++)
        for (int part = 0; part < PARTS; part++) {
            if (load)
                x->parts[part][s] = data[s * step * PARTS + part];
            else
                data[s * step * PARTS + part] = x->parts[part][s];
        }
}

/* The same for unknown i of the systems from `first` on. The branches let the compiler use vectors,
 * or at least unroll. */
INLINE void NAME(move_unknown)(bool load, NAME(unknown) * x, const forward_solve *s, int64_t i,
                               int64_t first)
{
    REAL *data = (REAL *)s->x.data + (i * s->x.down + first * s->x.across) * PARTS;
    if (s->systems - first < SYSTEMS)
        NAME(move_lanes)(load, x, data, s->x.across, s->systems - first);
    else if (s->x.across == 1)
        NAME(move_lanes)(load, x, data, 1, SYSTEMS);
    else
        NAME(move_lanes)(load, x, data, s->x.across, SYSTEMS);
}

CLONED_FOR("fma") static void NAME(trsm)(const forward_solve *s)
{
    const stepped t = s->t;
    const bool conjugate = s->conjugate;
    _Alignas(64) NAME(unknown) x[OWN_TRSM_ORDER];
    for (int64_t first = 0; first < s->systems; first += SYSTEMS) {
        if (s->systems - first < SYSTEMS)
            memset(x, 0, (size_t)s->order * sizeof *x);
        for (int64_t i = 0; i < s->order; i++)
            NAME(move_unknown)(true, &x[i], s, i, first);
        for (int64_t i = 0; i < s->order; i++) {
            const SCALAR *row = (const SCALAR *)t.data + i * t.down;
            VECTOR sum[SOLVE_VECTORS];
            for (int v = 0; v < SOLVE_VECTORS; v++)
                sum[v] = x[i].vectors[v];
            for (int64_t k = 0; k < i; k++) {
                const SCALAR entry = NAME(conjugate)(row[k * t.across], conjugate);
                NAME(subtract_lanes)(sum, entry, x[k].vectors);
            }
            for (int v = 0; v < SOLVE_VECTORS; v++)
                x[i].vectors[v] = sum[v];
            if (!s->unit)
                NAME(divide_lanes)(&x[i], NAME(conjugate)(row[i * t.across], conjugate));
        }
        for (int64_t i = 0; i < s->order; i++)
            NAME(move_unknown)(false, &x[i], s, i, first);
    }
}

#undef TILE_ROWS
#undef SYSTEMS
