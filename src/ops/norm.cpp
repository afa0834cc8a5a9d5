#include "ops/norm.hpp"

#include <cmath>
#include <limits>

#include "ops/failures.hpp"
#include "ops/operators.hpp"
#include "ops/svd.hpp"

namespace kiln::ops {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double checkExponent(double exponent, const char* argument) {
    if (!(exponent > 0)) fail(Status::argument, argument, " is ", exponent, ", but must be above 0");
    return exponent;
}

double normOfAll(const Array& in, double p) {
    if (p == 2) {
        // One pass is enough unless the squares leave the range of f64.
        constexpr double leastSafe = 0x1p-900;
        const auto square = [](const Array& part) { return part * part; };
        const Array squares =
            isComplex(in.type()) ? square(unary(Op::real, in)) + square(unary(Op::imag, in)) : square(in);
        const auto sum = reduceToScalar(Reduction::sum, squares).as<double>();
        if (sum > leastSafe && sum < infinity) return std::sqrt(sum);
    }
    return firstElement(normAlong(in, allAxes, p)).as<double>();
}

/// The SVD works in `type`, whose range the result may exceed.
double largestSingularValue(const Array& in, Type type) {
    const double scale = normOfAll(in, infinity);
    return scale == 0 ? 0 : scale * firstElement(svd(cast(in / scale, type), Vectors::none).s).as<double>();
}

}  // namespace

Array normAlong(const Array& in, AxisSet axes, double p) {
    const Array sizes = unary(Op::abs, in);
    if (p == 1) return reduceOver(Reduction::sum, sizes, axes);
    const Array largest = reduceOver(Reduction::max, sizes, axes);
    if (p == infinity) return nanWhere(reduceOver(Reduction::anyTrue, unary(Op::isNan, in), axes), largest);

    const Array scale = replaced(largest, (largest <= 0) | unary(Op::isInf, largest), 1);
    const Array ratios = sizes / scale;
    if (p == 2) return scale * unary(Op::sqrt, reduceOver(Reduction::sum, ratios * ratios, axes));
    const Array sum = reduceOver(Reduction::sum, binary(Op::pow, ratios, filledLike(ratios, p)), axes);
    return scale * binary(Op::pow, sum, filledLike(sum, 1 / p));
}

double norm(const Array& in, Norm kind, double p, double q) {
    checkOneMatrix(in);
    if (!isFloating(in.type())) fail(Status::argument, "in is ", in.type(), ", but must be floating-point");
    if (in.isEmpty()) return 0;

    const Array wide = cast(in, promote(in.type(), Type::f64));
    switch (kind) {
        case Norm::vector1: return normOfAll(wide, 1);
        case Norm::vectorInfinity: return normOfAll(wide, infinity);
        case Norm::vector2: return normOfAll(wide, 2);
        case Norm::vectorP: return normOfAll(wide, checkExponent(p, "p"));
        case Norm::matrix1: return normOfAll(normAlong(wide, only(0), 1), infinity);
        case Norm::matrixInfinity: return normOfAll(normAlong(wide, only(1), 1), infinity);
        case Norm::matrix2: return largestSingularValue(wide, promote(in.type(), Type::f32));
        case Norm::matrixPq:
            return normOfAll(normAlong(wide, only(0), checkExponent(p, "p")), checkExponent(q, "q"));
    }
    fail(Status::argument, "type is ", static_cast<int>(kind), ", which is no af_norm_type");
}

}  // namespace kiln::ops
