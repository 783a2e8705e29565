/* getrf, gesv and the inverse of squares, which lie by rows in shared memory.
 *
 * A team is a warp, in which each group of LANES lanes owns a member. Teams never wait for each
 * other. */
#ifndef GPULU_LANES_CUH
#define GPULU_LANES_CUH

#include <type_traits>

#include "batch/members.cuh"
#include "gpulu_device/lanes.cuh"

namespace
{

constexpr int MOST_TEAMS = 4; /* in a block */

/* Offsets into a team's shared memory, in bytes. It starts with the members. */
struct team_layout {
    int pitch, stride; /* between a member's rows, and between members, in elements */
    int lists, bytes;
};

struct lanes_arguments : batch_arguments {
    team_layout layout;
};

template <typename T, int LANES, int ROWS, int WIDTH> struct lanes_team {
    static constexpr int MEMBERS = 32 / LANES;
    /* In getrf. Left to itself, the compiler would give this shape more than 128 registers. */
    static constexpr int LEAST_BLOCKS = sizeof(T) == 8 && LANES == 16 ? 4 : 0;

    static team_layout lay_out(int n)
    {
        constexpr int banks = 128 / (int)sizeof(T);
        team_layout l = {};
        l.pitch = n | 1;
        /* Pad each member so that a warp can read one column of all its members without bank
         * conflicts. */
        l.stride = n * l.pitch;
        while (MEMBERS > 1 && (l.stride - LANES * l.pitch) % banks != 0)
            l.stride++;
        l.lists = MEMBERS * l.stride * (int)sizeof(T);
        l.bytes = (int)round_up(l.lists + LIST_COUNT * MEMBERS * n, 16);
        return l;
    }

    const lanes_arguments &in;
    const int n = (int)in.a.rows;
    const int lane = lane_index() % LANES;
    const int group = lane_index() / LANES;
    const int64_t k = group_index<LANES>();
    char *shared = shared_memory() + warp_index() * in.layout.bytes;
    lanes_lu<T, LANES, ROWS, WIDTH, false> lu;

    DEVICE explicit lanes_team(const lanes_arguments &arguments)
        : in(arguments),
          lu({(T *)shared + group * in.layout.stride, n, in.layout.pitch,
              (uint8_t *)shared + in.layout.lists + group * n, MEMBERS * n, nullptr},
             1, k < in.a.count && !is_skipped(in.a, k), in.operation == BATCH_INVERSE)
    {
    }

    /* Whether any group of the warp answers true. The threads of one group must agree. */
    static DEVICE bool any_group(bool answer)
    {
        return MEMBERS == 1 ? answer : __any_sync(~0u, answer);
    }

    /* Calls visit(address, r, j) for the elements of this lane's rows. */
    template <typename Visit> DEVICE void for_own_rows(T *own, Visit visit) const
    {
        T *column = in_global(own + lane);
#pragma unroll 4
        for (int j = 0; j < n; j++, column += in.a.ld)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (lu.row(r) < n)
                    visit(column + r * LANES, r, j);
    }

    /* Plain members have a quicker way to move. */
    DEVICE void load()
    {
        const matrix<T> m = member_or_none<T>(in.a, k);
        if (!is_plain(in)) {
            for (int j = 0; j < n && lu.present && min(m.rows, m.cols) < n; j++)
#pragma unroll 1
                for (int i = (j < m.cols ? m.rows : 0) + lane; i < n; i += LANES)
                    lu.row_at(i)[j] = m.padding(i, j);
            for_elements(in.a, m.rows, m.cols, lane, LANES, 0, 1,
                         [&](int i, int j) { copy_async(lu.row_at(i) + j, &m(i, j)); });
        } else if (lu.present) {
            for_own_rows(m.data, [&](const T *address, int r, int j) {
                copy_async(lu.stored[r] + j, address);
            });
        }
        finish_copies();
        lu.sync();
    }

    /* Writes the members in their new order, and their pivots. */
    template <bool INVERT> DEVICE void store() const
    {
        const matrix<T> m = member_or_none<T>(in.a, k);
        const T *sources[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            sources[r] = lu.row_at(lu.has_row(r) ? lu.list(SOURCES)[lu.row(r)] : 0);
            if (lu.has_row(r))
                in.p.data[k * in.p.stride + lu.row(r)] = lu.list(SWAPS)[lu.row(r)] + 1;
        }
        if (!is_plain(in))
            for_elements(in.a, m.rows, m.cols, lane, LANES, 0, 1, [&](int i, int j) {
                m(i, j) = lu.row_at(lu.list(SOURCES)[i])[INVERT ? lu.list(COLUMNS)[j] : j];
            });
        else if (lu.present)
            for_own_rows(m.data, [&](T *address, int r, int j) {
                *address = sources[r][INVERT ? lu.list(COLUMNS)[j] : j];
            });
    }

    DEVICE matrix<T> right_sides() const
    {
        return lu.present && in.b.cols > 0 ? find_member<T>(in.b, k) : matrix<T>{};
    }

    DEVICE void load_x(const matrix<T> &b, int j)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            lu.x[r] = b.has(lu.row(r), j) ? b(lu.row(r), j) : T{};
    }

