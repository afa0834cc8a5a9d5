#include "ops/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

Array operator-(const Array& a, const Array& b) { return binary(Op::sub, a, b); }
Array operator*(const Array& a, const Array& b) { return binary(Op::mul, a, b); }
Array operator/(const Array& a, const Array& b) { return binary(Op::div, a, b); }

/// The product of real numbers, and the dot product of complex ones as points of a plane.
Array inner(const Array& a, const Array& b) { return unary(Op::real, a * unary(Op::conj, b)); }

void checkWeights(const Array& weights, const Array& in) {
    if (weights.type() != Type::f32 && weights.type() != Type::f64)
        fail(Status::argument, "weights is ", weights.type(), ", but must be f32 or f64");
    for (int axis = 0; axis < maxDims; ++axis) {
        if (weights.dims()[axis] != in.dims()[axis] && weights.dims()[axis] != 1) {
            fail(Status::argument, "weights is ", weights.dims(), ", which does not stretch along axis ",
                 axis, " to in, which is ", in.dims());
        }
    }
}

/// The elements along some axes, with their weights. Each sum casts them anew: a node that two passes shared
/// would be stored, in f64.
class Sample {
public:
    Sample(Array in, AxisSet axes, Weights weights = {})
        : in_(std::move(in)), axes_(axes), weights_(std::move(weights)) {
        if (weights_) {
            checkWeights(*weights_, in_);
            colocate({&in_, &*weights_});
        }
        const Array total = sum(values());
        const auto count = static_cast<double>(pointsAlong(in_.dims(), axes));
        size_ = weights_ ? totalWeight() : constantLike(total, Scalar(count));
        mean_ = total / size_;
    }

    /// The count, or the total weight.
    const Array& size() const { return size_; }
    const Array& mean() const { return mean_; }

    Array deviations() const {
        if (!hasLowPart(in_.type())) return values() - mean_;
        const Parts parts(in_);
        return binary(Op::add, parts.high - mean_, parts.low);
    }

    Array sum(const Array& terms) const {
        return reduceOver(Reduction::sum, weights_ ? terms * *weights_ : terms, axes_);
    }

    Array divisor(Bias bias) const { return bias == Bias::sample ? size_ - filledLike(size_, 1) : size_; }

private:
    Array values() const { return cast(in_, promote(in_.type(), Type::f64)); }

    Array totalWeight() const {
        Array total = reduceOver(Reduction::sum, cast(*weights_, Type::f64), axes_);
        if (in_.isEmpty()) return total;
        const Index repeats = pointsAlong(in_.dims(), axes_) / pointsAlong(weights_->dims(), axes_);
        return total * filledLike(total, repeats);
    }

    Array in_;
    AxisSet axes_;
    Weights weights_;
    Array size_;
    Array mean_;
};

/// A sample with the sum of its deviations, which only the rounding of the mean keeps from being 0.
struct Centred : Sample {
    using Sample::Sample;

    Array residue = sum(deviations());
};

/// The sum of the products of deviations, less what the rounding of the means has added to it.
Array comoment(const Centred& x, const Centred& y) {
    constexpr double noiseLevel = 0x1p-40;
    const Array excess = inner(x.residue, y.residue) / x.size();
    const Array moment = x.sum(inner(x.deviations(), y.deviations())) - excess;
    // For equal values the excess is all there is, and the difference must be 0, not noise of either sign.
    const Array noise = unary(Op::abs, excess) * filledLike(excess, noiseLevel);
    return select(binary(Op::less, unary(Op::abs, moment), noise), filledLike(moment, 0), moment);
}

Array varianceOf(const Centred& sample, Bias bias) { return comoment(sample, sample) / sample.divisor(bias); }

void checkReal(const Array& in, const char* name) {
    if (isComplex(in.type())) fail(Status::type, name, " is ", in.type(), ", but must be real");
}

Array standardDeviationOver(const Array& in, AxisSet axes, Bias bias) {
    checkReal(in, "in");
    return unary(Op::sqrt, varianceOf(Centred(in, axes), bias));
}

