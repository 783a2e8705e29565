/* The stages of refinement that pass over A: equilibration and the residual. They take one large
 * matrix or a million small ones. The order of each sum depends on A's order alone. */
#include <type_traits>

#include "common/each.cuh"
#include "common/team_vector.cuh"

#include "backends/refinement.h"

namespace
{

constexpr int MOST_PARTS = 16; /* warps that share 32 rows */
constexpr int GROUP = 4;       /* columns of x for which A is read once */

using wide = complex_of<double>;

template <typename T> DEVICE wide widened(T value)
{
    return {real_part(value), imag_part(value)};
}

template <typename T> DEVICE double modulus_of(wide z)
{
    return complex_kind<T> ? length_of(z.re, z.im) : fabs(z.re);
}

template <typename T> DEVICE double largest_part(T z)
{
    return complex_kind<T> ? worse(fabs(real_part(z)), fabs(imag_part(z))) : fabs(real_part(z));
}

/* ---- Along the rows ----
 * An action says what becomes of a row. Its `row(k, group)` has `is_wanted`, take(element, j),
 * join(another part's sums), finish(i), and the `sums` that these work on. */

template <typename Action> struct row_arguments {
    view a;
    int parts, groups;
    Action action;
};

/* The rows of all members count as one list. A thread owns a row, or in a large member every few
 * columns of one; then a block owns 32 rows. Neighbouring blocks take the same rows for different
 * groups. */
template <typename T, typename Action>
__global__ void __launch_bounds__(32 * MOST_PARTS, 2)
    pass_along_rows(const __grid_constant__ row_arguments<Action> in)
{
    constexpr int AT_ONCE = sizeof(T) > 8 || sizeof(in.action.row(0, 0).sums) > 32 ? 4 : 8;
    const int n = (int)in.a.rows, height = thread_count() / in.parts;
    const int part = thread_index() / height;
    const int64_t line =
        (int64_t)(blockIdx.x / (unsigned)in.groups) * height + thread_index() % height;
    const bool exists = line < n * in.a.count;
    const int64_t k = exists ? line / n : 0;
    const int i = (int)(line - k * n);
    auto row = in.action.row(k, (int)(blockIdx.x % (unsigned)in.groups));
    const int end = exists && row.is_wanted ? n : 0;
    const T *a = elements<T>(in.a, k) + i;
    int j = part;
    for (; j + (AT_ONCE - 1) * in.parts < end; j += AT_ONCE * in.parts) {
        T held[AT_ONCE];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++)
            held[e] = a[(j + e * in.parts) * in.a.ld];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++)
            row.take(held[e], j + e * in.parts);
    }
    for (; j < end; j += in.parts)
        row.take(a[j * in.a.ld], j);
    if (in.parts > 1) {
        auto *partial = (decltype(row.sums) *)shared_memory();
        partial[thread_index()] = row.sums;
        __syncthreads();
        for (int other = 1; other < in.parts && part == 0; other++)
            row.join(partial[thread_index() + other * height]);
    }
    if (part == 0 && end > 0)
        row.finish(i);
}

template <typename T, typename Action>
cudaError_t along_rows(const launcher *on, view a, int64_t groups, Action action)
{
    int parts = 1;
    while (parts < MOST_PARTS && 128 * parts < a.rows)
        parts *= 2;
    const int height = parts > 1 ? 32 : 128;
    const size_t bytes = parts > 1 ? (size_t)(32 * parts) * sizeof(action.row(0, 0).sums) : 0;
    return launch(pass_along_rows<T, Action>,
                  plain_grid(ceil_div(a.rows * a.count, height) * groups, height * parts, bytes),
                  on, row_arguments<Action>{a, parts, (int)groups, action});
}

/* Finds each row's scale and its sum of moduli. Either may be NULL. */
template <typename T> struct measuring {
    double *scales, *totals;
    int64_t n;

    struct of_row {
        double *scales, *totals;
        bool is_wanted;
        struct sizes {
            double largest, total;
        } sums;

        DEVICE void take(T element, int)
        {
            join({largest_part(element), totals ? modulus_of<T>(widened(element)) : 0});
        }
        DEVICE void join(sizes other)
        {
            sums = {worse(sums.largest, other.largest), sums.total + other.total};
        }
        DEVICE void finish(int i) const
        {
            if (scales)
                scales[i] = scale_for(sums.largest);
            if (totals)
                totals[i] = sums.total;
        }
    };

    DEVICE of_row row(int64_t k, int) const
    {
        return {scales ? scales + k * n : nullptr, totals ? totals + k * n : nullptr, true, {}};
    }
};

