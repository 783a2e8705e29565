/* Copies, fills, permutations, conversions and masks. */
#include <type_traits>

#include "common/each.cuh"

namespace
{

/* A complex number with only its components' alignment. */
template <typename R> struct loose_pair {
    R re, im;
};

template <typename T> struct copying {
    view target, source;

    DEVICE T load(int64_t i, int64_t j, int64_t k) const
    {
        return is_skipped(target, k) ? T{} : at<T>(source, i * source.step, j, k);
    }
    DEVICE void store(int64_t i, int64_t j, int64_t k, T value) const
    {
        if (!is_skipped(target, k))
            at<T>(target, i * target.step, j, k) = value;
    }
};

template <typename Map> struct map_arguments {
    view target, source;
    Map map;
    int shift; /* log2 of the threads in a team */
};

constexpr int MAPPED_AT_ONCE = 8; /* by one thread */

/* target = map(source, k), for members that have to be found, and padded. A team of threads takes a
 * run of one member's elements, and neighbouring teams the same run of neighbouring members. */
template <typename T, typename Map>
__global__ void __launch_bounds__(EACH_THREADS) map_members(map_arguments<Map> in)
{
    const int threads = 1 << in.shift;
    const int64_t team = ((int64_t)blockIdx.x * EACH_THREADS + thread_index()) >> in.shift;
    const int64_t k = team % in.source.count;
    const int64_t first =
        team / in.source.count * MAPPED_AT_ONCE * threads + thread_index() % threads;
    const int rows = (int)in.source.rows;
    if (first >= rows * in.source.cols || is_skipped(in.target, k))
        return;
    const matrix<T> from = find_member<T>(in.source, k);
    matrix<T> to = find_member<T>(in.target, k);
    if (in.target.selection.is_copy)
        to = {to.data, to.step, to.ld, rows, (int)in.source.cols};
    T held[MAPPED_AT_ONCE];
    unsigned i[MAPPED_AT_ONCE + 1] = {(unsigned)(first % rows)};
    unsigned j[MAPPED_AT_ONCE + 1] = {(unsigned)(first / rows)};
#pragma unroll
    for (int e = 0; e < MAPPED_AT_ONCE; e++) {
        held[e] = from.has(i[e], j[e]) ? from(i[e], j[e]) : from.padding(i[e], j[e]);
        const bool wraps = i[e] + threads % rows >= (unsigned)rows;
        i[e + 1] = i[e] + threads % rows - (wraps ? rows : 0);
        j[e + 1] = j[e] + threads / rows + wraps;
    }
    const auto map = in.map.for_member(in.source, k);
#pragma unroll
    for (int e = 0; e < MAPPED_AT_ONCE; e++)
        if (to.has(i[e], j[e]))
            to(i[e], j[e]) = map(held[e], i[e]);
}

/* Small teams read or write interleaved members in whole sectors of 32 bytes, on both sides. */
template <typename T, typename Map>
cudaError_t launch_map(const launcher *on, view target, view source, Map map)
{
    const int64_t most =
        is_interleaved(&target) || is_interleaved(&source) ? 32 / sizeof(T) : EACH_THREADS;
    const int64_t threads = ceil_div(source.rows * source.cols, MAPPED_AT_ONCE);
    int shift = 0;
    while (1 << shift < min64(threads, most))
        shift++;
    const int64_t all = round_up(threads, 1 << shift) * source.count;
    return all == 0
               ? cudaSuccess
               : launch(map_members<T, Map>, plain_grid(ceil_div(all, EACH_THREADS), EACH_THREADS),
                        on, map_arguments<Map>{target, source, map, shift});
}

struct unchanged {
    DEVICE auto for_member(const view &, int64_t) const
    {
        return [](auto value, unsigned) { return value; };
    }
};

/* Pads unequal members' pivots. A non-finite member's may name rows of its padding, and are forced
 * back. */
struct padded_pivots {
    DEVICE auto for_member(const view &p, int64_t k) const
    {
        const member_entry e =
            p.selection.entries[DEVICE_SIDE][p.selection.numbers[DEVICE_SIDE][k]];
        return [=](int32_t pivot, unsigned i) {
            return (int)i < min(e.rows, e.cols) ? min(pivot, e.rows) : (int)i + 1;
        };
    }
};

template <typename T> cudaError_t copy_as(const launcher *on, view target, view source)
{
    if (std::is_same_v<T, int32_t> && has_unequal_members(source))
        return launch_map<int32_t>(on, target, source, padded_pivots{});
    const auto is_plain = [](const view &v) {
        return !v.selection.numbers[DEVICE_SIDE] && !is_interleaved(&v);
    };
    return is_plain(target) && is_plain(source) ? for_each(on, source, copying<T>{target, source})
                                                : launch_map<T>(on, target, source, unchanged{});
}

template <typename T> struct filling_in {
    view a;
    bool identity;

    DEVICE T load(int64_t i, int64_t j, int64_t) const
    {
        return make<T>(identity && i == j ? 1 : 0);
    }
    DEVICE void store(int64_t i, int64_t j, int64_t k, T value) const
    {
        at<T>(a, i, j, k) = value;
    }
};

struct fill_nan_arguments {
    view a;
    filling with;
    unsigned slices; /* blocks that share a member's columns */
};

/* A lane asks whether one member has failed, and its warp then fills those that have. So a sound
 * member costs one word, whatever its size. */
template <typename T>
__global__ void __launch_bounds__(EACH_THREADS) fill_nan(fill_nan_arguments in)
{
    const int64_t own = (int64_t)(blockIdx.x / in.slices) * thread_count() + thread_index();
    const int32_t info = own < in.a.count ? in.a.skip[own] : 0;
    const bool failed = in.with == FILL_NAN ? info == GPULU_INFO_NOT_FINITE : info != 0;
    for (unsigned lanes = __ballot_sync(~0u, failed); lanes != 0; lanes &= lanes - 1) {
        const int64_t k = own - lane_index() + __ffs((int)lanes) - 1;
        for (int64_t j = blockIdx.x % in.slices; j < in.a.cols; j += in.slices)
            for (int64_t i = lane_index(); i < in.a.rows; i += 32)
                at<T>(in.a, i * in.a.step, j, k) = make<T>(NAN, NAN);
    }
}

template <typename T> cudaError_t launch_fill_nan(const launcher *on, view a, filling with)
{
    constexpr int64_t SLICE_ELEMENTS = 16384;
    if (is_empty(a))
        return cudaSuccess;
    const int64_t slices = min64(a.cols, ceil_div(a.rows * a.cols, SLICE_ELEMENTS));
    const int64_t threads = min64(round_up(a.count, 32), EACH_THREADS);
    return launch(fill_nan<T>, plain_grid(ceil_div(a.count, threads) * slices, threads), on,
                  fill_nan_arguments{a, with, (unsigned)slices});
}

/* a * b, for results up to the end of the range. There a product of two parts can overflow though
 * neither part of the result does, so half of a is multiplied instead, in double precision. */
template <typename T> DEVICE T careful_product(T a, T b)
{
    const T plain = times(a, b);
    if constexpr (complex_kind<T>) {
        if (!is_finite(plain)) {
            const complex_of<double> half =
                times<complex_of<double>>({0.5 * a.re, 0.5 * a.im}, {b.re, b.im});
            return T{real_of<T>(2 * half.re), real_of<T>(2 * half.im)};
        }
    }
    return plain;
}

template <typename T> struct multiplying {
    const T *alpha;

    DEVICE auto for_member(const view &, int64_t) const
    {
        return [factor = *alpha](T value, unsigned) { return careful_product(value, factor); };
    }
};

template <typename To, typename From> struct converting {
    view target, source;
    scaling by;
    bool add;

    DEVICE From load(int64_t i, int64_t j, int64_t k) const
    {
        return at<From>(source, i, j, k);
    }
    DEVICE void store(int64_t i, int64_t j, int64_t k, From value) const
    {
        const To converted = rounded<To>(scaled(value, by, i, j));
        To &element = at<To>(target, i, j, k);
        element = add ? plus(element, converted) : converted;
    }
};

/* GATHER_MOVED copies out only the rows or columns that a permutation moves, and RETURN_MOVED
 * copies only those back. */
enum gather_kind { GATHER_ALL, GATHER_MOVED, RETURN_MOVED };

template <typename T> struct gathering {
    view target, source;
    axis along;
    const int32_t *map;
    gather_kind kind;

    struct element {
        T value;
        bool wanted;
    };

    DEVICE element load(int64_t i, int64_t j, int64_t k) const
    {
        const bool rows_move = along == EACH_ROW;
        const int64_t line = rows_move ? i : j;
        const int64_t origin = map[k * (rows_move ? target.rows : target.cols) + line];
        if (kind != GATHER_ALL && origin == line)
            return {};
        const int64_t from = kind == RETURN_MOVED ? line : origin;
        return {at<T>(source, rows_move ? from : i, rows_move ? j : from, k), true};
    }
    DEVICE void store(int64_t i, int64_t j, int64_t k, element e) const
    {
        if (e.wanted && !is_skipped(target, k))
            at<T>(target, i, j, k) = e.value;
    }
};

template <typename T> struct exchanging {
    exchange move;
    view a, copy;

    DEVICE bool moves(int64_t i, int64_t j, int64_t k) const
    {
        return (move == TAKE_ALL || i > j) && !is_skipped(a, k);
    }
    DEVICE T load(int64_t i, int64_t j, int64_t k) const
    {
        if (!moves(i, j, k))
            return T{};
        return move == RESTORE_LOWER ? at<T>(copy, i, j, k) : at<T>(a, i, j, k);
    }
    DEVICE void store(int64_t i, int64_t j, int64_t k, T value) const
    {
        if (move != RESTORE_LOWER)
            at<T>(copy, i, j, k) = value;
        if (moves(i, j, k))
            at<T>(a, i, j, k) = move == RESTORE_LOWER ? value : make<T>(i == j ? 1 : 0);
    }
};

struct clamping {
    int32_t *target;
    const int32_t *source;
    int32_t low, high;
    int *flag;

