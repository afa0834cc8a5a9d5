#include "ops/image/morphology.hpp"

#include "core/graph.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

/// The formula for more would be cut into several kernels.
constexpr Index mostTaps = 27;
/// A pass along an axis makes a box this much longer.
constexpr Index growth = 8;

Array better(Reduction extreme, const Array& a, const Array& b) {
    return binary(extreme == Reduction::min ? Op::quickMin : Op::quickMax, a, b);
}

/// What a pixel with nothing under its mask gets.
Scalar worstOf(Reduction extreme, const Array& in) {
    if (in.type() == Type::b8) return Scalar(static_cast<scalar::b8>(extreme == Reduction::min));
    return recipeFor(extreme, in).identity();
}

/// Calls `tap(offsets, number)` for each place in the window, and takes the best of what they give.
Array bestOfTaps(Reduction extreme, const Dims& window, const auto& tap) {
    const auto tapAt = [&](Index number) {
        const core::PerAxis at = core::Space::of(window).coordinates(number);
        return tap(Offsets{at[0] - window[0] / 2, at[1] - window[1] / 2, at[2] - window[2] / 2}, number);
    };
    Array best = tapAt(0);
    for (Index number = 1; number < window.elements(); ++number) best = better(extreme, best, tapAt(number));
    return best;
}

/// A long box is the union of a few shorter ones, which may overlap. One that is clamped to the image still
/// lies inside it.
Array inLine(Reduction extreme, Array in, int axis, Index length) {
    for (Index covered = 1; covered < length;) {
        const Index next = std::min(length, covered * growth);
        const auto boxAt = [&](Index start) {
            Offsets offsets{};
            offsets[axis] = std::min(start, next - covered) - next / 2 + covered / 2;
            return neighbour(in, offsets, Border::clamp);
        };
        Array best = boxAt(0);
        for (Index start = covered; start < next; start += covered)
            best = better(extreme, best, boxAt(start));
        in = best;
        covered = next;
    }
    return in;
}

Array inBox(Reduction extreme, Array in, Dims box) {
    in = copyIfLocked(in);
    for (int axis = 0; axis < maxDims; ++axis) box[axis] = std::min(box[axis], 2 * in.dims()[axis] - 1);
    if (box.elements() <= mostTaps) {
        return bestOfTaps(extreme, box, [&](const Offsets& offsets, Index /*number*/) {
            return neighbour(in, offsets, Border::clamp);
        });
    }
    for (int axis = 0; axis < maxDims; ++axis) in = inLine(extreme, in, axis, box[axis]);
    return in;
}

/// A window that holds only NaN gives what a reduction of it does.
Array orWorst(Reduction extreme, const Array& best) {
    return isFloating(best.type()) ? better(extreme, best, filledLike(best, worstOf(extreme, best))) : best;
}

Array underSmallMask(Reduction extreme, const Array& in, const Array& mask) {
    // A test in each tap spares the mask a launch of its own, but lengthens the formula.
    constexpr Index mostTapsThatTest = 9;
    const bool tapsTest = mask.elements() <= mostTapsThatTest;
    const Array weights = tapsTest ? mask : mask > 0;
    const Scalar fill = worstOf(extreme, in);
    const Array worst = filledLike(in, fill);
    const Array zero = constantLike(in, convert(Scalar(0), mask.type()));
    return orWorst(extreme, bestOfTaps(extreme, mask.dims(), [&](const Offsets& offsets, Index number) {
                       const Array weight = core::graph::view(weights, in.dims(), {number, {}});
                       return select(tapsTest ? weight > zero : weight, neighbour(in, offsets, fill), worst);
                   }));
}

Array underLargeMask(Reduction extreme, const Array& in, const Array& mask) {
    const Dims& window = mask.dims();
    const Scalar fill = worstOf(extreme, in);
    const Array around = windows(extended(in, window, fill), window[0], window[1], window[2]);
    const Array counts = stretch(flatAlong(mask > 0, 3), around.dims());
    return reshape(reduce(extreme, select(counts, around, filledLike(around, fill)), 3), in.dims());
}

}  // namespace

Array extremeUnder(Reduction extreme, Array in, Array mask, int rank) {
    checkReal(in, "in");
    checkReal(mask, "mask");
    const Dims window = mask.dims();
    if (mask.isEmpty() || std::max(window.rank(), 2) != rank)
        fail(Status::size, "mask is ", window, ", but must be ", rank == 2 ? "a plane" : "a volume",
             " with elements");
    if (in.isEmpty()) return in;
    colocate({&in, &mask});
    if (const auto value = mask.constant(); value && value->as<double>() > 0)
        return orWorst(extreme, inBox(extreme, in, window));

    return window.elements() <= mostTaps ? underSmallMask(extreme, copyIfLocked(in), copyIfLocked(mask))
                                         : underLargeMask(extreme, in, mask);
}

Array extremeInBox(Reduction extreme, const Array& in, Index rows, Index columns) {
    checkReal(in, "in");
    if (rows < 1 || columns < 1)
        fail(Status::argument, "the window is ", Dims(rows, columns), ", but must have elements");
    return in.isEmpty() ? in : orWorst(extreme, inBox(extreme, in, Dims(rows, columns)));
}

}  // namespace kiln::ops