    /* The first column has been through L with the factorization. */
    DEVICE void solve()
    {
        const matrix<T> b = right_sides();
#pragma unroll 1
        for (int j = 0; j < in.b.cols; j++) {
            if (j > 0) {
                load_x(b, j);
                lu.template substitute<true>();
            }
            lu.template substitute<false>();
            __syncwarp();
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (lu.position[r] >= 0 && lu.info == 0 && b.has(lu.position[r], j))
                    b(lu.position[r], j) = lu.x[r];
        }
    }

    template <bool INVERT> DEVICE void run()
    {
        if (!any_group(lu.present))
            return;
        if constexpr (!INVERT)
            load_x(right_sides(), 0);
        /* A member that cannot be inverted is to keep its factors, so the team starts again. */
        for (bool again = true; again;) {
            load();
            lu.template factor<INVERT>(in.b.cols > 0);
            again = INVERT && any_group(lu.inverting && lu.info != 0);
            lu.inverting &= lu.info == 0;
            if (again)
                lu.sync();
        }
        lu.share_positions();
        if constexpr (INVERT)
            lu.divide_by_lower();
        store<INVERT>();
        if constexpr (!INVERT)
            solve();
        if (lu.present && lane == 0)
            report_info(in, k, lu.info);
    }
};

template <typename Team, bool INVERT>
__global__ void __launch_bounds__(32 * MOST_TEAMS, INVERT ? 0 : Team::LEAST_BLOCKS)
    lanes_getrf(lanes_arguments in)
{
    Team(in).template run<INVERT>();
}

/* The shapes in which it is built for one type. */
template <typename T> struct lanes_shapes {
    /* The columns of a pass. Wider ones would leave room for too few warps. */
    static constexpr int WIDE = sizeof(T) < 16 ? 16 : 8;
    static constexpr int NARROW = sizeof(T) < 16 ? 12 : 6;
    static constexpr int LARGEST = sizeof(T) == 4 ? 96 : 64;
    static constexpr int LARGEST_FACTORED = sizeof(T) < 16 ? 32 : 24; /* above, it only inverts */

    template <int LANES, int ROWS, int WIDTH>
    static constexpr lanes_team<T, LANES, ROWS, WIDTH> *shape = nullptr;

    template <typename Body> static auto with_shape(const view &a, Body body)
    {
        const int64_t n = a.rows;
        if constexpr (sizeof(T) == 16) /* the other types' threads hold order 8 */
            if (n <= 8)
                return body(shape<4, 2, 8>);
        if (n <= 12)
            return body(shape<4, 3, NARROW>);
        if (n <= 16)
            return body(shape<8, 2, 16>);
        if (n <= 24)
            return body(shape<8, 3, NARROW>);
        if (n <= 32)
            return body(shape<16, 2, 16>);
        if constexpr (LARGEST > 64)
            if (n > 64)
                return body(shape<32, 3, 16>);
        return body(shape<32, 2, WIDE>);
    }

    static bool fits(const launcher *on, const batch_job *job)
    {
        const int64_t n = job->a.rows;
        return n <= (job->operation == BATCH_INVERSE ? LARGEST : LARGEST_FACTORED) &&
               with_shape(job->a, [&](auto *chosen) {
                   return std::remove_pointer_t<decltype(chosen)>::lay_out((int)n).bytes <=
                          on->limits->shared_bytes;
               });
    }

    static cudaError_t start(const launcher *on, const batch_job *job)
    {
        const view &a = job->a;
        return with_shape(a, [&](auto *chosen) {
            using Team = std::remove_pointer_t<decltype(chosen)>;
            const team_layout layout = Team::lay_out((int)a.rows);
            /* CUDA reserves shared memory for each block, so put several small teams in one. */
            const int64_t teams = max64(1, min64(MOST_TEAMS, (24 << 10) / layout.bytes));
            constexpr bool ONLY_INVERTS = Team::MEMBERS <= (sizeof(T) < 16 ? 1 : 2);
            return launch(job->operation == BATCH_INVERSE ? lanes_getrf<Team, true>
                                                          : lanes_getrf<Team, ONLY_INVERTS>,
                          plain_grid(ceil_div(a.count, teams * Team::MEMBERS), 32 * teams,
                                     (size_t)(teams * layout.bytes)),
                          on, lanes_arguments{{*job, on->flags}, layout});
        });
    }

    static constexpr batch_kernel kernel = {fits, start};
};

} // namespace

#endif
