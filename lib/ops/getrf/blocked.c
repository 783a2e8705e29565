/* Blocked LU: recursive within a block column, right-looking across them, with the
 * next block column factored on a second queue while the rest is updated. */
#include "ops/getrf/getrf.h"

/* Swaps the rows of `left` and `right`, then turns the top of `right` into rows of U. */
static void swap_and_solve(const queue *q, view left, view done, view right, pivots p)
{
    if (stopped(q) || left.cols + right.cols == 0)
        return;
    const view l = block(done, 0, 0, p.length, p.length);
    const bool fused = swaps_rows(q) && p.length <= tuned(q, l)->triangle_leaf;
    if (swaps_rows(q))
        q->lu->laswp_trsm(q, left, fused ? l : nothing_like(l), right, p);
    if (!fused)
        trsm_left(q, LOWER, GPULU_NO_TRANS, l, some_rows(right, 0, p.length));
}

static void update_below(const queue *q, view done, view right)
{
    subtract_product(q, rows_from(right, done.cols), rows_from(done, done.cols),
                     some_rows(right, 0, done.cols));
}

void eliminate(const queue *q, view done, view right, pivots p)
{
    swap_and_solve(q, nothing_like(right), done, right, p);
    update_below(q, done, right);
}

/* The columns to factor first, of a block that is wider than one panel of `leaf`. */
static int64_t left_width(const queue *q, view a, int64_t leaf)
{
    const tuning *t = tuned(q, a);
    if (a.count <= t->few_members)
        return split_point(a.cols, leaf);
    /* A batch's panels may be wider once they are shorter, so its left half gets the fewer. */
    const int64_t panels = ceil_div(a.cols, leaf);
    return panels / 2 *
           (leaf > t->triangle_leaf ? min64(leaf, round_up(a.cols / panels, 32)) : leaf);
}

/* For a block at least as tall as it is wide. If `pending` is an event, the columns after the left
 * half are not up to date until then.
 *
 * With a queue `beside`, it looks ahead: the right half starts to be factored as soon as its own
 * left half is up to date, while that queue updates the rest. */
static void factor_recursively(const queue *q, const queue *beside, view a, pivots p, event pending)
{
    const int64_t leaf = q->lu->panel_width(q, a);
    if (stopped(q) || a.cols <= leaf) {
        wait_event(q, pending);
        if (!stopped(q))
            q->lu->getrf_panel(q, a, p);
        return;
    }
    const int64_t half = left_width(q, a, leaf);
    const view left = some_columns(a, 0, half);
    const view right = columns_from(a, half);
    const view rest = rows_from(right, half);
    const pivots swaps = some_pivots(p, 0, half);
    factor_recursively(q, pending == NO_EVENT ? beside : NULL, left, swaps, NO_EVENT);
    wait_event(q, pending);

    const int64_t next_leaf = beside ? q->lu->panel_width(q, rest) : rest.cols;
    const bool looks_ahead = rest.cols > next_leaf;
    const int64_t urgent = looks_ahead ? left_width(q, rest, next_leaf) : rest.cols;
    eliminate(q, left, some_columns(right, 0, urgent), swaps);
    if (looks_ahead) {
        order_after(beside, q);
        eliminate(beside, left, columns_from(right, urgent), swaps);
    }
    factor_recursively(q, beside, rest, pivots_from(p, half),
                       looks_ahead ? record_event(beside) : NO_EVENT);
    laswp(q, rows_from(left, half), pivots_from(p, half));
}

/* Whether what is left of a's members from row and column k on is, in all, as large as a square of
 * this order. */
static bool order_reaches(view a, int64_t k, int64_t order)
{
    return a.count * (a.rows - k) * (a.cols - k) >= order * order;
}

/* Steps that widen in proportion to the order that is left, rounded down to least_block times a
 * power of two. */
static int64_t width_for_order(const tuning *t, view a, int64_t k, int64_t widest,
                               int64_t widest_from)
{
    if (!order_reaches(a, k, t->widen_from))
        return t->least_block;
    if (order_reaches(a, k, widest_from))
        return widest;
    const int64_t first = 2 * t->least_block;
    const int64_t span = widest_from - t->widen_from;
    int64_t width = first;
    while (2 * width < widest &&
           order_reaches(a, k, t->widen_from + span * (2 * width - first) / (widest - first)))
        width *= 2;
    return width;
}