    DEVICE int32_t load(int64_t i, int64_t, int64_t) const
    {
        return source[i];
    }
    DEVICE void store(int64_t i, int64_t, int64_t, int32_t value) const
    {
        target[i] = min(max(value, low), high);
        if (flag && (value < low || value > high))
            *flag = 1;
    }
};

/* A thread owns one member, or one of its pivots if they are reset. */
struct applying_mask {
    masking m;
    int *flag;

    DEVICE bool load(int64_t, int64_t, int64_t k) const
    {
        return m.active[k] != 0;
    }
    DEVICE void store(int64_t i, int64_t, int64_t k, bool active) const
    {
        const bool resets = m.rule == SKIP_AND_RESET_INACTIVE && !active;
        if (resets)
            m.p.data[k * m.p.stride + i] = (int32_t)i + 1;
        if (i > 0)
            return;
        const bool failed = m.rule == SKIP_INACTIVE_AND_FAILED && active && m.info[k] != 0;
        m.skip[k] = !active || failed;
        if (resets)
            m.info[k] = GPULU_INFO_NOT_FACTORED;
        if (failed)
            *flag = 1;
    }
};

struct converting_pivots {
    pivot_conversion how;
    pivots p;
    int64_t *wide;
    int64_t rows;

    DEVICE int64_t load(int64_t i, int64_t, int64_t k) const
    {
        return how == TO_64_BITS     ? p.data[k * p.stride + i]
               : how == FROM_64_BITS ? min(max(wide[k * p.length + i], (int64_t)1), rows)
                                     : i + 1;
    }
    DEVICE void store(int64_t i, int64_t, int64_t k, int64_t pivot) const
    {
        if (how == TO_64_BITS)
            wide[k * p.length + i] = pivot;
        else
            p.data[k * p.stride + i] = (int32_t)pivot;
    }
};

template <typename T> struct listing {
    view views[3];
    void **list;

    DEVICE void *load(int64_t k, int64_t which, int64_t) const
    {
        return which == 0   ? elements<T>(views[0], k)
               : which == 1 ? elements<T>(views[1], k)
                            : elements<T>(views[2], k);
    }
    DEVICE void store(int64_t k, int64_t which, int64_t, void *address) const
    {
        list[which * views[0].count + k] = address;
    }
};

bool is_aligned(view v)
{
    return ((uintptr_t)v.data + (uintptr_t)v.offset) % (uintptr_t)element_size(v.type) == 0;
}

} // namespace

