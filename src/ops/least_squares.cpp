// QR leaves a square triangle R: that of `a`, or of its adjoint if it is wide. The rank is that of R with its
// columns scaled to length 1, so it does not depend on the units of the data.
#include "ops/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "ops/blas.hpp"
#include "ops/diagonal.hpp"
#include "ops/failures.hpp"
#include "ops/norm.hpp"
#include "ops/operators.hpp"
#include "ops/qr.hpp"
#include "ops/rearrange.hpp"
#include "ops/svd.hpp"

namespace kiln::ops {
namespace {

struct Precision {
    /// Singular values of at most this, relative to the largest, count as zero.
    double tolerance;
    /// Of the user's type.
    double epsilon;
};

/// Overwrites `b`, which is new, with the x of form(R) x = b. R is the square at the top left of `packed`.
void substituteInPlace(MatrixForm form, const Array& packed, const Array& b) {
    const Index order = b.dims()[0];
    libraryOf(b).trsm({.upper = true}, form, matricesOf(packed).block(0, 0, order, order), matricesOf(b));
}

/// The x of form(R) x = b, and a step of inverse iteration on R with its columns scaled to length 1.
struct Substituted {
    Substituted(MatrixForm form, const Array& packed, const Array& b, const Array& scales) {
        const Index order = b.dims()[0];
        const Index sides = b.dims()[1];
        const bool isPlain = form == MatrixForm::plain;
        const Array step = cast(coordinates(*b.device(), scales.dims(), 0), scales.type());
        const Array irregular = stretch(cast(unary(Op::sin, step * step + 1), b.type()), scales.dims());
        const Array both = join(1, std::array{b, isPlain ? irregular : irregular * scales});
        substituteInPlace(form, packed, both);
        x = block(both, 0, 0, order, sides);
        const Array sizes = unary(Op::abs, block(both, 0, sides, order, 1));
        growth = isPlain ? sizes * scales : sizes;
    }

    Array x;
    Array growth;
};

/// R's diagonal bounds the least singular value from above, but can be far off. One step of inverse iteration
/// rarely is, and it is rarer still that both miss by the margin.
Array mayLackRank(const Array& r, const Array& scales, const Array& growth, double tolerance) {
    const Array shrinkage = scales / unary(Op::abs, diagonalOf(r, 0));
    const double margin = 32 + 2 * std::sqrt(static_cast<double>(r.dims()[0]));
    const Array inverseOfLeast =
        unary(Op::sqrt, reduce(Reduction::sum, growth * growth + shrinkage * shrinkage, 0));
    return !(inverseOfLeast * (tolerance * margin) < 1);
}

/// R as U S V^H D, where D holds the lengths of its columns, with the negligible part of S dropped.
class Truncated {
public:
    Truncated(const Array& r, const Array& lengths, Precision precision)
        : epsilon_(precision.epsilon),
          scales_(transpose(withoutZeros(lengths))),
          svd_(svd(r / transpose(scales_), Vectors::thin)),
          isKept_(svd_.s > block(svd_.s, 0, 0, 1, 1) * precision.tolerance) {}

    Array rank() const {
        return replaced(cast(reduce(Reduction::count, isKept_, 0), Type::s32),
                        unary(Op::isNan, block(svd_.s, 0, 0, 1, 1)), -1);
    }

    /// The shortest x for which |form(R) x - b| is least.
    Array solve(MatrixForm form, const Array& b) const {
        constexpr MatrixForm adjoint = MatrixForm::adjoint;
        if (form == adjoint) return matmul(svd_.u, divided(matmul(svd_.vt, withoutNullPart(b) / scales_)));
        return withoutNullPart(matmul(svd_.vt, divided(matmul(svd_.u, b, adjoint)), adjoint) / scales_);
    }

private:
    /// A column of zeros counts as being as long as the longest.
    static Array withoutZeros(const Array& lengths) {
        const Array longest = reduce(Reduction::max, lengths, 1);
        return select(!lengths, replaced(longest, !longest, 1), lengths);
    }

    Array divided(const Array& in) const { return replaced(in / svd_.s, !isKept_, 0); }

