// Plain loops along one axis of a host array, for tests that bring their own model.
#pragma once

#include <vector>

#include "support/support.hpp"

namespace kiln::test {

/// The dense positions of one line's elements, in order.
using Line = std::vector<dim_t>;

inline af::dim4 withExtent(af::dim4 dims, int axis, dim_t extent) {
    dims[axis] = extent;
    return dims;
}

/// In the order of a reduction's results.
inline std::vector<Line> linesOf(const af::dim4& dims, int axis) {
    dim_t stride = 1;
    for (int lower = 0; lower < axis; ++lower) stride *= dims[lower];
    std::vector<Line> lines(dims.elements() / dims[axis]);
    for (dim_t i = 0; i < dims.elements(); ++i)
        lines[i % stride + i / stride / dims[axis] * stride].push_back(i);
    return lines;
}

}  // namespace kiln::test