cudaError_t launch_copy(const launcher *on, view target, view source)
{
    if (source.type == TYPE_INT32)
        return copy_as<int32_t>(on, target, source);
    if (source.type == TYPE_INT64 || source.type == TYPE_POINTER)
        return copy_as<int64_t>(on, target, source);
    return with_type(source.type, [&](auto zero) {
        using T = decltype(zero);
        if constexpr (complex_kind<T>)
            if (!is_aligned(target) || !is_aligned(source))
                return copy_as<loose_pair<real_of<T>>>(on, target, source);
        return copy_as<T>(on, target, source);
    });
}

cudaError_t launch_fill(const launcher *on, view a, filling with)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return with >= FILL_NAN ? launch_fill_nan<T>(on, a, with)
                                : for_each(on, a, filling_in<T>{a, with == FILL_IDENTITY});
    });
}

cudaError_t launch_scale(const launcher *on, view a, const void *alpha)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch_map<T>(on, a, a, multiplying<T>{(const T *)alpha});
    });
}

cudaError_t launch_convert(const launcher *on, view target, view source, scaling by, bool add)
{
    return with_type(is_double(target.type) ? target.type : source.type, [&](auto zero) {
        using T = decltype(zero);
        using Single = std::conditional_t<complex_kind<T>, complex_of<float>, float>;
        if (target.type == source.type)
            return for_each(on, source, converting<T, T>{target, source, by, add});
        if (is_double(target.type))
            return for_each(on, source, converting<T, Single>{target, source, by, add});
        return for_each(on, source, converting<Single, T>{target, source, by, add});
    });
}

