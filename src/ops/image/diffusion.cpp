#include "ops/image/diffusion.hpp"

#include <cmath>
#include <limits>

#include "ops/image/derivatives.hpp"
#include "ops/image/filtering.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

/// The pixel so many steps along `axis` and along the other axis. Nothing flows through the border.
Array beside(const Array& image, int axis, Index along, Index across = 0) {
    return neighbour(image, stepsAlong(axis, along, across), Border::clamp);
}

/// One element: the reciprocal of the squared slope at which the conductance has fallen off.
Array resistanceOf(const Array& image, double conductance) {
    const auto [down, across] = gradient(image);
    const double factor = 2 * conductance * conductance / static_cast<double>(image.elements());
    const Array level = reduceAll(Reduction::sum, squared(down) + squared(across), 0.0) * factor;
    return (1 / binary(Op::max, level, filledLike(level, std::numeric_limits<float>::min()))).contiguous();
}

/// What flows into each pixel from the next one along `axis`, by the slope midway between them.
Array inflow(const Array& image, int axis, const Array& resistance, Flux flux, Diffusion equation) {
    const Array rise = beside(image, axis, 1) - image;
    const Array tilt = (beside(image, axis, 0, 1) - beside(image, axis, 0, -1)) +
                       (beside(image, axis, 1, 1) - beside(image, axis, 1, -1));
    const Array squaredSlope = squared(rise) + squared(tilt * 0.25);
    const Array steepness = squaredSlope * resistance;
    const Array flow = flux == Flux::exponential ? rise * unary(Op::exp, -steepness) : rise / (1 + steepness);
    constexpr double flat = 1e-10;
    return equation == Diffusion::gradient ? flow : flow * unary(Op::rsqrt, squaredSlope + flat);
}

/// The slope towards only those neighbours that the pixel is about to approach.
Array upwindSlope(const Array& image, const Array& speed) {
    const Array zero = filledLike(image, 0);
    const Array direction = replaced(filledLike(image, -1), speed > 0, 1);
    Array sum = zero;
    for (const int axis : {0, 1}) {
        for (const Index step : {-1, 1})
            sum = sum + squared(binary(Op::max, (beside(image, axis, step) - image) * direction, zero));
    }
    return unary(Op::sqrt, sum);
}

}  // namespace

Array diffuse(const Array& in, double timestep, double conductance, Index iterations, Flux flux,
              Diffusion equation) {
    checkReal(in, "in");
    checkIterations(iterations);
    checkFinite(timestep, "timestep");
    if (!(std::abs(conductance) > 0))
        fail(Status::argument, "conductance is ", conductance, ", but must be a number other than 0");
    if (in.isEmpty()) return inWorkingType(in);

    Array image = copyIfLocked(inWorkingType(in)).contiguous();
    for (Index round = 0; round < iterations; ++round) {
        const Array resistance = resistanceOf(image, conductance);
        // Stored, since each flow serves the pixels on both of its sides.
        const std::array flows{inflow(image, 0, resistance, flux, equation),
                               inflow(image, 1, resistance, flux, equation)};
        core::evaluate(flows);
        Array speed = (flows[0] - neighbour(flows[0], {-1, 0}, Border::zero)) +
                      (flows[1] - neighbour(flows[1], {0, -1}, Border::zero));
        if (equation == Diffusion::curvature) speed = speed * upwindSlope(image, speed);
        image = (image + speed * timestep).contiguous();
    }
    return image;
}

}  // namespace kiln::ops
