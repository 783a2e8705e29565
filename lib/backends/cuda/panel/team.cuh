/* The blocks that share a panel, and how they agree on each pivot: one block through shared memory,
 * a cluster through each other's shared memory, a cooperative grid through global memory.
 * A pivot candidate carries its whole row, so a column costs one exchange. */
#ifndef GPULU_TEAM_CUH
#define GPULU_TEAM_CUH

#include "panel/mailbox.cuh"

namespace
{

struct alignas(16) candidate_head {
    uint64_t size;
    int position; /* where the swaps so far have put the row */
    int row;      /* where it is in memory */
};

template <typename T, int WIDTH> struct pivot_candidate {
    candidate_head head;
    pivot_divisor<T> by;
    pack<T> values[WIDTH / pack<T>::size];

    /* The candidate's size when only its first `live` values matter. */
    static __host__ __device__ constexpr int bytes(int live)
    {
        return (int)sizeof(pivot_candidate) - (WIDTH - live) * (int)sizeof(T);
    }
};

template <typename Candidate> struct team {
    static_assert(sizeof(Candidate) <= LARGEST_CANDIDATE);

    team_kind kind;
    int blocks, rank;
    uint64_t *mbarriers; /* two; these and the candidates alternate from column to column */
    Candidate *by_warp, *by_block;
    word_pair *slots; /* of a grid: this team's, for two rounds */
    unsigned tag;     /* of its next round */

    static __host__ __device__ size_t shared_bytes(team_kind kind, int blocks, int threads)
    {
        const int inbox = kind == CLUSTER ? blocks : kind == GRID ? 1 : 0;
        return 16 + 2 * (size_t)(threads / 32 + inbox) * sizeof(Candidate);
    }

    DEVICE team(team_kind which, int size, char *shared, grid_mail mail)
        : kind(which), blocks(size), rank((int)(blockIdx.x % (unsigned)size)),
          mbarriers((uint64_t *)shared), by_warp((Candidate *)(shared + 16)),
          by_block(by_warp + 2 * (thread_count() / 32)),
          slots((word_pair *)(mail.slots + (blockIdx.x - (unsigned)rank) * MAIL_BYTES)),
          tag(mail.first_tag)
    {
        if (kind != CLUSTER)
            return;
        if (thread_index() == 0) {
            mbarrier_init(&mbarriers[0]);
            mbarrier_init(&mbarriers[1]);
        }
        cluster_sync();
    }

    DEVICE mailbox next_round()
    {
        const int set = (int)(tag & 1) * blocks * (int)(MAIL_BYTES / 2 / sizeof(word_pair));
        return {slots + set, blocks, rank, tag++};
    }

    /* A barrier for all threads of the team, after which they see each other's writes. */
    DEVICE void sync()
    {
        if (kind == CLUSTER) {
            cluster_sync();
            return;
        }
        __syncthreads();
        if (kind == ONE_BLOCK)
            return;
        const mailbox box = next_round();
        if (warp_index() == 0)
            box.meet();
        __syncthreads();
    }

    DEVICE Candidate *warp_candidate(int column) const
    {
        return by_warp + (column & 1) * (thread_count() / 32) + warp_index();
    }

    static DEVICE const Candidate *best_of(const Candidate *candidates, int count)
    {
        pivot_key mine = no_key();
        if (lane_index() < count) {
            const candidate_head head = candidates[lane_index()].head;
            mine = {head.size, head.position};
        }
        /* Where every row is finished, all lanes tie. */
        return candidates + min(winning_lane(mine), count - 1);
    }

    template <int BYTES>
    DEVICE const Candidate *agree_in_cluster(const Candidate *ours, int column) const
    {
        uint64_t *mbarrier = &mbarriers[column & 1];
        Candidate *inbox = by_block + (column & 1) * blocks;
#pragma unroll
        for (int first = 0; first < BYTES / 16; first += 32) {
            const int piece = first + lane_index();
            if (piece >= BYTES / 16)
                break;
            const uint4 value = ((const uint4 *)ours)[piece];
            for (int to = warp_index(); to < blocks; to += thread_count() / 32)
                store_async(mbarrier, (uint4 *)&inbox[rank] + piece, (unsigned)to, value);
        }
        if (thread_index() == 0)
            mbarrier_expect(mbarrier, (unsigned)(blocks * BYTES));
        __syncwarp();
        mbarrier_wait(mbarrier, (unsigned)column >> 1 & 1);
        return best_of(inbox, blocks);
    }

    DEVICE const Candidate *best_in_block(int column) const
    {
        return best_of(warp_candidate(column) - warp_index(), thread_count() / 32);
    }

    /* The first warp reads while the next ones post, a word for each thread. Every instruction
     * here delays the next column. */
    template <int WORDS> DEVICE const Candidate *agree_in_grid(int column)
    {
        static_assert(32 + WORDS <= LEAST_PANEL_THREADS);
        const mailbox box = next_round();
        Candidate *best = &by_block[column & 1];
        if (warp_index() == 0) {
            box.receive<WORDS>(box.await_winner(), (uint64_t *)best);
        } else {
            const Candidate *ours = best_in_block(column);
            if (thread_index() - 32 < WORDS)
                box.send((const uint64_t *)ours, thread_index() - 32);
        }
        __syncthreads();
        return best;
    }

    /* Once each warp has written its candidate: the best of the team's, valid until the next
     * column's. A grid leaves out its size, which nothing needs any more. */
    template <int BYTES> DEVICE const Candidate *agree(int column)
    {
        __syncthreads();
        if (kind == GRID)
            return agree_in_grid<BYTES / 8>(column);
        const Candidate *ours = best_in_block(column);
        return kind == CLUSTER ? agree_in_cluster<BYTES>(ours, column) : ours;
    }
};

} // namespace

#endif