cudaError_t launch_gather(const launcher *on, view target, view source, axis along,
                          const int32_t *map)
{
    return with_type(target.type, [&](auto zero) {
        return for_each(on, target,
                        gathering<decltype(zero)>{target, source, along, map, GATHER_ALL});
    });
}

cudaError_t launch_permute(const launcher *on, view a, view spare, axis along, const int32_t *map)
{
    return with_type(a.type, [&](auto zero) {
        using action = gathering<decltype(zero)>;
        const cudaError_t error = for_each(on, spare, action{spare, a, along, map, GATHER_MOVED});
        return error != cudaSuccess ? error
                                    : for_each(on, a, action{a, spare, along, map, RETURN_MOVED});
    });
}

cudaError_t launch_exchange(const launcher *on, exchange move, view a, view copy)
{
    return with_type(a.type, [&](auto zero) {
        return for_each(on, a, exchanging<decltype(zero)>{move, a, copy});
    });
}

cudaError_t launch_clamp(const launcher *on, int32_t *target, const int32_t *source, int64_t length,
                         int32_t low, int32_t high, bool report)
{
    return for_each(
        on, integers(target, length, 1),
        clamping{target, source, low, high, report ? on->flags + FLAG_BAD_PIVOT : nullptr});
}

cudaError_t launch_apply_mask(const launcher *on, masking m)
{
    const int64_t each = m.rule == SKIP_AND_RESET_INACTIVE ? m.p.length : 1;
    return for_each(on, integers(m.skip, each, m.count),
                    applying_mask{m, on->flags + FLAG_FAILED_MEMBER});
}

cudaError_t launch_convert_pivots(const launcher *on, pivot_conversion how, view a, pivots p,
                                  int64_t *wide)
{
    return for_each(on, integers(p.data, p.length, a.count),
                    converting_pivots{how, p, wide, a.rows});
}

cudaError_t launch_list_members(const launcher *on, const view *views, int count, void **list)
{
    return with_type(views[0].type, [&](auto zero) {
        listing<decltype(zero)> action = {{}, list};
        for (int i = 0; i < count; i++)
            action.views[i] = views[i];
        return for_each(on, packed(TYPE_POINTER, list, views[0].count, count, 1), action);
    });
}
