/* Triangular solves of any order by a block, as one blocked substitution.
 *
 * A warp owns a few vectors of one member: columns of B, or rows of the inverse. It goes through
 * them a piece of WIDTH entries at a time. It subtracts from the piece all that it has solved
 * before, which it reads back from the result, and then solves with the diagonal block.
 *
 * A step takes a chunk of DEPTH x WIDTH of the factors, which the warps share in shared memory.
 * With two stages, the next chunk arrives meanwhile. So a block reads the factors once.
 *
 * Every triangle is treated as a forward solve (see `orientation`). Zeros before the first entry
 * pad the order to whole pieces. They cost nothing, since a warp starts at its first tile that is
 * not zero, as it does in a row of the identity. */
#ifndef GPULU_BLOCK_SOLVE_CUH
#define GPULU_BLOCK_SOLVE_CUH

#include "batch/members.cuh"
#include "blas/fragments.cuh"
#include "blas/swaps.cuh"
#include "gpulu_device/column.cuh"

namespace
{

constexpr int DEPTH = 32;

enum class solve_kind { TRSM, GETRS, GETRI };

struct solve_arguments {
    solve_kind kind;
    view t, b;
    pivots p;
    orientation first, second; /* trsm has only the first pass */
    int *flags;
    int blocks; /* for one member */
    int stages;
    bool by_members; /* a member's blocks are neighbours; if not, the members' first blocks are */
};

/* A triangle as a forward solve. Its element (k, j) is origin[k * k_step + j * j_step]. Here and
 * below, entries are counted with the padding. */
template <typename T> struct alignas(16) forward_triangle {
    int64_t k_step, j_step;
    const T *origin;
    int start; /* the block's first entry that is not zero */
    short padding;
    bool lanes_along_k; /* which is the shorter step */
};

/* The entries from `depth` on act on the piece that starts at `piece`. */
struct solve_step {
    int pass, piece, depth;
};

/* A quad has VECTORS vectors, and a piece is TILES tiles. */
template <typename T, bool MMA, int VECTORS, int TILES> struct block_solve {
    static constexpr int WIDTH = 8 * TILES;
    static constexpr int WARP_VECTORS = 8 * VECTORS;
    static constexpr int PITCH = WIDTH + (sizeof(T) == 16 ? 1 : 2); /* against bank conflicts */
    static constexpr int CHUNK = DEPTH * PITCH;
    /* On a multiprocessor: as many as leave each the registers that it needs. */
    static constexpr int RESIDENT_WARPS = sizeof(T) < 16 || (MMA && VECTORS == 1) ? 16
                                          : MMA && TILES == 4                     ? 12
                                                                                  : 8;
    /* Tiles of the vectors that are on their way. Ordinary multiply-adds take long enough for one.
     */
    static constexpr int AHEAD = MMA ? 2 : 1;
    using tile = T[VECTORS][2];
    using triangle_type = forward_triangle<T>;

    const solve_arguments &in;
    const int64_t *offsets; /* of a vector's entries, in bytes */
    int padding, end;       /* the zeros before the first entry, and the order with them */
    char *own[VECTORS];     /* this quad's vectors */
    int own_count;          /* of those, how many exist */
    int warp_first;         /* the number of the warp's first vector */
    bool has_vectors;

    /* ---- Shared memory has the two triangles, a chunk for each stage, and then the offsets ----
     */

    static int64_t shared_bytes(int64_t order, int stages)
    {
        return (int64_t)(2 * sizeof(triangle_type) + stages * CHUNK * sizeof(T)) +
               order * (int64_t)sizeof(int64_t);
    }

    static DEVICE triangle_type &triangle(int pass)
    {
        return ((triangle_type *)shared_memory())[pass];
    }

    static DEVICE T *chunk_at(int stage_start)
    {
        return (T *)&triangle(2) + stage_start;
    }

    /* ---- The steps ---- */

    DEVICE bool inverts() const
    {
        return in.kind == solve_kind::GETRI;
    }

    DEVICE bool starts_from_identity(int pass) const
    {
        return inverts() && pass == 0;
    }

    DEVICE int passes() const
    {
        return in.kind == solve_kind::TRSM ? 1 : 2;
    }

    DEVICE solve_step first_step(int pass) const
    {
        const int start = pass == 0 ? triangle(0).start : padding;
        return {pass, start & -WIDTH, start & -DEPTH};
    }

    DEVICE solve_step after(solve_step s) const
    {
        if (s.depth + DEPTH < s.piece + WIDTH)
            return {s.pass, s.piece, s.depth + DEPTH};
        if (s.piece + WIDTH < end)
            return {s.pass, s.piece + WIDTH, first_step(s.pass).depth};
        return {s.pass + 1, padding & -WIDTH, padding & -DEPTH};
    }

    /* Starts to copy a step's chunk, in parts of 8 x 32 whose long side is contiguous in memory. If
     * this were inlined, its constants would take the registers that the products need. */
    static __device__ __noinline__ void fetch_chunk(int pass, int piece, int depth, int stage_start)
    {
        const triangle_type t = triangle(pass);
        T *chunk = chunk_at(stage_start);
#pragma unroll 1
        for (int part = warp_index(); part < TILES; part += thread_count() / 32) {
            if (t.lanes_along_k) {
                const int k = depth + lane_index(), j = piece + 8 * part;
                if (j < max(depth, t.start & -8))
                    continue;
                const T *from = t.origin + k * t.k_step + j * t.j_step;
                const int least = k < t.padding ? 8 : k - j;
#pragma unroll
                for (int e = 0; e < 8; e++, from += t.j_step)
                    copy_async(chunk + slot_of_entry(lane_index()) * PITCH + 8 * part +
                                   slot_of_entry(e),
                               from, e >= least);
            } else {
                const int down = part % 4 * 8, across = part / 4 * 32;
                const int k = depth + down, j = piece + across + lane_index();
                if (piece + across < depth || k < (t.start & -8))
                    continue;
                const T *from = t.origin + k * t.k_step + j * t.j_step;
                const unsigned count = (unsigned)max(0, j + 1 - t.padding);
#pragma unroll
                for (int e = 0; e < 8; e++, from += t.k_step)
                    copy_async(chunk + (down + slot_of_entry(e)) * PITCH + across +
                                   slot_of_entry(lane_index()),
                               from, (unsigned)(k - t.padding + e) < count);
            }
        }
    }

    static DEVICE void conjugate(T *chunk)
    {
#pragma unroll 1
        for (int i = thread_index(); i < DEPTH * WIDTH; i += thread_count()) {
            T &value = chunk[i / WIDTH * PITCH + i % WIDTH];
            value = conjugated(value, true);
        }
        __syncthreads();
    }

    /* What a warp knows of its vectors in one pass and piece. Their entries from `first` to `last`
     * are in memory: the solution so far, and then the right-hand sides. The others are zero. */
    struct stored_range {
        const int64_t *offsets; /* of entry 0 */
        int direction;
        int first, last;
    };

    /* Calls visit(value, exists, address) for this lane's entries of the tile at k. */
    template <typename Visit>
    DEVICE void for_entries(tile &v, int k, stored_range range, Visit visit) const
    {
#pragma unroll
        for (int h = 0; h < 2; h++) {
            const int entry = k + quad_lane() + 4 * h;
            const bool exists = entry >= range.first && entry < range.last;
            const int64_t offset = exists ? range.offsets[entry * range.direction] : 0;
#pragma unroll
            for (int r = 0; r < VECTORS; r++)
                visit(v[r][h], exists && r < own_count, in_global((T *)(own[r] + offset)));
        }
    }

    DEVICE void load(tile &v, int k, stored_range range) const
    {
        for_entries(v, k, range, [](T &value, bool exists, const T *address) {
            value = exists ? read_parts<MMA>(address) : T{};
        });
    }

    /* `next` has the vectors' tiles from k on. This drops the first, and starts to load another. */
    DEVICE void advance(tile (&next)[AHEAD], int k, stored_range range) const
    {
#pragma unroll
        for (int i = 0; i < 2 * VECTORS; i++)
            next[0][i / 2][i % 2] = next[AHEAD - 1][i / 2][i % 2];
        load(next[AHEAD - 1], k + 8 * AHEAD, range);
    }

    /* A step before the diagonal block. */
    DEVICE void subtract(tile (&v)[TILES], tile (&next)[AHEAD], int depth, const T *chunk,
                         stored_range range) const
    {
#pragma unroll 1
        for (int k = max(depth, range.first & -8); k < depth + DEPTH; k += 8) {
            const chunk_tile<T, PITCH> corner = {chunk + (k - depth) * PITCH};
            const solved_tile<T, MMA, VECTORS> x(next[0]);
            if (AHEAD == 1)
                advance(next, k, range);
#pragma unroll
            for (int j = 0; j < TILES; j++)
                x.subtract_from(v[j], corner.to_the_right(j));
            if (AHEAD > 1)
                advance(next, k, range);
        }
    }

    /* Lane first_lane + e has the divisor of entry e. Few need their scales. */
    static DEVICE void substitute(tile &v, chunk_tile<T, PITCH> diagonal, divisor<T> mine,
                                  bool scaled, int first_lane)
    {
        const int lane = first_lane + quad_lane();
        const T inverse[2] = {shuffled(mine.inverse, lane), shuffled(mine.inverse, lane + 4)};
        if (!scaled)
            return substitute_tile(v, diagonal, [&](T x, int h) { return times(x, inverse[h]); });
        const real_of<T> scale[2] = {shuffled(mine.scale, lane), shuffled(mine.scale, lane + 4)};
        substitute_tile(v, diagonal, [&](T x, int h) {
            return divided(x, divisor<T>{inverse[h], scale[h]});
        });
    }

    /* The right-hand side comes last, so that small terms are not each rounded to its size. */
    DEVICE void add_right_side(tile &v, tile (&next)[AHEAD], int pass, int k,
                               stored_range range) const
    {
        if (!starts_from_identity(pass)) {
#pragma unroll
            for (int i = 0; i < 2 * VECTORS; i++)
                v[i / 2][i % 2] = plus(v[i / 2][i % 2], next[0][i / 2][i % 2]);
            advance(next, k, range);
        } else if (k < range.first + WARP_VECTORS) {
#pragma unroll
            for (int i = 0; i < 2 * VECTORS; i++)
                if (range.first + quad_index() + 8 * (i / 2) == k + quad_lane() + 4 * (i % 2))
                    v[i / 2][i % 2] = make<T>(1);
        }
    }

    /* A step in the diagonal block. The tiles move down as they are solved, so that the current one
     * is always the first and the loop needs no unrolling. */
    DEVICE void solve(tile (&v)[TILES], tile (&next)[AHEAD], solve_step s, const T *chunk,
                      stored_range range) const
    {
        const bool unit = s.pass == 0 ? in.first.unit : in.second.unit;
        const T *square = chunk + s.depth - s.piece;
        divisor<T> mine = {};
        if (!unit)
            mine = prepare_divisor(s.depth + lane_index() < range.first
                                       ? T{}
                                       : square[slot_of_entry(lane_index()) * (PITCH + 1)]);
        const bool scaled = !unit && __any_sync(~0u, mine.scale != 1);
#pragma unroll 1
        for (int k = max(s.depth, range.first & -8); k < s.depth + DEPTH; k += 8) {
            const chunk_tile<T, PITCH> diagonal = {square + (k - s.depth) * (PITCH + 1)};
            add_right_side(v[0], next, s.pass, k, range);
            if (unit)
                substitute_unit_tile(v[0], diagonal);
            else
                substitute(v[0], diagonal, mine, scaled, k - s.depth);
            for_entries(v[0], k, {range.offsets, range.direction, range.first, end},
                        [](T value, bool exists, T *address) {
                            if (exists)
                                *address = value;
                        });
            const solved_tile<T, MMA, VECTORS> x(v[0]);
#pragma unroll
            for (int j = 1; j < TILES; j++) {
                if (k + 8 * j >= s.piece + WIDTH)
                    break;
#pragma unroll
                for (int i = 0; i < 2 * VECTORS; i++)
                    v[j - 1][i / 2][i % 2] = v[j][i / 2][i % 2];
                x.subtract_from(v[j - 1], diagonal.to_the_right(j));
            }
        }
    }

    DEVICE void fetch_chunk_after(solve_step s, int stage_start) const
    {
        const solve_step next = after(s);
        if (next.pass < passes())
            fetch_chunk(next.pass, next.piece, next.depth, stage_start);
    }

    /* The piece's steps from `s` on. The present chunk is at `stage_start`. */
    DEVICE void solve_piece(solve_step s, stored_range range, int &stage_start) const
    {
        tile v[TILES] = {}, next[AHEAD];
        __syncwarp();
#pragma unroll
        for (int i = 0; i < AHEAD; i++)
            load(next[i], (range.first & -8) + 8 * i, range);
#pragma unroll 1
        for (; s.depth < s.piece + WIDTH; s.depth += DEPTH) {
            T *chunk = chunk_at(stage_start);
            finish_copies();
            __syncthreads();
            if (complex_kind<T> && in.first.conjugate)
                conjugate(chunk);
            if (in.stages == 2) {
                stage_start = CHUNK - stage_start;
                fetch_chunk_after(s, stage_start);
            }
            if (has_vectors && range.first < s.depth + DEPTH) {
                if (s.depth < s.piece)
                    subtract(v, next, s.depth, chunk, range);
                else
                    solve(v, next, s, chunk, range);
            }
            if (in.stages == 1) {
                __syncthreads();
                fetch_chunk_after(s, 0);
            }
        }
    }

    DEVICE void solve_all() const
    {
        int stage_start = 0;
        fetch_chunk(0, first_step(0).piece, first_step(0).depth, 0);
#pragma unroll 1
        for (int pass = 0; pass < passes(); pass++) {
            const bool reversed = pass == 0 ? in.first.reversed : in.second.reversed;
            const int depth = uniform(first_step(pass).depth);
            stored_range range = {reversed ? offsets + end - 1 : offsets - padding,
                                  reversed ? -1 : 1,
                                  padding + (starts_from_identity(pass) ? warp_first : 0), end};
#pragma unroll 1
            for (int piece = depth & -WIDTH; piece < end; piece += WIDTH) {
                /* The inverse's first pass does not store the zeros that its rows start with. */
                range.last = !inverts()  ? piece + WIDTH
                             : pass == 0 ? piece
                                         : max(piece, min(piece + WIDTH, end - warp_first));
                solve_piece({pass, piece, depth}, range, stage_start);
            }
        }
    }

    /* `start` counts no padding. */
    static DEVICE triangle_type forward_form(const matrix<T> &t, orientation o, int start)
    {
        const int padding = -t.rows & (WIDTH - 1);
        const int64_t sign = o.reversed ? -1 : 1;
        const int64_t k_step = o.transposed ? t.step : t.ld, j_step = o.transposed ? t.ld : t.step;
        return {sign * k_step,
                sign * j_step,
                t.data + (o.reversed ? t.rows - 1 + padding : -padding) * (t.step + t.ld),
                padding + start,
                (short)padding,
                llabs(k_step) < llabs(j_step)};
    }

    static DEVICE void run(const solve_arguments &in)
    {
        const unsigned inner = in.by_members ? (unsigned)in.blocks : (unsigned)in.b.count;
        const unsigned slow = blockIdx.x / inner, fast = blockIdx.x % inner;
        const int64_t member = in.by_members ? slow : fast;
        const int warps = thread_count() / 32;
        const int block_first = (int)(in.by_members ? fast : slow) * warps * WARP_VECTORS;
        const int warp_first = uniform(block_first + warp_index() * WARP_VECTORS);
        const bool inverts = in.kind == solve_kind::GETRI;
        const matrix<T> b = member_or_none<T>(in.b, member);
        const matrix<T> t = find_member<T>(in.t, member);
        const int n = uniform(t.rows), vectors = uniform(inverts ? min(b.cols, n) : b.cols);
        if (block_first >= vectors || n == 0)
            return;
        if (thread_index() < 2)
            triangle(thread_index()) =
                forward_form(t, thread_index() == 0 ? in.first : in.second,
                             inverts && thread_index() == 0 ? block_first : 0);

        /* getrs swaps the rows of B before or after the solves. The inverse's columns go to their
         * final places at once. */
        const int room = in.stages * CHUNK;
        int64_t *offsets = (int64_t *)chunk_at(room);
        const auto permute = [&](bool undo) {
            const int cols = min(warps * WARP_VECTORS, vectors - block_first);
            map_swaps(in.p, member, n, in.flags, chunk_at(0), room,
                      [&](int i, int row) { ((int *)offsets)[i] = row; });
            permute_through(chunk_at(0), room, {&b(0, block_first), b.step, b.ld, n, cols},
                            (int *)offsets, undo);
        };
        if (in.kind == solve_kind::GETRS && !in.first.transposed)
            permute(false);
        if (inverts) {
            map_swaps(in.p, member, n, in.flags, chunk_at(0), room,
                      [&](int i, int column) { offsets[i] = column * b.ld * (int64_t)sizeof(T); });
        } else {
            for (int i = thread_index(); i < n; i += thread_count())
                offsets[i] = i * b.step * (int64_t)sizeof(T);
            __syncthreads();
        }

        const int padding = -n & (WIDTH - 1);
        block_solve solver = {in, offsets, padding,    n + padding,
                              {}, 0,       warp_first, warp_first < vectors};
#pragma unroll
        for (int r = 0; r < VECTORS; r++) {
            solver.own[r] =
                (char *)(b.data + (warp_first + quad_index() + 8 * r) * (inverts ? b.step : b.ld));
            solver.own_count += warp_first + quad_index() + 8 * r < vectors;
        }
        solver.solve_all();
        if (in.kind == solve_kind::GETRS && in.first.transposed) {
            __syncthreads();
            permute(true);
        }
    }
};

} // namespace

#endif
