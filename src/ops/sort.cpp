#include "ops/sort.hpp"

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
    const Array lines = swapAxes(in, 0, axis).contiguous();
    const Array out = Array::allocate(*in.device(), in.type(), lines.dims());
    const Array positions =
        Array::allocate(*in.device(), Type::u32, wanted == Positions::yes ? lines.dims() : Dims(0));
    libraryOf(in).sort({in.type(), length, in.elements() / length}, order, lines.storage().data(),
                       out.storage().data(), static_cast<scalar::u32*>(positions.storage().data()));
    return {swapAxes(out, 0, axis), swapAxes(positions, 0, axis)};
}

Sorted sortStably(const Array& in, Index axis, Order order, const char* argument) {
    const int along = checkAxis(axis);
    checkOrdered(in, argument);
    if (!in.isEmpty()) checkPositionsFit(in.dims()[along], argument);
    return sortLines(in, along, order, Positions::yes);
}

}  // namespace

void checkOrdered(const Array& in, const char* argument) {
    if (isComplex(in.type()) && !in.isEmpty())
        fail(Status::type, argument, " is ", in.type(), ", but must be real: complex numbers have no order");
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

}  // namespace kiln::ops