/* The same for the queue's precision. Fast products need depth to reach their rate, but deeper ones
 * than these would err more than four times as much as plain ones. */
static int64_t usual_width(const queue *q, view a, int64_t k)
{
    const tuning *t = tuned(q, a);
    if (q->precision == PRECISION_FULL || t->fast_from == 0)
        return width_for_order(t, a, k, t->widest_block, t->widest_from);
    const int64_t widest = a.type == TYPE_COMPLEX_DOUBLE ? 512 : 1024;
    return width_for_order(t, a, k, widest, 12 * widest);
}

/* The width of the block column that starts at k; 0 at the end. */
static int64_t step_width(const queue *q, view a, int64_t k)
{
    const tuning *t = tuned(q, a);
    const int64_t narrow = 4 * t->least_block;
    int64_t width = usual_width(q, a, k);
    /* A panel hides behind the update beside it. The first has none, and in a tall matrix a wide
     * one can leave too few columns. */
    if (k == 0)
        width = min64(width, narrow);
    else if (width > narrow && 2 * width > a.cols - k)
        width /= 2;
    const int64_t left = min64(a.rows, a.cols) - k;
    const int64_t usual = min64(width, left);
    if (left == 0 || a.rows - k > (swaps_rows(q) ? t->short_rows : t->tile_rows))
        return usual;
    /* A short panel can be far wider, and then usually finishes the matrix. */
    return max64(usual, min64(left, q->lu->panel_width(q, block(a, k, k, a.rows - k, left))));
}

int64_t getrf_blocked_columns(const tuning *t, view a)
{
    return a.count == 1 && order_reaches(a, 0, t->defer_from)
               ? min64(4 * t->least_block, ceil_div(a.cols, WORKSPACE_SHARE))
               : 0;
}

/* A block column, and the columns on either side that its swaps go to, from its first row on. */
typedef struct step {
    view left, column, right;
    pivots swaps;
} step;

/* The step that starts at k. Its swaps leave out the first `deferred` columns. */
static step step_at(const queue *q, view a, pivots p, int64_t k, int64_t deferred)
{
    const int64_t width = step_width(q, a, k);
    const view rows = rows_from(a, k);
    return (step){some_columns(rows, deferred, k - deferred), some_columns(rows, k, width),
                  columns_from(rows, k + width), some_pivots(p, k, width)};
}

static void factor_block_column(const queue *q, step s)
{
    q->runtime->phase("panel");
    factor_recursively(q, NULL, s.column, s.swaps, NO_EVENT);
    q->runtime->phase(NULL);
}

/* The swaps and the update of a step, whose gemm waits for `panel_ready`. A large update goes in
 * growing pieces, each swapped and solved on another queue while gemm works on the one before. */
static void update(const queue *q, step s, event panel_ready)
{
    const tuning *t = tuned(q, s.right);
    const queue helper = sibling(q, QUEUE_SWAP);
    const int64_t cols = s.right.cols;
    int64_t width = order_reaches(s.right, 0, t->pipeline_from)
                        ? min64(cols, round_up(ceil_div(cols, 8), GEMM_TILE))
                        : cols;
    q->runtime->phase("update");
    swap_and_solve(q, s.left, s.column, some_columns(s.right, 0, width), s.swaps);
    wait_event(q, panel_ready);
    if (width < cols)
        order_after(&helper, q);
    update_below(q, s.column, some_columns(s.right, 0, width));
    for (int64_t first = width; first < cols; first += width) {
        width = min64(3 * width, cols - first);
        const view piece = some_columns(s.right, first, width);
        swap_and_solve(&helper, nothing_like(piece), s.column, piece, s.swaps);
        order_after(q, &helper);
        update_below(q, s.column, piece);
    }
    q->runtime->phase(NULL);
}

/* Updates and factors the next block column on the queue `ahead`, and updates the rest on q.
 *
 * The next panel must get its multiprocessors before gemm takes them all. Where the panels decide
 * the time, the rest's swaps and solve come between, which gives it a safe head start. In the
 * narrowest steps the host's launches do, so `ahead` swaps and solves in all columns at once, and q
 * has only the gemm. */
