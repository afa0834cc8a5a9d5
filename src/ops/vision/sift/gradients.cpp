#include "ops/vision/sift/gradients.hpp"

#include <cmath>
#include <numbers>

#include "ops/image/window.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops::sift {

Window::Window(const ScaleSpace& space, Index reach) : radius(reach) {
    const auto [row, column] =
        placesInSquare(*space.differences().device(), 2 * radius + 1, 0, space.placeType());
    down = row - radius;
    right = column - radius;
    core::evaluate(std::array{down, right});
}

Array Window::squaredDistances() const { return cast(down * down + right * right, Type::f32); }

Gradients::Gradients(const ScaleSpace& space, const Array& places, const Window& window) {
    const ScaleSpace::Sites sites = space.locate(flatAlong(places, 2));
    const Array isInside = sites.hasRoom(window.down, window.right, 1);
    const Array pixels = select(isInside, sites.placesAt(window.down, window.right), sites.places);
    const Array dx = space.intensityAt(pixels + sites.rows) - space.intensityAt(pixels - sites.rows);
    const Array dy = space.intensityAt(pixels - 1) - space.intensityAt(pixels + 1);
    const Array length = unary(Op::sqrt, dx * dx + dy * dy);
    const Array isUnusable = !(isInside & (length < INFINITY));
    magnitude = replaced(length, isUnusable, 0);
    direction = replaced(turnsOf(dy, dx), isUnusable, 0);
    core::evaluate(std::array{magnitude, direction});
}

Array turnsOf(const Array& y, const Array& x) { return binary(Op::atan2, y, x) * (std::numbers::inv_pi / 2); }

}  // namespace kiln::ops::sift
