/* C -= A B for small products, with a block for each tile of C. cuBLAS has the higher rate, but
 * costs the host more than such a product costs the device, and cannot start early. */
#include "blas/tile_product.cuh"

namespace
{

struct product_arguments {
    view c, a, b;
};

/* A pair of tiles arrives while the one before is multiplied. */
template <typename T> struct operand_tiles {
    alignas(16) T a[2][TILE * tile_product<T>::PITCH], b[2][TILE * tile_product<T>::PITCH];
};

template <typename T>
__global__ void __launch_bounds__(TILE_THREADS) subtract_small_product(product_arguments all)
{
    using product = tile_product<T>;
    operand_tiles<T> &shared = *(operand_tiles<T> *)shared_memory();
    const unsigned rows = ((unsigned)all.c.rows + TILE - 1) / TILE;
    const unsigned member = blockIdx.x % (unsigned)all.c.count;
    const unsigned tile = blockIdx.x / (unsigned)all.c.count;
    const int row = (int)(tile % rows);
    const int col = (int)(tile / rows);
    await_previous_kernel();
    const product_arguments in = {one_member<T>(all.c, member), one_member<T>(all.a, member),
                                  one_member<T>(all.b, member)};
    const int steps = ((int)in.b.rows + TILE - 1) / TILE;
    const auto fetch = [&](int step) {
        if (step < steps) {
            product::fetch(shared.a[step & 1], in.a, row, step);
            product::fetch(shared.b[step & 1], in.b, step, col);
        }
        end_copy_group();
    };
    fetch(0);
    const product given = product::entries_of(in.c, row, col);
    /* The products are added up first, which rounds a large entry less often. */
    product sum = {};
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        fetch(step + 1);
        finish_copies_except<1>();
        __syncthreads();
        sum.subtract(shared.a[step & 1], shared.b[step & 1]);
        __syncthreads();
    }
    product::for_each_inside(in.c, row, col,
                             [&](int e, T &entry) { entry = plus(given.at[e], sum.at[e]); });
}

} // namespace

bool fits_small_product(const launcher *on, datatype type)
{
    return with_type(type, [&](auto zero) {
        return sizeof(operand_tiles<decltype(zero)>) <= (size_t)on->limits->shared_bytes;
    });
}

cudaError_t launch_small_product(const launcher *on, view c, view a, view b)
{
    const int64_t tiles = ceil_div(c.rows, TILE) * ceil_div(c.cols, TILE) * c.count;
    return with_type(c.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(subtract_small_product<T>,
                      starting_early(on, plain_grid(tiles, TILE_THREADS, sizeof(operand_tiles<T>))),
                      on, product_arguments{c, a, b});
    });
}
