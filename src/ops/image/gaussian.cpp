#include "ops/image/gaussian.hpp"

#include "core/runtime.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

Array weightsAlong(Index length, double sigma, const char* lengthName, const char* sigmaName) {
    if (length < 1) fail(Status::argument, lengthName, " is ", length, ", but must be at least 1");
    if (!(sigma >= 0)) fail(Status::argument, sigmaName, " is ", sigma, ", but must be 0 or more");
    const double width = sigma > 0 ? sigma : static_cast<double>(length) / 4;
    return gaussianWeights(core::activeDevice(), Type::f32, length, width);
}

}  // namespace

Array gaussianWeights(core::Device& device, Type type, Index length, double sigma) {
    const Array distance =
        cast(coordinates(device, Dims(length), 0), Type::f64) - static_cast<double>(length - 1) / 2;
    // Relative to the largest weight, so that a narrow bell of even length does not vanish.
    const double nearest = length % 2 == 0 ? 0.25 : 0;
    const Array bell = unary(Op::exp, (nearest - distance * distance) / sigma / (2 * sigma));
    return cast(bell / reduceAll(Reduction::sum, bell), type);
}

Array gaussianKernel(Index rows, Index columns, double sigmaOfRows, double sigmaOfColumns) {
    return weightsAlong(rows, sigmaOfRows, "rows", "sigma_r") *
           transpose(weightsAlong(columns, sigmaOfColumns, "cols", "sigma_c"));
}

}  // namespace kiln::ops
