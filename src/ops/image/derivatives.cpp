#include "ops/image/derivatives.hpp"

#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"

namespace kiln::ops {
namespace {

Array slope(const Array& in, int axis) {
    Array rise = neighbour(in, stepsAlong(axis, 1), Border::clamp) -
                 neighbour(in, stepsAlong(axis, -1), Border::clamp);
    if (in.dims()[axis] <= 2) return rise;
    // A complex product would make NaN of an infinity.
    return select(isBetweenEnds(in, axis), isComplex(in.type()) ? rise / 2 : rise * 0.5, rise);
}

Array smoothedRise(const Array& in, int axis) {
    const auto rise = [&](Index across) {
        return neighbour(in, stepsAlong(axis, 1, across), Border::mirror) -
               neighbour(in, stepsAlong(axis, -1, across), Border::mirror);
    };
    return rise(-1) + rise(1) + 2 * rise(0);
}

}  // namespace

std::pair<Array, Array> gradient(const Array& in) {
    checkHasPixels(in, "in");
    const Array values = copyIfLocked(inWorkingType(in));
    return {slope(values, 0), slope(values, 1)};
}

std::pair<Array, Array> sobel(const Array& in) {
    checkReal(in, "img");
    checkHasPixels(in, "img");
    const Type type = isFloating(in.type())    ? workingType(in.type())
                      : sizeOf(in.type()) == 8 ? Type::s64
                                               : Type::s32;
    const Array values = copyIfLocked(cast(in, type));
    return {smoothedRise(values, 0), smoothedRise(values, 1)};
}

Array magnitude(const std::pair<Array, Array>& derivatives, bool addsMagnitudes) {
    const Array x = inWorkingType(derivatives.first);
    const Array y = inWorkingType(derivatives.second);
    return addsMagnitudes ? unary(Op::abs, x) + unary(Op::abs, y) : unary(Op::sqrt, x * x + y * y);
}

}  // namespace kiln::ops
