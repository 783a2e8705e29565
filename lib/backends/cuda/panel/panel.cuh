/* The panel kernel: LU of a tall block of up to 256 columns, in one launch.
 *
 * A thread owns ROWS rows for the whole launch, and holds WIDTH columns of them in registers. Rows
 * are relabelled, not moved, until the end. Each elimination shifts the registers down by one, so
 * the current column is always the first and the loop needs no unrolling. A panel wider than WIDTH
 * takes several passes, each followed by an update of the columns to its right.
 *
 * A pass may first be tried without swaps (unswapped.cuh). Nothing is stored until the whole team
 * has found that none was needed; otherwise the rest of the panel is searched. */
#ifndef GPULU_PANEL_CUH
#define GPULU_PANEL_CUH

#include "blas/swaps.cuh"
#include "panel/team.cuh"
#include "panel/unswapped.cuh"

namespace
{

struct panel_arguments {
    view a;
    pivots p;
    panel_method method;
    team_kind kind;
    int blocks; /* for one member */
    grid_mail mail;
};

template <typename T, int ROWS, int WIDTH, bool PASSES> struct panel {
    using diagonal_type = unswapped_pass<T, WIDTH>;
    using candidate_type = pivot_candidate<T, WIDTH>;
    using team_type = team<candidate_type>;
    static constexpr int PACK = pack<T>::size;
    /* Columns that a thread updates together. */
    static constexpr int TOGETHER = (sizeof(T) == 16 ? 8 : 16) / (ROWS + (ROWS == 1));
    static constexpr int PITCH = diagonal_type::PITCH; /* of L and U in shared memory */
    static constexpr int QUARTER = WIDTH / 4;
    static constexpr int PASS_WIDTH = WIDTH;

    /* Offsets into shared memory, which starts with the swaps. */
    struct layout {
        size_t sources, moves, team, l, u, scratch, end;

        __host__ __device__ layout(panel_method method, team_kind kind, int blocks, int threads,
                                   int cols)
        {
            const bool tries = method != PANEL_SEARCHING;
            const size_t rest = PASSES && cols > WIDTH ? (size_t)(cols - WIDTH + TOGETHER) : 0;
            sources = WIDEST_PANEL * sizeof(int);
            moves = sources + WIDTH * sizeof(int);
            team = moves + (sizeof(row_move) << moves_shift(cols));
            l = team + team_type::shared_bytes(kind, blocks, threads);
            u = l + (rest > 0 || tries ? WIDTH * PITCH * sizeof(T) : 0);
            scratch = u + rest * PITCH * sizeof(T);
            end = scratch + (tries ? sizeof(typename diagonal_type::scratch) : 0);
        }
    };

    struct choice {
        pivot_key best;
        int which;
        pivot_divisor<T> by;
        bool wins_warp;
    };

    T a[ROWS][WIDTH];
    int position[ROWS]; /* -1 past the last row; a row is finished once the column passes it */
    T *own;             /* this thread's first row; its others follow at the block's size */
    int first_row;
    int64_t ld;
    int *swaps, *sources;

    DEVICE T &stored(int r, int column) const
    {
        return own[r * thread_count() + column * ld];
    }

    /* Rows whose position is below `least` are taken as zero. */
    DEVICE void load(int start, int count, int least)
    {
        const T *column = &stored(0, start);
#pragma unroll
        for (int j = 0; j < WIDTH; j++, column = opaque(column + ld))
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                a[r][j] =
                    position[r] >= least && j < count ? in_global(column)[r * thread_count()] : T{};
    }

    DEVICE choice choose(int column) const
    {
        choice c = {no_key(), 0, {}, false};
        T value = a[0][0];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const pivot_key mine = key_of(a[r][0], position[r]);
            /* No short circuit: without a branch, all rows' keys are computed together. */
            if ((position[r] >= column) & (r == 0 || beats(mine, c.best))) {
                c.best = mine;
                c.which = r;
                value = a[r][0];
            }
        }
        c.by = prepare_pivot(value);
        c.wins_warp = winning_lane(c.best) == lane_index();
        return c;
    }

    template <int LIVE> DEVICE void write_candidate(candidate_type *o, const choice &c) const
    {
        o->head = {c.best.size, c.best.position, first_row + c.which * thread_count()};
        o->by = c.by;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            if (ROWS > 1 && r != c.which)
                continue;
#pragma unroll
            for (int group = 0; group < LIVE / PACK; group++) {
                pack<T> values;
#pragma unroll
                for (int e = 0; e < PACK; e++)
                    values.at[e] = a[r][group * PACK + e];
                o->values[group] = values;
            }
        }
    }

    /* A finished row takes a multiplier of zero, so its entries of U shift out like the rest. */
    template <int LIVE> DEVICE void eliminate(const candidate_type *winner, int column, int start)
    {
        const candidate_head head = winner->head;
        const pivot_divisor<T> by = winner->by;
        const T pivot = winner->values[0].at[0];
        T factor[ROWS];
        if (thread_index() == 0) {
            swaps[column] = head.position;
            sources[column - start] = head.row;
        }
        swap_positions(position, column, head.position);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T quotient = multiplier(a[r][0], pivot, by);
            factor[r] = position[r] > column ? quotient : T{};
            if (position[r] >= 0)
                stored(r, column) = position[r] > column ? quotient : a[r][0];
        }
