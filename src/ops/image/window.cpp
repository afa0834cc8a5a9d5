#include "ops/image/window.hpp"

#include <limits>

#include "core/graph.hpp"
#include "ops/operators.hpp"

namespace kiln::ops {
namespace {

using core::Edge;

/// Null unless the core can load so far away.
std::optional<core::Shifts> shiftsOf(const Dims& dims, const Offsets& offsets) {
    core::Shifts shifts{};
    for (int axis = 0; axis < maxDims; ++axis) {
        if (std::abs(offsets[axis]) >= std::min<Index>(dims[axis], std::numeric_limits<std::int8_t>::max()))
            return std::nullopt;
        shifts[axis] = static_cast<std::int8_t>(offsets[axis]);
    }
    return shifts;
}

/// `Beyond` is a border or a fill.
template <class Beyond>
Array neighbourByGather(const Array& in, const Offsets& offsets, const Beyond& beyond) {
    Margins before{};
    Margins after{};
    for (int axis = 0; axis < maxDims; ++axis)
        (offsets[axis] < 0 ? before : after)[axis] = std::abs(offsets[axis]);
    Array out = pad(in, before, after, beyond);
    for (int axis = 0; axis < maxDims; ++axis) {
        if (offsets[axis] != 0) out = slices(out, axis, after[axis], in.dims()[axis]);
    }
    return out;
}

template <class Beyond>
Array extendedBy(const Array& in, const Dims& window, const Beyond& beyond) {
    Margins before{};
    Margins after{};
    for (int axis = 0; axis < maxDims; ++axis) {
        before[axis] = window[axis] / 2;
        after[axis] = window[axis] - 1 - before[axis];
    }
    return pad(in, before, after, beyond);
}

}  // namespace

Array neighbour(const Array& in, const Offsets& offsets, Border border) {
    if (border == Border::zero) return neighbour(in, offsets, Scalar(0));
    Offsets moves = offsets;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (in.dims()[axis] == 1) moves[axis] = 0;
    }
    if (in.isEmpty() || moves == Offsets{}) return in;
    const auto shifts = shiftsOf(in.dims(), moves);
    if (!shifts || (border != Border::clamp && border != Border::mirror))
        return neighbourByGather(in, moves, border);
    return core::graph::neighbour(in, *shifts, border == Border::clamp ? Edge::clamp : Edge::mirror);
}

Array neighbour(const Array& in, const Offsets& offsets, const Scalar& fill) {
    if (in.isEmpty() || offsets == Offsets{}) return in;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (std::abs(offsets[axis]) >= in.dims()[axis]) return filledLike(in, fill);
    }
    const auto shifts = shiftsOf(in.dims(), offsets);
    return shifts ? core::graph::neighbour(in, *shifts, Edge::fill, convert(fill, in.type()))
                  : neighbourByGather(in, offsets, fill);
}

Array extended(const Array& in, const Dims& window, Border border) { return extendedBy(in, window, border); }
Array extended(const Array& in, const Dims& window, const Scalar& fill) {
    return extendedBy(in, window, fill);
}

Array windows(const Array& in, Index rows, Index columns, Index planes) {
    const Dims& source = in.dims();
    const Dims corners(source[0] - rows + 1, source[1] - columns + 1, source[2] - planes + 1, source[3]);
    const Dims dims(corners[0], corners[1], corners[2] * corners[3], rows * columns * planes);
    checkDims(dims, "the set of windows");
    const auto [down, across, deep, batch] = source.denseStrides();
    return core::graph::rearrange(
        in.contiguous(), dims, {7, {corners[0], corners[1], corners[2], corners[3], rows, columns, planes}},
        {0, {down, across, deep, batch, down, across, deep}});
}

std::pair<Array, Array> placesInSquare(core::Device& device, Index side, int axis, Type type) {
    const Array place = cast(coordinates(device, Dims().with(axis, side * side), axis), type);
    return {place % side, place / side};
}

Array isBetweenEnds(const Array& in, int axis) {
    return coordinates(*in.device(), in.dims(), axis, -1) < in.dims()[axis] - 2;
}

}  // namespace kiln::ops
