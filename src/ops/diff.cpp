#include "ops/diff.hpp"

#include "ops/arith.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// `count` differences, from the one between elements `first` and `first + 1` on.
Array steps(const Array& in, int axis, Index first, Index count) {
    const auto from = [&](Index start) {
        return cast(slices(in, axis, start, count), computedIn(in.type()));
    };
    return binary(Op::sub, from(first + 1), from(first));
}

}  // namespace

Array firstDifference(const Array& in, Index axis) {
    const int along = checkAxis(axis);
    const Index count = in.dims()[along] - 1;
    return in.isEmpty() || count < 1 ? Array::empty(in.type()) : cast(steps(in, along, 0, count), in.type());
}

Array secondDifference(const Array& in, Index axis) {
    const int along = checkAxis(axis);
    const Index count = in.dims()[along] - 2;
    if (in.isEmpty() || count < 1) return Array::empty(in.type());
    // A first difference of the first difference would read that twice, and so store it.
    return cast(binary(Op::sub, steps(in, along, 1, count), steps(in, along, 0, count)), in.type());
}

}  // namespace kiln::ops
