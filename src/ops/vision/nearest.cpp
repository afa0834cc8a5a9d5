#include "ops/vision/nearest.hpp"

#include <cmath>
#include <vector>

#include "ops/image/pixels.hpp"
#include "ops/operators.hpp"
#include "ops/rank.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/vision/batches.hpp"

namespace kiln::ops {
namespace {

void checkDescriptors(const Array& queries, const Array& train, Index axis, Index count, Distance distance) {
    if (axis != 0 && axis != 1) fail(Status::size, "dist_dim is ", axis, ", but must be 0 or 1");
    const int along = static_cast<int>(axis);
    if (queries.dims().rank() > 2 || train.dims().rank() > 2 ||
        (!queries.isEmpty() && queries.dims()[along] != train.dims()[along])) {
        fail(Status::size, "query is ", queries.dims(), " and train is ", train.dims(),
             ", but they must be matrices of one extent along axis ", axis);
    }
    const Index candidates = train.isEmpty() ? 0 : train.dims()[1 - along];
    checkPositionsFit(candidates, "train");
    if (count < 1 || count > candidates) {
        fail(Status::size, "n_dist is ", count,
             ", but must be from 1 to the number of descriptors in train, ", candidates);
    }
    checkReal(train, "train");
    if (!queries.isEmpty() && queries.type() != train.type())
        fail(Status::differentTypes, "types differ: query is ", queries.type(), ", train is ", train.type());
    if (distance == Distance::hamming && isFloating(train.type()))
        fail(Status::differentTypes, "train is ", train.type(), ", but a Hamming distance needs integers");
}

/// What each element adds to a distance.
Array termsOf(const Array& a, const Array& b, Distance distance) {
    if (distance == Distance::hamming) return cast(unary(Op::bitCount, binary(Op::bitXor, a, b)), Type::u32);
    if (distance == Distance::absolute && !isFloating(a.type()))
        return binary(Op::max, a, b) - binary(Op::min, a, b);
    // An unsigned difference may wrap, but its square does not show that.
    const Array difference = a - b;
    return distance == Distance::squared ? difference * difference : unary(Op::abs, difference);
}

/// Descriptors are rows here. The result has a column for each query, and is pending.
Array distancesBetween(const Array& queries, const Array& train, Distance distance) {
    const Array terms = termsOf(reorder(train, {0, 2, 1, 3}), reorder(queries, {2, 0, 1, 3}), distance);
    const Array sums = reduce(Reduction::sum, terms, 2);
    return isFloating(sums.type()) ? binary(Op::min, sums, filledLike(sums, INFINITY)) : sums;
}

Neighbours nearestOf(const Array& distances, Index count) {
    if (count > 1) {
        const auto [least, positions] = topK(distances, count, 0, Order::ascending);
        return {positions, least};
    }
    // Backwards, since a minimum gives the last of equals.
    const auto [least, fromEnd] = findExtremum(Reduction::min, flip(distances, 0), 0);
    core::evaluate(std::array{least, fromEnd});
    return {distances.dims()[0] - 1 - fromEnd, least};
}

}  // namespace

Neighbours nearestNeighbours(Array queries, Array train, Index axis, Index count, Distance distance) {
    checkDescriptors(queries, train, axis, count, distance);
    const auto asRows = [&](const Array& in) {
        const Array rows = axis == 0 ? transpose(in) : in;
        return distance == Distance::hamming ? rows : widen(rows);
    };
    if (queries.isEmpty()) {
        const Type type = distance == Distance::hamming ? Type::u32 : info(train.type()).sum;
        return {Array::empty(Type::u32, Dims(count, 0)), Array::empty(type, Dims(count, 0))};
    }
    colocate({&queries, &train});
    queries = asRows(queries).contiguous();
    train = asRows(train).contiguous();

    std::vector<Array> positions;
    std::vector<Array> distances;
    forEachRun(queries.dims()[0], train.dims()[0], [&](Index first, Index length) {
        const Neighbours nearest =
            nearestOf(distancesBetween(slices(queries, 0, first, length), train, distance), count);
        positions.push_back(nearest.positions);
        distances.push_back(nearest.distances);
    });
    return {join(1, positions), join(1, distances)};
}

}  // namespace kiln::ops
