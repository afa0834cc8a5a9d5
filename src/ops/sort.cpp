#include "ops/sort.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/graph.hpp"
#include "ops/create.hpp"
#include "ops/matrices.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

enum class Positions : bool { no, yes };

Sorted sortLines(const Array& in, int axis, Order order, Positions wanted) {
    const Index length = in.dims()[axis];
    if (in.isEmpty() || length == 1) return {in, constantLike(in, Scalar(0U))};

    // Libraries sort dense lines. If the earlier axes are all of one element, this moves nothing.
    std::array<Index, maxDims> axisFirst{0, 1, 2, 3};
    std::swap(axisFirst[0], axisFirst[axis]);
    const Array lines = reorder(in, axisFirst).contiguous();
    const Array out = Array::allocate(*in.device(), in.type(), lines.dims());
    const Array positions =
        Array::allocate(*in.device(), Type::u32, wanted == Positions::yes ? lines.dims() : Dims(0));
    libraryOf(in).sort({in.type(), length, in.elements() / length}, order, lines.storage().data(),
                       out.storage().data(), static_cast<scalar::u32*>(positions.storage().data()));
    return {reorder(out, axisFirst), reorder(positions, axisFirst)};
}

Sorted sortStably(const Array& in, Index axis, Order order, const char* argument) {
    const int along = checkAxis(axis);
    checkOrdered(in, argument);
    checkPositionsFit(in, along, argument);
    return sortLines(in, along, order, Positions::yes);
}

}  // namespace

void checkOrdered(const Array& in, const char* argument) {
    if (isComplex(in.type()) && !in.isEmpty())
        fail(Status::type, argument, " is ", in.type(), ", but must be real: complex numbers have no order");
}

void checkVector(const Array& in, const char* argument) {
    if (std::ranges::max(in.dims().extents) < in.elements())
        fail(Status::argument, argument, " is ", in.dims(), ", but must be a vector");
}

void checkPositionsFit(const Array& in, int axis, const char* argument) {
    if (in.dims()[axis] > scalar::highest<scalar::u32>() && !in.isEmpty()) {
        fail(Status::size, argument, " has lines of ", in.dims()[axis],
             " elements, but positions are u32, so the limit is 2^32 - 1");
    }
}

Array sort(const Array& in, Index axis, Order order) {
    const int along = checkAxis(axis);
    checkOrdered(in, "in");
    return sortLines(in, along, order, Positions::no).keys;
}

Sorted sortWithPositions(const Array& in, Index axis, Order order) {
    return sortStably(in, axis, order, "in");
}

Sorted sortByKey(Array keys, Array values, Index axis, Order order) {
    if (keys.dims() != values.dims())
        fail(Status::size, "shapes differ: keys is ", keys.dims(), ", values is ", values.dims());
    colocate({&keys, &values});
    const auto [sorted, positions] = sortStably(keys, axis, order, "keys");
    return {sorted, takeAlong(values, static_cast<int>(axis), positions)};
}

Array takeAlong(const Array& in, int axis, const Array& positions) {
    const Dims dims = in.dims().with(axis, positions.dims()[axis]);
    if (dims.elements() == 0) return Array::empty(in.type(), dims);
    core::graph::Coordinates coordinates;
    coordinates[axis] = positions;
    return core::graph::gather(in, dims, coordinates);
}

}  // namespace kiln::ops
