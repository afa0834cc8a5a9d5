#include "ops/diff.hpp"

#include "ops/arith.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// `count` differences, from the one between elements `first` and `first + 1` on.
Array steps(const Array& in, int axis, Index first, Index count) {
    return binary(Op::sub, slices(in, axis, first + 1, count), slices(in, axis, first, count));
}

}  // namespace

Array firstDifference(const Array& in, Index axis) {
    const int along = checkAxis(axis);
    const Index count = in.dims()[along] - 1;
    return in.isEmpty() || count < 1 ? Array::empty(in.type()) : steps(in, along, 0, count);
}

Array secondDifference(const Array& in, Index axis) {
    const int along = checkAxis(axis);
    const Index count = in.dims()[along] - 2;
    if (in.isEmpty() || count < 1) return Array::empty(in.type());
    // A first difference of the first difference would read that twice, and so store it.
    return binary(Op::sub, steps(in, along, 1, count), steps(in, along, 0, count));
}

}  // namespace kiln::ops
