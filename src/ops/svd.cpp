#include "ops/svd.hpp"

#include <algorithm>

#include "ops/blas.hpp"
#include "ops/diagonal.hpp"
#include "ops/failures.hpp"
#include "ops/norm.hpp"
#include "ops/operators.hpp"
#include "ops/qr.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

void checkTolerance(double tolerance) {
    if (!(tolerance >= 0)) fail(Status::argument, "tol is ", tolerance, ", but must be 0 or more");
}

Svd byLibrary(const Array& in, Vectors vectors) {
    const Index rows = in.dims()[0];
    const Index columns = in.dims()[1];
    Array work = in.copy();
    Failures failures = Failures::screen(work);
    const bool hasVectors = vectors != Vectors::none;
    const Array u = batchLike(in, in.type(), rows,
                              vectors == Vectors::full ? rows
                              : hasVectors             ? columns
                                                       : 0);
    const Array s = batchLike(in, info(in.type()).part, columns);
    const Array vt = batchLike(in, in.type(), columns, hasVectors ? columns : 0);
    const Array outcomes = batchLike(in, Type::s32, 1);
    libraryOf(in).gesvd(matricesOf(work), matricesOf(s), matricesOf(u), matricesOf(vt), matricesOf(outcomes));
    failures.add(isNonzero(outcomes) | holdsNonFinite(s));
    return {failures.marked(u), failures.marked(s), failures.marked(vt)};
}

/// R has the singular values of a tall matrix, and is far smaller. Given one matrix, the libraries go this
/// way themselves.
Svd throughQr(const Array& in, Vectors vectors) {
    if (vectors == Vectors::none) {
        Array packed = in;
        qrInPlace(packed);
        return byLibrary(triangle(block(packed, 0, 0, in.dims()[1], in.dims()[1]), Triangle::upper), vectors);
    }
    const Qr factors = qr(in, Vectors::thin);
    const Svd ofR = byLibrary(factors.r, vectors);
    return {matmul(factors.q, ofR.u), ofR.s, ofR.vt};
}

}  // namespace

Svd svd(const Array& in, Vectors vectors) {
    checkLapackType(in, "in");
    if (in.isEmpty())
        return {Array::empty(in.type()), Array::empty(info(in.type()).part), Array::empty(in.type())};
    if (in.dims()[0] < in.dims()[1]) {
        const auto [u, s, vt] = svd(transpose(in, true), vectors);
        return {transpose(vt, true), s, transpose(u, true)};
    }
    const bool areTall = in.dims()[0] >= 2 * in.dims()[1] && in.dims().rank() > 2;
    return areTall && vectors != Vectors::full ? throughQr(in, vectors) : byLibrary(in, vectors);
}

Array pseudoinverse(const Array& in, double tolerance) {
    checkLapackType(in, "in");
    checkTolerance(tolerance);
    if (in.isEmpty()) return in;
    const auto [u, s, vt] = svd(in, Vectors::thin);
    const Array least =
        block(s, 0, 0, 1, 1) * (tolerance * static_cast<double>(std::max(in.dims()[0], in.dims()[1])));
    return matmul(replaced(vt / s, (s < least) | !s, 0), u, MatrixForm::adjoint, MatrixForm::adjoint);
}

Index matrixRank(const Array& in, double tolerance) {
    checkOneMatrix(in);
    checkTolerance(tolerance);
    Array s = svd(in, Vectors::none).s;
    if (s.isEmpty()) return 0;
    const auto largest = firstElement(s).as<double>();
    if (scalar::isNan(largest))
        fail(Status::argument,
             "in has no rank: it holds a NaN or an infinity, or its SVD overflowed or did not converge");

    // Rounding the elements can move a singular value by the first. Rounding in long sums of equal terms can
    // move it by the second, which in f32 would hide much of a large matrix's rank.
    const double dataNoise =
        2 * epsilonOf(in.type()) * firstElement(normAlong(cast(s, Type::f64), only(0))).as<double>();
    const auto sumNoise = [&](Type type) {
        return static_cast<double>(std::max(in.dims()[0], in.dims()[1])) * epsilonOf(type) * largest;
    };
    const double least = std::max(tolerance, dataNoise + sumNoise(Type::f64));
    if (s.type() == Type::f32 && holdsAny((s > least) & (s < sumNoise(Type::f32))))
        s = svd(cast(in, promote(in.type(), Type::f64)), Vectors::none).s;
    return reduceToScalar(Reduction::count, s > least).as<scalar::s64>();
}

}  // namespace kiln::ops
