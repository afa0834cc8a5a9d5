#include "ops/diff.hpp"

#include "core/graph.hpp"
#include "ops/arith.hpp"

namespace kiln::ops {
namespace {

/// `count` differences, from the one between elements `first` and `first + 1` on.
Array steps(const Array& in, int axis, Index first, Index count) {
    const core::Strides strides = in.dims().denseStrides();
    const auto from = [&](Index start) {
        return core::graph::view(in, in.dims().with(axis, count), {start * strides[axis], strides});
    };
    return binary(Op::sub, from(first + 1), from(first));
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