    /// Subtracts a combination of null vectors, which cannot change R x however inexact its weights are.
    Array withoutNullPart(const Array& x) const {
        // The null vectors come first. Rounding errors in them would be magnified by a short column's scale.
        const Array v = flip(transpose(svd_.vt, true), 1);
        const Array relative = scales_ / reduce(Reduction::max, scales_, 0);
        const Array basis = replaced(v, unary(Op::abs, v) < 32 * epsilon_, 0) / relative;
        const Array packed = basis.copy();
        const Array tau = reflectInPlace(packed);

        // Each matrix has its own number of them. Beyond it, the triangle becomes that of the identity.
        const Array isBeyond = flip(isKept_, 0);
        const Array onDiagonal =
            binary(Op::equal, coordinates(*x.device(), v.dims(), 0), coordinates(*x.device(), v.dims(), 1));
        const Array along =
            replaced(multiplyByQ(MatrixForm::adjoint, packed, tau, x.copy()), isBeyond, 0).copy();
        const Array leading = select(transpose(isBeyond), cast(onDiagonal, v.type()), packed).copy();
        substituteInPlace(MatrixForm::plain, leading, along);
        return x - matmul(basis, along);
    }

    double epsilon_;
    /// A column.
    Array scales_;
    Svd svd_;
    Array isKept_;
};

/// The shortest x for which |form(R) x - b| is least. There is none in f32 if the rank is in doubt: QR's long
/// sums of equal terms can leave errors far above the tolerance.
std::optional<Fit> fitTriangle(MatrixForm form, const Array& packed, const Array& b, const Array& failed,
                               Precision precision) {
    const Index order = b.dims()[0];
    const Array r = block(packed, 0, 0, order, order);
    const Array lengths = normAlong(triangle(r, Triangle::upper), only(0));
    lengths.evaluate();
    const Array scales = transpose(lengths);
    const auto [x, growth] = Substituted(form, packed, b, scales);
    if (!holdsAny(mayLackRank(r, scales, growth, precision.tolerance) | failed)) {
        return Fit{x, constantLike(failed, Scalar(static_cast<scalar::s32>(order)))};
    }
    if (lengths.type() == Type::f32) return std::nullopt;
    const Truncated truncated(nanWhere(failed, triangle(r, Triangle::upper)), lengths, precision);
    const Array rank = truncated.rank();
    rank.evaluate();
    return Fit{nanWhere(rank < 0, select(rank < order, truncated.solve(form, b), x)), rank};
}

/// With a = Q R, gives [R | Q^H b] without forming Q, if the backend has a way to. Slices of the rows are
/// factorized apart, and then their triangles as one matrix, until one is left (TSQR). `kept` is the
/// unknowns, or one more for the row that `condense` adds.
std::optional<Array> triangularize(Array a, Array b, Index kept) {
    const Index unknowns = a.dims()[1];
    const Index sides = b.dims()[1];
    core::Library& library = libraryOf(a);
    while (true) {
        const Index rows = a.dims()[0];
        const Index sliceRows = std::min(rows, library.sliceRows(a.type(), a.dims(), sides));
        if (sliceRows == 0) return std::nullopt;
        const Index height = core::ceilDiv(rows, sliceRows) * kept;
        Array stacked = batchLike(a, a.type(), height, unknowns + sides);
        library.triangularize(withOneStride(a).all(a.dims()), withOneStride(b).all(b.dims()), sliceRows,
                              matricesOf(stacked));
        if (height == kept) return stacked;
        a = block(stacked, 0, 0, height, unknowns);
        b = block(stacked, 0, unknowns, height, sides);
    }
}

/// In a library's factorization, a NaN in one column of `b` could reach the others.
Array withoutNonFinite(const Array& b) { return replaced(b, isNonFinite(b), 0); }

/// a = Q R by the backend's library, for an `a` that is not wide.
struct Reflected {
    Reflected(const Array& a, const Array& b) : unknowns(a.dims()[1]) {
        const Index rows = a.dims()[0];
        const Index sides = b.dims()[1];
        // Factorizing [a | b] leaves Q^H b beside R. That saves ormqr, but wastes work if b is the wider.
        together = sides <= unknowns;
        packed = together ? join(1, std::array{a, withoutNonFinite(b)}) : a.copy();
        failed = holdsNonFinite(block(packed, 0, 0, rows, unknowns));
        failed.evaluate();
        const Array tau = reflectInPlace(packed);
        turned = together ? block(packed, 0, unknowns, rows, sides)
                          : multiplyByQ(MatrixForm::adjoint, packed, tau, withoutNonFinite(b).copy());
    }