Weights unlessEmpty(const Array& weights) { return weights.isEmpty() ? Weights() : weights; }

/// Over all elements only the order of the weights matters, so a row serves for a column.
Weights inShapeOf(const Array& in, const Weights& weights) {
    return weights && weights->elements() == in.elements() ? reshape(*weights, in.dims()) : weights;
}

Type atLeastSingle(Type type) { return promote(statisticType(type), Type::f32); }

void checkPair(const Array& x, const Array& y) {
    if (x.dims() != y.dims()) fail(Status::argument, "shapes differ: X is ", x.dims(), ", Y is ", y.dims());
    if (x.type() != y.type()) fail(Status::argument, "types differ: X is ", x.type(), ", Y is ", y.type());
    checkReal(x, "X");
}

}  // namespace

Type statisticType(Type type) {
    if (isFloating(type)) return beyondFp8(type);
    return sizeOf(type) == sizeof(scalar::s64) ? Type::f64 : Type::f32;
}

Array mean(const Array& in, Index axis, const Weights& weights) {
    return cast(Sample(in, only(axis), weights).mean(), statisticType(in.type()));
}

Array variance(const Array& in, Index axis, Bias bias) {
    return cast(varianceOf(Centred(in, only(axis)), bias), statisticType(in.type()));
}

Array weightedVariance(const Array& in, Index axis, const Array& weights) {
    const Centred sample(in, only(axis), unlessEmpty(weights));
    return cast(varianceOf(sample, Bias::population), atLeastSingle(in.type()));
}

Array standardDeviation(const Array& in, Index axis, Bias bias) {
    return cast(standardDeviationOver(in, only(axis), bias), statisticType(in.type()));
}

MeanAndVariance meanAndVariance(const Array& in, Index axis, Bias bias, const Array& weights) {
    const Centred sample(in, only(axis), unlessEmpty(weights));
    const Type type = statisticType(in.type());
    return {cast(sample.mean(), type), cast(varianceOf(sample, bias), type)};
}

Array meanOfAll(const Array& in, const Weights& weights) {
    checkNotEmpty(in, "in", "mean");
    return cast(Sample(in, allAxes, inShapeOf(in, weights)).mean(), atLeastSingle(in.type()));
}

Array varianceOfAll(const Array& in, Bias bias, const Weights& weights) {
    checkNotEmpty(in, "in", "variance");
    return cast(varianceOf(Centred(in, allAxes, inShapeOf(in, weights)), bias), atLeastSingle(in.type()));
}

Array standardDeviationOfAll(const Array& in, Bias bias) {
    checkNotEmpty(in, "in", "standard deviation");
    return cast(standardDeviationOver(in, allAxes, bias), atLeastSingle(in.type()));
}

Array covariance(Array x, Array y, Bias bias) {
    checkPair(x, y);
    if (x.dims().rank() > 2) fail(Status::argument, "X is ", x.dims(), ", but must be a vector or a matrix");
    colocate({&x, &y});
    const Centred xs(x, only(0)), ys(y, only(0));
    return cast(comoment(xs, ys) / xs.divisor(bias), statisticType(x.type()));
}

Scalar correlation(Array x, Array y) {
    checkPair(x, y);
    checkNotEmpty(x, "X", "correlation");
    colocate({&x, &y});
    const Centred xs(x, allAxes), ys(y, allAxes);
    const auto norm = [](const Centred& sample) { return unary(Op::sqrt, comoment(sample, sample)); };
    const Array norms = norm(xs) * norm(ys);
    // Squares that have overflowed would give a plausible 0.
    const Array divisor = select(unary(Op::isInf, norms), filledLike(norms, NAN), norms);
    const auto ratio = firstElement(comoment(xs, ys) / divisor).as<double>();
    // Rounding can carry the ratio just past 1, and for a constant it can leave noise to be divided by 0.
    return Scalar(std::isinf(ratio) ? NAN : std::clamp(ratio, -1.0, 1.0)).as(atLeastSingle(x.type()));
}

}  // namespace kiln::ops