/* Finds the residual of COLS columns. Its sums are in double precision, whatever the type. */
template <typename T, int COLS> struct subtracting {
    using sum = std::conditional_t<complex_kind<T>, wide, double>;
    refinement r;

    struct of_row {
        const refinement &r;
        int64_t k, first;
        int cols;
        const T *x;
        bool is_wanted;
        struct products {
            sum negated[COLS];
            double magnitudes[COLS];
        } sums;

        static DEVICE sum as_sum(T value)
        {
            return make<sum>(real_part(value), imag_part(value));
        }
        DEVICE void take(T element, int j)
        {
#pragma unroll
            for (int c = 0; c < COLS; c++) {
                const sum a = as_sum(element), unknown = as_sum(x[j + min(c, cols - 1) * r.x.ld]);
                sums.negated[c] = minus_product(sums.negated[c], a, unknown);
                sums.magnitudes[c] = fma(abs1(a), abs1(unknown), sums.magnitudes[c]);
            }
        }
        DEVICE void join(const products &other)
        {
#pragma unroll
            for (int c = 0; c < COLS; c++) {
                sums.negated[c] = plus(sums.negated[c], other.negated[c]);
                sums.magnitudes[c] += other.magnitudes[c];
            }
        }
        DEVICE void finish(int i) const
        {
#pragma unroll
            for (int c = 0; c < COLS; c++) {
                if (c >= cols)
                    break;
                const int64_t j = first + c;
                const sum b = as_sum(at<T>(r.b, i, j, k));
                at<T>(r.residual, i, j, k) = rounded<T>(widened(plus(b, sums.negated[c])));
                if (r.magnitudes)
                    r.magnitudes[(k * r.b.cols + j) * r.a.rows + i] = abs1(b) + sums.magnitudes[c];
            }
        }
    };

    DEVICE of_row row(int64_t k, int group) const
    {
        const int64_t first = (int64_t)group * COLS;
        const int cols = (int)min64(COLS, r.b.cols - first);
        bool is_wanted = false;
        for (int c = 0; c < cols; c++)
            is_wanted |= is_being_refined(&r, k, first + c);
        return {r, k, first, cols, elements<T>(r.x, k) + first * r.x.ld, is_wanted, {}};
    }
};

/* ---- Along the columns ---- */

struct column_arguments {
    view a, lu;
    const double *row_scale;
    double *col_scale, *sums; /* the second may be NULL */
    teams by;
};

/* A team owns a column. It reads that once for its scale, and then from the cache to write it. */
template <typename T, typename Factor>
__global__ void __launch_bounds__(LARGEST_TEAM) scale_columns(column_arguments in)
{
    constexpr int AT_ONCE = 4;
    const bool exists = in.by.item() < in.by.items;
    const int64_t k = exists ? in.by.item() / in.a.cols : 0;
    const int64_t j = in.by.item() - k * in.a.cols;
    const int n = exists ? (int)in.a.rows : 0, threads = in.by.threads();
    const T *a = elements<T>(in.a, k) + j * in.a.ld;
    const double *rows = in.row_scale + k * in.a.rows;
    const auto each_scaled_by_row = [&](auto visit) {
        for (int first = in.by.thread(); first < n; first += AT_ONCE * threads) {
            wide held[AT_ONCE];
#pragma unroll
            for (int e = 0; e < AT_ONCE; e++) {
                const int i = min(first + e * threads, n - 1);
                held[e] = stretched(widened(a[i]), rows[i]);
            }
#pragma unroll
            for (int e = 0; e < AT_ONCE; e++)
                if (first + e * threads < n)
                    visit(first + e * threads, held[e]);
        }
    };
    double largest = 0, sum = 0;
    each_scaled_by_row([&](int, wide z) {
        largest = worse(largest, complex_kind<T> ? largest_part(z) : fabs(z.re));
    });
    const double scale = scale_for(over_team(threads, false, largest));
    Factor *lu = elements<Factor>(in.lu, k) + j * in.lu.ld;
    each_scaled_by_row([&](int i, wide z) {
        lu[i] = rounded<Factor>(stretched(z, scale));
        sum += in.sums ? modulus_of<T>(stretched(z, scale)) : 0;
    });
    sum = over_team(threads, true, sum);
    if (!exists || in.by.thread() > 0)
        return;
    in.col_scale[in.by.item()] = scale;
    if (in.sums)
        in.sums[in.by.item()] = sum;
}

cudaError_t measure_rows(const launcher *on, view a, double *scales, double *totals)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return along_rows<T>(on, a, 1, measuring<T>{scales, totals, a.rows});
    });
}

} // namespace

cudaError_t launch_equilibrate(const launcher *on, const refinement *r)
{
    const bool normwise = !r->magnitudes;
    const teams by = teams_for(r->a.cols * r->a.count, r->a.rows);
    const column_arguments in = {
        r->a, r->lu, r->row_scale, r->col_scale, normwise ? nullptr : r->scaled_sums, by};
    cudaError_t error = measure_rows(on, r->a, r->row_scale, normwise ? r->sums : nullptr);
    if (error == cudaSuccess)
        error = with_type(r->a.type, [&](auto zero) {
            using T = decltype(zero);
            using single = std::conditional_t<complex_kind<T>, complex_of<float>, float>;
            return launch(r->lu.type == r->a.type ? scale_columns<T, T> : scale_columns<T, single>,
                          by.shape(), on, in);
        });
    if (error == cudaSuccess && normwise)
        error = measure_rows(on, r->lu, nullptr, r->scaled_sums);
    return error;
}

cudaError_t launch_residual(const launcher *on, const refinement *r)
{
    return with_type(r->a.type, [&](auto zero) {
        using T = decltype(zero);
        return r->b.cols == 1
                   ? along_rows<T>(on, r->a, 1, subtracting<T, 1>{*r})
                   : along_rows<T>(on, r->a, ceil_div(r->b.cols, GROUP), subtracting<T, GROUP>{*r});
    });
}