    /// The rows of Q^H b beside R.
    Array projected() const { return slices(turned, 0, 0, unknowns); }
    /// Its columns are as long as the residuals. Needs more rows than unknowns.
    Array leftover() const {
        const Array below = slices(turned, 0, unknowns, turned.dims()[0] - unknowns);
        return together ? triangle(below, Triangle::upper) : below;
    }

    Index unknowns;
    bool together;
    Array packed;
    Array failed;
    Array turned;
};

/// With a = Q R, the x of R x = Q^H b.
std::optional<Fit> fitTall(const Array& a, const Array& b, Precision precision) {
    const Index unknowns = a.dims()[1];
    if (const std::optional<Array> reduced = triangularize(a, b, unknowns)) {
        return fitTriangle(MatrixForm::plain, *reduced, block(*reduced, 0, unknowns, unknowns, b.dims()[1]),
                           holdsNonFinite(block(*reduced, 0, 0, unknowns, unknowns)), precision);
    }
    const Reflected reflected(a, b);
    return fitTriangle(MatrixForm::plain, reflected.packed, reflected.projected(), reflected.failed,
                       precision);
}

/// With a^H = Q R, the shortest x is Q y, where R^H y = b and y is padded with zeros.
std::optional<Fit> fitWide(const Array& a, const Array& b, Precision precision) {
    const Array packed = transpose(a, true).copy();
    const Array failed = holdsNonFinite(packed);
    failed.evaluate();
    const Array tau = reflectInPlace(packed);
    std::optional<Fit> found =
        fitTriangle(MatrixForm::adjoint, packed, withoutNonFinite(b), failed, precision);
    if (found)
        found->x = multiplyByQ(MatrixForm::plain, packed, tau, resized(found->x, a.dims()[1], b.dims()[1]));
    return found;
}

/// `condense`, in the operands' own type.
Array factorOf(const Array& a, const Array& b) {
    const Index unknowns = a.dims()[1];
    if (std::optional<Array> reduced = triangularize(a, b, unknowns + 1)) return *std::move(reduced);

    if (a.dims()[0] == unknowns)
        return factorOf(resized(a, unknowns + 1, unknowns), resized(b, unknowns + 1, b.dims()[1]));

    const Reflected reflected(a, b);
    const Array r = triangle(block(reflected.packed, 0, 0, unknowns + 1, unknowns), Triangle::upper);
    const Array lengths = cast(normAlong(reflected.leftover(), only(0)), b.type());
    const Array c = join(0, std::array{reflected.projected(), lengths});
    return join(1, std::array{nanWhere(reflected.failed, r), nanWhere(holdsNonFinite(b, only(0)), c)});
}

/// Whether a factor is finite and clearly of full rank. Waits.
bool isBeyondDoubt(const Array& factor, double tolerance) {
    const Index order = factor.dims()[0] - 1;
    const Array r = block(factor, 0, 0, order, order);
    const Array scales = transpose(normAlong(r, only(0))).copy();
    const Substituted probe(MatrixForm::plain, factor, block(factor, 0, order, order, 1), scales);
    return !holdsAny(mayLackRank(r, scales, probe.growth, tolerance) | holdsNonFinite(factor));
}

}  // namespace

double defaultRankTolerance(Type type, Index longerSide) {
    const auto side = static_cast<double>(longerSide);
    return (2 + std::sqrt(side)) * epsilonOf(type) + side * epsilonOf(Type::f64);
}

double defaultRankTolerance(const Array& a) {
    return defaultRankTolerance(a.type(), std::max(a.dims()[0], a.dims()[1]));
}

Array condense(const Array& a, const Array& b) {
    const Type wide = promote(a.type(), Type::f64);
    if (a.type() != wide) {
        const Array factor = factorOf(a, b);
        if (isBeyondDoubt(factor, defaultRankTolerance(a))) return cast(factor, wide);
    }
    return factorOf(cast(a, wide), cast(b, wide));
}

Fit fit(const Array& a, const Array& b, double tolerance, Type given) {
    const auto fitIn = [&](Type type) {
        return (a.dims()[0] < a.dims()[1] ? fitWide : fitTall)(cast(a, type), cast(b, type),
                                                               {tolerance, epsilonOf(given)});
    };
    std::optional<Fit> found = fitIn(a.type());
    if (!found) found = fitIn(promote(a.type(), Type::f64));
    const Array x = cast(found.value().x, given);
    return {nanWhere(holdsNonFinite(b, only(0)) | holdsNonFinite(x, only(0)), x).copy(), found->rank};
}

}  // namespace kiln::ops