static void update_and_look_ahead(const queue *q, const queue *ahead, step s, step next)
{
    const tuning *t = tuned(q, s.right);
    const view urgent = some_columns(s.right, 0, next.column.cols);
    const step rest = {s.left, s.column, columns_from(s.right, urgent.cols), s.swaps};
    const bool joint = !order_reaches(rest.right, 0, t->widen_from - 2 * t->least_block);
    const bool head_start = joint || !order_reaches(rest.right, 0, t->head_start_below);
    /* With a head start, q waits for later work on `ahead`, so it needs no event for this
     * column. */
    const event column_ready = head_start ? NO_EVENT : record_event(ahead);
    order_after(ahead, q);
    swap_and_solve(ahead, joint ? s.left : nothing_like(urgent), s.column, joint ? s.right : urgent,
                   s.swaps);
    update_below(ahead, s.column, urgent);
    const event panel_ready = record_event(ahead);
    factor_block_column(ahead, next);
    wait_event(q, head_start ? panel_ready : column_ready);
    if (joint)
        update_below(q, rest.column, rest.right);
    else
        update(q, rest, head_start ? NO_EVENT : panel_ready);
}

/* Returns how many leading columns still lack the swaps of later block columns. While the updates
 * are large, those swaps would only take bandwidth from them; later they fill idle time. */
static int64_t factor_blocked(const queue *q, view a, pivots p, bool may_defer, pivot_watch *watch)
{
    const tuning *t = tuned(q, a);
    const int64_t end = min64(a.rows, a.cols);
    step s = step_at(q, a, p, 0, 0);
    const bool look_ahead = s.column.cols < end && order_reaches(a, 0, t->look_ahead_from);
    const queue ahead = look_ahead ? sibling(q, QUEUE_PANEL) : *q;
    int64_t deferred = 0;
    factor_block_column(q, s);
    order_after(&ahead, q); /* From here on, `ahead` is where a step's column is ready. */
    for (int64_t k = 0; k + s.column.cols < end && !stopped(q);) {
        const bool updates_are_large = order_reaches(a, k, t->defer_from);
        const event factored = watch && updates_are_large ? record_event(&ahead) : NO_EVENT;
        if (may_defer && updates_are_large)
            deferred = k + s.column.cols;
        k += s.column.cols;
        const step next = step_at(q, a, p, k, deferred);
        if (look_ahead) {
            update_and_look_ahead(q, &ahead, s, next);
        } else {
            update(q, s, NO_EVENT);
            factor_block_column(q, next);
        }
        if (factored != NO_EVENT && pivots_have_fallen(q, watch, s.column, factored)) {
            order_after(q, &ahead);
            return 0;
        }
        s = next;
    }
    order_after(q, &ahead);
    update(q, s, NO_EVENT);
    return deferred;
}

void getrf_few(const queue *q, view a, pivots p, const workspace *w, pivot_watch *watch)
{
    const int64_t deferred = factor_blocked(q, a, p, a.count == 1 && w->columns.cols > 0, watch);
    q->runtime->phase("deferred swaps");
    for (int64_t k = 0, width = 0; k < deferred; k += width) {
        width = step_width(q, a, k);
        permute_rows(q, rows_from(some_columns(a, k, width), k + width), pivots_from(p, k + width),
                     false, w);
    }
    q->runtime->phase(NULL);
}

void getrf_blocked(const queue *q, view a, pivots p, const workspace *w)
{
    if (stopped(q))
        return;
    if (a.count <= tuned(q, a)->few_members) {
        getrf_few(q, a, p, w, NULL);
        return;
    }
    /* In a batch, recursion moves the least data. */
    const view square = some_columns(a, 0, p.length);
    const bool looks_ahead = a.count < tuned(q, a)->look_ahead_members &&
                             order_reaches(a, 0, tuned(q, a)->look_ahead_from);
    const queue ahead = looks_ahead ? sibling(q, QUEUE_PANEL) : *q;
    order_after(&ahead, q);
    factor_recursively(&ahead, looks_ahead ? q : NULL, square, p, NO_EVENT);
    order_after(q, &ahead);
    eliminate(q, square, columns_from(a, p.length), p);
}

void getrf_blocked_workspace(const task *t, workspace_needs *needs)
{
    if (swaps_rows(&t->queue))
        raise_to(&needs->columns, getrf_blocked_columns(tuned(&t->queue, t->a), t->a));
    needs->backend.gemm = needs->backend.panels = true;
}

void getrf_blocked_run(const task *t, const chunk *k)
{
    getrf_blocked(&t->queue, k->a, k->p, &t->work);
    compute_chunk_info(t, k, false);
}
