#include "core/nesting.hpp"

namespace kiln::core {
namespace {

/// A loop is serial, so the points alone have to fill the device.
constexpr Index fewestPoints = 4096;
constexpr Index fewestPointsPerStep = 64;
/// The results of longer lines are too few for storing them to matter.
constexpr Index shortLine = 16;
/// One block of a GPU, or one core, takes a whole row, so there must be many if they are long.
constexpr Index longRow = 8192;
constexpr Index fewestLongRows = 64;

}  // namespace

std::optional<Line> Line::of(const Expression& reduction) {
    const IndexMap dense = reduction.space.denseMap();
    Line line{dense, 1, 1};
    for (int axis = 0; axis < reduction.space.rank; ++axis) {
        if (!reduction.axes[axis] || reduction.space.extents[axis] == 1) continue;
        if (line.length == 1) line.stride = dense.strides[axis];
        if (dense.strides[axis] != line.stride * line.length) return std::nullopt;
        line.length *= reduction.space.extents[axis];
        line.starts.strides[axis] = 0;
    }
    return line;
}

bool isWorthALoop(const Node& reduction, const Line& line, Index points) {
    const Expression& expression = *reduction.expression;
    // The lines of a broadcast, such as all distances between two sets, have as many results as they like.
    const bool expands = expression.operands[0].node->bytes() > expression.inputBytes;
    return line.length <= (expands ? longestLoop : shortLine) &&
           points >= std::max(fewestPoints, fewestPointsPerStep * line.length);
}

bool isWorthRows(const Line& line, Index points) {
    if (line.stride != 1) return line.length <= longestStridedRow;
    return line.length <= (points / line.length >= fewestLongRows ? longestRow : longRow);
}

}  // namespace kiln::core
