#include "ops/image/window.hpp"

#include "core/graph.hpp"

namespace kiln::ops {

Array neighbour(const Array& in, const Offsets& offsets, Border border) {
    Margins before{};
    Margins after{};
    for (int axis = 0; axis < maxDims; ++axis)
        (offsets[axis] < 0 ? before : after)[axis] = std::abs(offsets[axis]);
    Array out = pad(in, before, after, border);
    for (int axis = 0; axis < maxDims; ++axis) {
        if (offsets[axis] != 0) out = slices(out, axis, after[axis], in.dims()[axis]);
    }
    return out;
}

Array extended(const Array& in, const Dims& window, Border border) {
    Margins before{};
    Margins after{};
    for (int axis = 0; axis < maxDims; ++axis) {
        before[axis] = window[axis] / 2;
        after[axis] = window[axis] - 1 - before[axis];
    }
    return pad(in, before, after, border);
}

Array windows(const Array& in, Index rows, Index columns) {
    const Dims& source = in.dims();
    const Dims dims(source[0] - rows + 1, source[1] - columns + 1, source[2] * source[3], rows * columns);
    checkDims(dims, "the set of windows");
    return core::graph::rearrange(in.contiguous(), dims, {5, {dims[0], dims[1], dims[2], rows, columns}},
                                  {0, {1, source[0], source[0] * source[1], 1, source[0]}});
}

}  // namespace kiln::ops
