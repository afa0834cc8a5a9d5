#include "support/views.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace kiln::test {
namespace {

/// Places `values` in a larger parent, from `first` on in `steps`, and slices them out of it again.
af::array sliceOfParent(const Host& values, const Coordinates& first, const Coordinates& steps) {
    af::dim4 parentDims = values.dims();
    std::array<af_seq, 2> picks{};
    for (int axis = 0; axis < 2; ++axis) {
        const dim_t last = first[axis] + (values.dims()[axis] - 1) * steps[axis];
        parentDims[axis] = std::max(first[axis], last) + (axis == 0 ? 3 : 1);
        picks[axis] = {static_cast<double>(first[axis]), static_cast<double>(last),
                       static_cast<double>(first[axis] == last ? 1 : steps[axis])};
    }
    const Host poison = Host::column(values.type(), {isFloating(values.type()) ? NAN : 101});
    Host parent(values.type(), parentDims);
    for (dim_t i = 0; i < parent.elements(); ++i) parent.copy(i, poison, 0);
    for (dim_t i = 0; i < values.elements(); ++i) {
        Coordinates at = values.coordinatesOf(i);
        for (int axis = 0; axis < 2; ++axis) at[axis] = first[axis] + at[axis] * steps[axis];
        parent.copy(parent.indexOf(at), values, i);
    }
    return parent.upload()(af::seq(picks[0]), af::seq(picks[1]), af::span, af::span);
}

af::array transposeOfParent(const Host& values) {
    const af::dim4& dims = values.dims();
    Host parent(values.type(), af::dim4(dims[1], dims[0], dims[2], dims[3]));
    for (dim_t i = 0; i < values.elements(); ++i) {
        Coordinates at = values.coordinatesOf(i);
        std::swap(at[0], at[1]);
        parent.copy(parent.indexOf(at), values, i);
    }
    return af::transpose(parent.upload());
}

Operand repeatFirstSlice(const Host& values) {
    const auto axis = static_cast<unsigned>(values.dims().ndims() - 1);
    af::dim4 sliceDims = values.dims();
    af::dim4 repeats(1, 1, 1, 1);
    std::swap(sliceDims[axis], repeats[axis]);

    Host slice(values.type(), sliceDims);
    Host repeated = values;
    for (dim_t i = 0; i < slice.elements(); ++i) slice.copy(i, values, i);
    for (dim_t i = 0; i < values.elements(); ++i) repeated.copy(i, slice, i % slice.elements());
    return {repeated, af::tile(slice.upload(), repeats)};
}

}  // namespace

const char* nameOf(View view) {
    return std::array{"dense", "offset", "stepped", "reversed", "transposed", "broadcast"}.at(
        static_cast<std::size_t>(view));
}

Operand makeOperand(const Host& values, View view) {
    const af::dim4& dims = values.dims();
    switch (values.elements() == 0 ? View::dense : view) {
        case View::dense: break;
        case View::offset: return {values, sliceOfParent(values, {1, 0}, {1, 1})};
        case View::stepped: return {values, sliceOfParent(values, {0, 0}, {2, 3})};
        case View::reversed: return {values, sliceOfParent(values, {dims[0], dims[1] - 1}, {-1, -1})};
        case View::transposed: return {values, transposeOfParent(values)};
        case View::broadcast: return repeatFirstSlice(values);
    }
    return {values, values.upload()};
}

std::vector<dim_t> edgeSizes(dim_t shortest, dim_t longest) {
    std::set<dim_t> sizes;
    for (const dim_t edge :
         {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 65536, 32 * 4096, 32 * 8192}) {
        sizes.insert({edge - 1, edge, edge + 1});
    }
    return {sizes.lower_bound(shortest), sizes.upper_bound(longest)};
}

std::vector<af::dim4> edgeMatrices() {
    return {{1, 37},  {2, 2},   {2, 4099},  {4099, 2},  {3, 1024},  {1024, 3},  {4, 1025}, {5, 257},
            {31, 33}, {32, 32}, {33, 31},   {64, 65},   {65, 64},   {127, 130}, {256, 96}, {17, 3000},
            {513, 9}, {8, 600}, {2049, 40}, {40, 2049}, {20000, 5}, {6, 20001}};
}

}  // namespace kiln::test
