#include "ops/filters.hpp"

#include <tuple>

#include "ops/convolve.hpp"
#include "ops/image/window.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/sort.hpp"

namespace kiln::ops {
namespace {

/// The work for each output grows with its window.
constexpr Index largestWindow = 1 << 16;

/// Cannot overflow. Integers round towards zero.
Array midpoint(const Array& low, const Array& high) {
    if (isFloating(low.type())) return select(binary(Op::equal, low, high), low, low / 2 + high / 2);
    return select((low < 0) & (high > 0), (low + high) / 2, low / 2 + high / 2 + (low % 2 + high % 2) / 2);
}

/// Each is the least, the middle or the greatest of three, with NaN last.
Array least(const Array& a, const Array& b, const Array& c) {
    return binary(Op::quickMin, binary(Op::quickMin, a, b), c);
}
Array greatest(const Array& a, const Array& b, const Array& c) {
    return binary(Op::maxOrNan, binary(Op::maxOrNan, a, b), c);
}
Array middle(const Array& a, const Array& b, const Array& c) {
    return binary(Op::maxOrNan, binary(Op::quickMin, a, b),
                  binary(Op::quickMin, binary(Op::maxOrNan, a, b), c));
}

/// Sorts each row of a 3 x 3 window, which leaves three candidates. Windows above each other share rows, and
/// a GPU's thread has several of those.
Array mediansOfNine(const Array& in, Border border) {
    std::array<Array, 3> lows;
    std::array<Array, 3> middles;
    std::array<Array, 3> highs;
    for (int row = 0; row < 3; ++row) {
        const Array left = neighbour(in, {row - 1, -1}, border);
        const Array centre = neighbour(in, {row - 1, 0}, border);
        const Array right = neighbour(in, {row - 1, 1}, border);
        lows[row] = least(left, centre, right);
        middles[row] = middle(left, centre, right);
        highs[row] = greatest(left, centre, right);
    }
    return middle(std::apply(greatest, lows), std::apply(middle, middles), std::apply(least, highs));
}

Array medians(const Array& in, const Dims& window, Border border) {
    const Array source = extended(in, window, border).contiguous();
    const auto ofRank = [&](Index rank) {
        Array out = Array::allocate(*in.device(), in.type(), in.dims());
        libraryOf(in).rankFilter({in.type(), source.dims(), window, rank}, source.storage().data(),
                                 out.storage().data());
        return out;
    };
    const Index half = window.elements() / 2;
    return window.elements() % 2 == 1 ? ofRank(half) : midpoint(ofRank(half - 1), ofRank(half));
}

}  // namespace

Array fir(const Array& b, const Array& x) {
    if (!b.isEmpty() && !x.isEmpty()) checkBatches(x, "x", b, "b", 1);
    return convolve(x, b, 1, Extent::causal, Domain::automatic);
}

Array iir(Array b, Array a, Array x) {
    if (a.type() != x.type() || b.type() != x.type()) {
        fail(Status::argument, "types differ: b is ", b.type(), ", a is ", a.type(), ", x is ", x.type());
    }
    if (x.isEmpty()) return x;
    if (!isLapackType(x.type())) fail(Status::type, "x is ", x.type(), ", but must be f32, f64, c32 or c64");
    checkNotEmpty(b, "b", "coefficients");
    checkNotEmpty(a, "a", "coefficients");
    checkBatches(b, "b", a, "a", 1);
    checkBatches(x, "x", a, "a", 1);
    checkBatches(x, "x", b, "b", 1);
    colocate({&b, &a, &x});

    const Array leading = slices(a, 0, 0, 1);
    const Index order = a.dims()[0] - 1;
    // By FFT, a NaN would spoil the outputs before it.
    Array y = convolve(x, b / leading, 1, Extent::causal, Domain::spatial);
    if (order == 0) return y;
    const Array feedback = stretch(slices(a, 0, 1, order) / leading, y.dims().with(0, order)).contiguous();
    const Index length = y.dims()[0];
    libraryOf(y).recur({y.type(), length, y.elements() / length}, order, feedback.storage().data(),
                       y.makeWritable().data());
    return y;
}

Array medianFilter(const Array& in, Index rows, Index columns, Border border) {
    if (rows < 1 || columns < 1 || rows > largestWindow / columns) {
        fail(Status::argument, "the window is ", Dims(rows, columns), ", but must have 1 to ", largestWindow,
             " elements");
    }
    checkOrdered(in, "in");
    const Dims window(rows, columns);
    if (in.isEmpty() || window.elements() == 1) return in;
    if (window == Dims(3, 3)) return mediansOfNine(copyIfLocked(in), border);

    // A long window can slide only along axis 0.
    if (columns >= core::RankFilter::longWindow
            ? columns > rows
            : rows < core::RankFilter::longWindow && hasShortColumns(in.dims()))
        return transpose(medians(transpose(in), Dims(columns, rows), border));
    return medians(in, window, border);
}

}  // namespace kiln::ops
