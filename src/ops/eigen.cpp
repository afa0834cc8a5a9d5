#include "ops/eigen.hpp"

#include "ops/diagonal.hpp"
#include "ops/failures.hpp"
#include "ops/norm.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/sort.hpp"

namespace kiln::ops {
namespace {

/// The positions that order a complex column by its real parts, and then by its imaginary ones.
Array orderOf(const Array& values) {
    const Array byImaginary = sortWithPositions(unary(Op::imag, values), 0).values;
    return sortByKey(takeAlong(unary(Op::real, values), 0, byImaginary), byImaginary, 0, Order::ascending)
        .values;
}

/// The eigenvectors of a real matrix for a row of its values, from LAPACK's columns of real and imaginary
/// parts.
Array unpacked(const Array& parts, const Array& values, const Array& positions) {
    const Array height = unary(Op::imag, values);
    const Array first = clamped(cast(positions, Type::s32) - (height < 0), 0, parts.dims()[1] - 1);
    const Array second = takeAlong(parts, 1, clamped(first + 1, 0, parts.dims()[1] - 1));
    return binary(Op::makeComplex, takeAlong(parts, 1, first),
                  replaced(select(height < 0, -second, second), !height, 0));
}

}  // namespace

Eigen hermitianEigen(const Array& in, core::Triangle side, Vectors vectors) {
    checkLapackType(in, "in");
    const Type real = info(in.type()).part;
    if (in.isEmpty()) return {Array::empty(real), Array::empty(in.type())};
    checkSquare(in, "in");

    Array work = triangle(side.upper ? transpose(in, true) : in, Triangle::lower).copy();
    Failures failures = Failures::screen(work);
    const Array values = batchLike(in, real, in.dims()[0]);
    const Array columns = vectors == Vectors::none ? batchLike(in, in.type(), in.dims()[0], 0) : work;
    const Array outcomes = batchLike(in, Type::s32, 1);
    libraryOf(in).heevd(matricesOf(work), matricesOf(values), matricesOf(columns), matricesOf(outcomes));
    failures.add(outcomes);
    return {failures.marked(values), failures.marked(columns)};
}

Eigen generalEigen(const Array& in, Vectors vectors) {
    checkLapackType(in, "in");
    const Type complex = promote(in.type(), Type::c32);
    if (in.isEmpty()) return {Array::empty(complex), Array::empty(complex)};
    checkSquare(in, "in");

    const Index order = in.dims()[0];
    Array work = in.copy();
    Failures failures = Failures::screen(work);
    const Array found = batchLike(in, complex, order);
    const Array columns = batchLike(in, in.type(), order, vectors == Vectors::none ? 0 : order);
    const Array outcomes = batchLike(in, Type::s32, 1);
    libraryOf(in).geev(matricesOf(work), matricesOf(found), matricesOf(columns), matricesOf(outcomes));
    failures.add(outcomes);

    const Array positions = orderOf(found).copy();
    const Array values = takeAlong(found, 0, positions).copy();
    if (vectors == Vectors::none) return {failures.marked(values), Array::empty(complex)};
    const Array sorted = (isComplex(in.type()) ? takeAlong(columns, 1, transpose(positions))
                                               : unpacked(columns, transpose(values), transpose(positions)))
                             .copy();
    return {failures.marked(values), failures.marked(sorted / normAlong(sorted, only(0))).copy()};
}

}  // namespace kiln::ops
