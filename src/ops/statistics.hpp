// Means and second moments. They are computed in f64 and in two passes, so they are accurate far from zero.
// All stay pending, unless they give a Scalar.
#pragma once

#include <optional>

#include "ops/common.hpp"

namespace kiln::ops {

/// f64 for 64-bit integers, f32 for other integers, b8 and fp8, and else the type itself.
Type statisticType(Type type);

/// What a sum of squares is divided by: the count, or one less.
enum class Bias { population, sample };

/// How often each element counts, if not once: f32 or f64, stretched along its axes of 1.
using Weights = std::optional<Array>;

Array mean(const Array& in, Index axis, const Weights& weights = {});
/// That of complex numbers is their mean squared distance from the mean, in the real part.
Array variance(const Array& in, Index axis, Bias bias);
/// Of the population. f16 gives f32.
Array weightedVariance(const Array& in, Index axis, const Array& weights);
Array standardDeviation(const Array& in, Index axis, Bias bias);

struct MeanAndVariance {
    Array mean;
    Array variance;
};

/// Empty weights are none.
MeanAndVariance meanAndVariance(const Array& in, Index axis, Bias bias, const Array& weights);

// One element, which is f32 for f16. An empty `in` throws Status::argument.
Array meanOfAll(const Array& in, const Weights& weights = {});
Array varianceOfAll(const Array& in, Bias bias, const Weights& weights = {});
Array standardDeviationOfAll(const Array& in, Bias bias);

/// A row, with a value for each pair of columns. Deviations are from the mean of the whole matrix.
Array covariance(Array x, Array y, Bias bias);
/// Pearson's, over all elements: NaN if either is constant.
Scalar correlation(Array x, Array y);

}  // namespace kiln::ops
