/* How the blocks of a cooperative grid meet, and agree on a pivot, through global memory.
 *
 * In each round every block posts one packet, its head, and waits for all the others'. To agree on
 * a pivot it also posts its candidate's row, and reads the winner's. Each word of a packet carries
 * the round's tag, so a reader knows from the word itself that it is new. That needs no counter and
 * no fence. Rounds alternate between two sets of slots: a block can be one round ahead of another,
 * but not two. */
#ifndef GPULU_MAILBOX_CUH
#define GPULU_MAILBOX_CUH

#include "common/views.cuh"

namespace
{

/* A word of a candidate, and the candidate's position, in two words that each end in the tag. */
struct packet {
    word_pair words;

    static DEVICE packet of(uint64_t value, unsigned position, unsigned tag)
    {
        return {{(value & ~(uint64_t)0xffff) | tag,
                 (uint64_t)position << 32 | (unsigned)value << 16 | tag}};
    }

    DEVICE bool has_tag(unsigned tag) const
    {
        return ((((unsigned)words.low ^ tag) | ((unsigned)words.high ^ tag)) & 0xffff) == 0;
    }

    DEVICE uint64_t value() const
    {
        return (words.low & ~(uint64_t)0xffff) | (unsigned)words.high >> 16;
    }

    DEVICE pivot_key key() const
    {
        return {value(), (int)(words.high >> 32)};
    }
};

/* One team's slots in one round: a head for each block, and then a row of packets for each. */
struct mailbox {
    static constexpr int HEAD_PITCH = HEAD_BYTES / sizeof(word_pair);
    static constexpr int ROW_PITCH = LARGEST_CANDIDATE / sizeof(uint64_t);

    word_pair *slots;
    int blocks, rank;
    unsigned tag;

    DEVICE int head_of(int block) const
    {
        return block * HEAD_PITCH;
    }

    DEVICE int row_of(int block) const
    {
        return blocks * HEAD_PITCH + block * ROW_PITCH;
    }

    DEVICE packet await_head(int block) const
    {
        packet head;
        do
            head = {poll(slots + head_of(block))};
        while (!head.has_tag(tag));
        return head;
    }

    /* Posts word i of the block's candidate. The first two are its pivot_key, and so its head. */
    DEVICE void send(const uint64_t *candidate, int i) const
    {
        post(slots + (i == 0 ? head_of(rank) : row_of(rank) + i),
             packet::of(candidate[i], (unsigned)candidate[1], tag).words);
    }

    /* For a warp: the block whose candidate is best. */
    DEVICE int await_winner() const
    {
        pivot_key best = no_key();
        int owner = lane_index();
        if (owner < blocks)
            best = await_head(owner).key();
        if (blocks <= 32) /* where every row is finished, all lanes tie */
            return min(winning_lane(best), blocks - 1);
#pragma unroll 1
        for (int other = owner + 32; other < blocks; other += 32) {
            const pivot_key theirs = await_head(other).key();
            owner = beats(theirs, best) ? other : owner;
            best = beats(theirs, best) ? theirs : best;
        }
        return __shfl_sync(~0u, owner, winning_lane(best));
    }

    /* A warp copies all but the first word of a block's candidate. A lane's packets share one trip
     * to L2; those past the end repeat the last. */
    template <int WORDS> DEVICE void receive(int block, uint64_t *candidate) const
    {
        constexpr int EACH = (WORDS - 1 + 31) / 32;
        packet got[EACH];
        for (bool complete = false; !complete;) {
            complete = true;
#pragma unroll
            for (int e = 0; e < EACH; e++)
                got[e] = {poll(slots + row_of(block) + min(1 + 32 * e + lane_index(), WORDS - 1))};
#pragma unroll
            for (int e = 0; e < EACH; e++)
                complete &= got[e].has_tag(tag);
        }
#pragma unroll
        for (int e = 0; e < EACH; e++)
            if (1 + 32 * e + lane_index() < WORDS)
                candidate[1 + 32 * e + lane_index()] = got[e].value();
    }

    /* A barrier across the grid, which one warp of each block calls. */
    DEVICE void meet() const
    {
        __threadfence();
        if (lane_index() == 0)
            post(slots + head_of(rank), packet::of(0, 0, tag).words);
#pragma unroll 1
        for (int other = lane_index(); other < blocks; other += 32)
            await_head(other);
        __threadfence();
    }
};

} // namespace

#endif