#pragma unroll
        for (int group = 0; group < LIVE / PACK; group++) {
            const pack<T> u = winner->values[group];
#pragma unroll
            for (int e = group == 0 ? 1 : 0; e < PACK; e++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    a[r][group * PACK + e - 1] =
                        minus_product(a[r][group * PACK + e], factor[r], u.at[e]);
        }
    }

    /* Columns `column` to `end`, with loops that shorten as the live registers run out. */
    template <int LIVE>
    DEVICE void factor_columns(team_type &crew, choice c, int column, int start, int end)
    {
        for (; end - column > LIVE - QUARTER; column++) {
            if (c.wins_warp)
                write_candidate<LIVE>(crew.warp_candidate(column), c);
            eliminate<LIVE>(crew.template agree<candidate_type::bytes(LIVE)>(column), column,
                            start);
            c = choose(column + 1);
        }
        if constexpr (LIVE > QUARTER)
            factor_columns<LIVE - QUARTER>(crew, c, column, start, end);
    }

    /* The team votes in `vote`, which a thread that needs a swap sets to zero; without one, nothing
     * is checked. Returns whether the pass is done. */
    DEVICE bool try_pass(team_type &crew, const diagonal_type &diagonal, T *matrix, int start,
                         volatile int32_t *vote)
    {
        T *corner = matrix + start + start * ld;
        bool below[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            below[r] = position[r] >= start + diagonal.count;
        diagonal.load(corner, ld);
        if (!diagonal.factor(vote != nullptr)) /* all blocks find the same */
            return false;
        load(start, diagonal.count, start + diagonal.count);
        const bool outgrew = diagonal.eliminate_rows(a, below);
        if (vote && outgrew)
            *vote = 0;
        crew.sync(); /* all have voted, and have read the diagonal block */
        if (vote && *vote == 0)
            return false;
        T *column = &stored(0, start);
#pragma unroll
        for (int j = 0; j < WIDTH; j++, column = opaque(column + ld))
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (below[r] && j < diagonal.count)
                    in_global(column)[r * thread_count()] = a[r][diagonal_type::register_of(j)];
        diagonal.store(corner, ld, crew.rank, crew.blocks);
        if (thread_index() < diagonal.count)
            swaps[start + thread_index()] = sources[thread_index()] = start + thread_index();
        /* Keep this last. If the branches above are, CUDA 13.0's ptxas leaves warps diverged. */
        __syncthreads();
        return true;
    }

    DEVICE void load_lower(const T *matrix, int start, T *l) const
    {
#pragma unroll 4
        for (int i = thread_index(); i < WIDTH * WIDTH; i += thread_count())
            l[i % WIDTH + i / WIDTH * PITCH] =
                matrix[sources[i % WIDTH] + (start + i / WIDTH) * ld];
    }

    /* The pass's rows of U, for the `rest` columns after it. Every block makes its own copy; a
     * thread solves for one column. */
    DEVICE void solve_rest(const T *matrix, int start, int rest, const T *l, T *u)
    {
        for (int first = 0; first < rest; first += thread_count()) {
            const int j = first + thread_index();
            T(&x)[WIDTH] = a[0];
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
                x[k] = j < rest ? matrix[sources[k] + (start + WIDTH + j) * ld] : T{};
            __syncthreads();
            if (j >= rest)
                continue;
#pragma unroll
            for (int k = 0; k < WIDTH; k++) {
                u[j * PITCH + k] = x[k];
#pragma unroll
                for (int group = (k + 1) / PACK; group < WIDTH / PACK; group++) {
                    const pack<T> column = ((const pack<T> *)(l + k * PITCH))[group];
#pragma unroll
                    for (int e = 0; e < PACK; e++)
                        if (group * PACK + e > k)
                            x[group * PACK + e] =
                                minus_product(x[group * PACK + e], column.at[e], x[k]);
                }
            }
        }
    }

    DEVICE void fetch(T (&x)[ROWS][TOGETHER], int column, int end, int least) const
    {
#pragma unroll
        for (int c = 0; c < TOGETHER; c++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                x[r][c] = position[r] >= least && column + c < end ? stored(r, column + c) : T{};
    }

    /* Updates the columns to the right of a pass, whose multipliers are in the registers. The next
     * columns load while the present ones are updated. */
    DEVICE void update_rest(int start, int end, const T *u)
    {
        const int after = start + WIDTH;
        T next[ROWS][TOGETHER];
        fetch(next, after, end, after);
        for (int column = after; column < end; column += TOGETHER, u += TOGETHER * PITCH) {
            T x[ROWS][TOGETHER];
#pragma unroll
            for (int i = 0; i < ROWS * TOGETHER; i++)
                x[i % ROWS][i / ROWS] = next[i % ROWS][i / ROWS];
            fetch(next, column + TOGETHER, end, after);
#pragma unroll
            for (int group = 0; group < WIDTH / PACK; group++)
#pragma unroll
                for (int c = 0; c < TOGETHER; c++) {
                    const pack<T> above = ((const pack<T> *)(u + c * PITCH))[group];
#pragma unroll
                    for (int i = 0; i < ROWS * PACK; i++)
                        x[i % ROWS][c] =
                            minus_product(x[i % ROWS][c], a[i % ROWS][group * PACK + i / ROWS],
                                          above.at[i / ROWS]);
                }
#pragma unroll
            for (int i = 0; i < ROWS * TOGETHER; i++) {
                const int r = i % ROWS;
                const int c = i / ROWS;
                if (position[r] >= start && column + c < end)
                    stored(r, column + c) =
                        position[r] >= after ? x[r][c] : u[c * PITCH + position[r] - start];
            }
        }
    }

    DEVICE void run(const panel_arguments &in)
    {
        const int cols = (int)in.a.cols;
        const int64_t member = blockIdx.x / (unsigned)in.blocks;
        const layout at(in.method, in.kind, in.blocks, thread_count(), cols);
        char *shared = shared_memory();
        T *matrix = elements<T>(in.a, member);
        ld = in.a.ld;
        first_row =
            (int)(blockIdx.x % (unsigned)in.blocks) * thread_count() * ROWS + thread_index();
        own = matrix + first_row;
        swaps = (int *)shared;
        sources = (int *)(shared + at.sources);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            position[r] =
                first_row + r * thread_count() < in.a.rows ? first_row + r * thread_count() : -1;
        if (thread_index() < SWAP_GROUP && cols + thread_index() < WIDEST_PANEL)
            swaps[cols + thread_index()] = cols + thread_index();
        /* The pivots start as no swaps, and the first of each pass holds the vote on it. */
        int32_t *pivot_list = in.p.data + member * in.p.stride;
        const bool first_block = blockIdx.x % (unsigned)in.blocks == 0;
        const bool checks = in.method == PANEL_CHECKING;
        const T leading = checks ? leading_entry(matrix, in.a.rows) : T{};
        bool unswapped = in.method != PANEL_SEARCHING;
        for (int j = thread_index(); j < cols && first_block && unswapped; j += thread_count())
            pivot_list[j] = j + 1 + (int)in.p.base;
        team_type crew(in.kind, in.blocks, shared + at.team, in.mail);
        unswapped &= starts_without_swap(leading);
        if (checks && unswapped && in.kind == GRID) /* before any vote; a cluster has already met */
            crew.sync();

        T *l = (T *)(shared + at.l);
        T *u = (T *)(shared + at.u);
        for (int start = 0;;) {
            const int count = min(WIDTH, cols - start);
            if (unswapped) {
                const diagonal_type diagonal = {
                    {l, *(typename diagonal_type::scratch *)(shared + at.scratch), count}};
                unswapped =
                    try_pass(crew, diagonal, matrix, start, checks ? pivot_list + start : nullptr);
                if (!unswapped)
                    continue;
            } else {
                load(start, count, 0);
                factor_columns<WIDTH>(crew, choose(start), start, start, start + count);
                crew.sync();
            }
            if (!PASSES || start + WIDTH >= cols)
                break;
            if constexpr (PASSES) {
                if (!unswapped)
                    load_lower(matrix, start, l);
                solve_rest(matrix, start, cols - start - WIDTH, l, u);
                load(start, WIDTH, start + WIDTH);
                crew.sync(); /* no pivot row is overwritten before every block has read it */
                update_rest(start, cols, u);
                if (unswapped)
                    crew.sync(); /* every block reads the next diagonal block */
                start += WIDTH;
            }
        }
        if (unswapped)
            return;

        row_move *moves = (row_move *)(shared + at.moves);
        for (int j = thread_index(); j < cols && first_block; j += thread_count())
            pivot_list[j] = swaps[j] + 1 + (int)in.p.base;
        plan_moves(moves, swaps, cols);
        __syncthreads();
        const int share = (cols + in.blocks - 1) / in.blocks;
        make_moves(matrix + crew.rank * share * ld, ld, min(share, cols - crew.rank * share), moves,
                   cols);
    }
};

template <typename Panel>
__global__ void __launch_bounds__(PANEL_THREADS, 1) getrf_panel(panel_arguments in)
{
    Panel work;
    await_previous_kernel();
    if (!is_skipped(in.a, blockIdx.x / (unsigned)in.blocks))
        work.run(in);
}

} // namespace

#endif
