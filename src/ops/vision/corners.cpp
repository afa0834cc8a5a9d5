#include "ops/vision/corners.hpp"

#include "core/graph.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rank.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {

void checkFeatureRatio(double ratio) {
    if (!(ratio > 0 && ratio <= 1))
        fail(Status::argument, "feature_ratio is ", ratio, ", but must be above 0 and at most 1");
}

bool hasInterior(const Array& image, double margin) {
    return !image.isEmpty() && static_cast<double>(std::min(image.dims()[0], image.dims()[1])) > 2 * margin;
}

Array interior(const Array& image, Index margin, Index down, Index across) {
    return block(image, margin + down, margin + across, image.dims()[0] - 2 * margin,
                 image.dims()[1] - 2 * margin);
}

Array pixelsAround(const Array& image, const Corners& corners, const Array& down, const Array& across) {
    const Array rows = corners.row + down;
    return core::graph::gather(image, rows.dims(), {rows, corners.column + across});
}

Corners cornersAt(const Array& positions, const Array& scores, Index origin) {
    if (positions.isEmpty()) return {};
    const Array row = positions % scores.dims()[0];
    const Array column = positions / scores.dims()[0];
    const std::array found{cast(row, Type::s32) + origin, cast(column, Type::s32) + origin,
                           core::graph::gather(scores, positions.dims(), {row, column})};
    core::evaluate(found);
    return {found[0], found[1], found[2]};
}

Corners peaksOf(const Array& scores, Index origin, double least) {
    if (!hasInterior(scores, 1)) return {};
    scores.evaluate();
    const Array own = interior(scores, 1);
    Array highest = interior(scores, 1, -1, -1);
    for (const int place : {1, 2, 3, 5, 6, 7, 8})
        highest = binary(Op::max, highest, interior(scores, 1, place % 3 - 1, place / 3 - 1));
    return cornersAt(where((own > highest) & (own >= least)), own, origin + 1);
}

Corners strongest(const Corners& corners, Index most) {
    if (corners.count() <= most) return corners;
    if (most == 0) return {};
    const auto [scores, order] = topK(corners.score, most, 0, Order::descending);
    const std::array kept{takeAlong(corners.row, 0, order), takeAlong(corners.column, 0, order)};
    core::evaluate(kept);
    return {kept[0], kept[1], scores};
}

Features featuresAt(const Corners& corners) {
    if (corners.count() == 0) return {};
    const Array x = cast(corners.column, Type::f32);
    return {x, cast(corners.row, Type::f32), cast(corners.score, Type::f32), filledLike(x, 0),
            filledLike(x, 1)};
}

}  // namespace kiln::ops
