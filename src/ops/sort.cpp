#include "ops/sort.hpp"

#include <array>
#include <utility>

#include "ops/matrices.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {

Array sort(const Array& in, Index axis, Order order) {
    const int sorted = checkAxis(axis);
    if (in.isEmpty()) return in;
    if (isComplex(in.type()) || in.type() == Type::f16) {
        fail(Status::type, "in is ", in.type(), ", but must be f32, f64, an integer type or b8");
    }
    const Index length = in.dims()[sorted];
    if (length == 1) return in;

    // Libraries sort dense lines. If the earlier axes are all of one element, this moves nothing.
    std::array<Index, maxDims> axisFirst{0, 1, 2, 3};
    std::swap(axisFirst[0], axisFirst[sorted]);
    const Array lines = reorder(in, axisFirst).contiguous();
    const Array out = Array::allocate(*in.device(), in.type(), lines.dims());
    libraryOf(in).sort({in.type(), length, in.elements() / length}, order, lines.storage().data(),
                       out.storage().data());
    return reorder(out, axisFirst);
}

}  // namespace kiln::ops
