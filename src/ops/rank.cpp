#include "ops/rank.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/statistics.hpp"

namespace kiln::ops {
namespace {

/// With shorter blocks or fewer elements, one sort of everything is as quick as picking candidates.
constexpr Index shortestBlock = 16;
constexpr Index fewElements = 1 << 14;

/// What a sort would put first in each whole block of each column of a matrix.
Array leadersOfBlocks(const Array& columns, Index block, Order order) {
    const Index length = columns.dims()[0];
    const Dims dims(length / block, columns.dims()[1]);
    const Array blocks =
        core::graph::view(columns, Dims(block, dims[0], dims[1]), {0, {1, block, length, 0}});
    if (!isFloating(columns.type()))
        return reshape(reduce(order == Order::ascending ? Reduction::min : Reduction::max, blocks, 0), dims);

    // Both skip NaN, so they cross in a block that holds nothing else.
    const Array widened = cast(blocks, promote(blocks.type(), Type::f32));
    const std::array extremes{reduce(Reduction::min, widened, 0), reduce(Reduction::max, widened, 0)};
    core::evaluate(extremes);
    const auto& [least, greatest] = extremes;
    const Array& leader = order == Order::ascending ? least : greatest;
    return reshape(select(binary(Op::less, greatest, least), filledLike(leader, NAN), leader), dims);
}

/// Ascending positions in each column that include those of its first `k` elements. Those lie in the `k`
/// blocks whose leaders come first, or in the rest after the last whole block.
Array candidates(const Array& columns, Index k, Index block, Order order) {
    const Index length = columns.dims()[0];
    const Index count = columns.dims()[1];
    const Array ranked = sortWithPositions(leadersOfBlocks(columns, block, order), 0, order).values;
    const Array rest = filledLike(slices(ranked, 0, 0, 1), length / block);
    const Array chosen =
        reshape(join(0, std::array{sort(slices(ranked, 0, 0, k), 0), rest}), Dims(1, k + 1, count));
    const Array starts = binary(Op::mul, chosen, filledLike(chosen, block));
    const Array positions = binary(Op::add, starts, coordinates(*columns.device(), Dims(block), 0));
    return slices(reshape(positions, Dims(block * (k + 1), count)), 0, 0, block * k + length % block).copy();
}

Sorted firstOfSorted(const Array& columns, Index k, Order order) {
    const Index length = columns.dims()[0];
    // This balances the two sorts, of the leaders and of the candidates.
    const Index block = Index{1} << (std::bit_width(static_cast<std::size_t>(length / k)) / 2);
    if (block < shortestBlock || columns.elements() < fewElements) {
        const auto [values, positions] = sortWithPositions(columns, 0, order);
        return {slices(values, 0, 0, k), slices(positions, 0, 0, k)};
    }
    columns.evaluate();
    const Array positions = candidates(columns, k, block, order);
    const auto [values, places] = sortWithPositions(takeAlong(columns, 0, positions), 0, order);
    return {slices(values, 0, 0, k), takeAlong(positions, 0, slices(places, 0, 0, k))};
}

/// In f64, and finite if both are.
Array halfway(const Array& low, const Array& high) {
    const auto half = [](const Array& in) { return binary(Op::mul, in, filledLike(in, 0.5)); };
    const Array a = cast(low, Type::f64);
    const Array b = cast(high, Type::f64);
    const Array sum = binary(Op::add, a, b);
    // Halving first could lose the last bit of the smallest numbers.
    return select(unary(Op::isInf, sum), binary(Op::add, half(a), half(b)), half(sum));
}

Array middle(const Array& in, int axis) {
    checkNotEmpty(in, "in", "median");
    const Index length = in.dims()[axis];
    const Array sorted = sort(in, axis);
    const auto at = [&](Index position) { return slices(sorted, axis, position, 1); };
    Array value = length % 2 == 1 ? at(length / 2) : halfway(at(length / 2 - 1), at(length / 2));
    if (!isFloating(in.type())) return value;
    return select(unary(Op::isNan, at(length - 1)), filledLike(value, NAN), value);
}

}  // namespace

Sorted topK(const Array& in, Index k, Index axis, Order order) {
    checkNotEmpty(in, "in", "least or greatest elements");
    const bool isAlongColumns = axis == -1 ? in.dims()[0] > 1 || in.elements() == 1 : checkAxis(axis) == 0;
    if (!isAlongColumns) {
        fail(Status::notSupported, "dim is ", axis, " and in is ", in.dims(),
             ", but only axis 0 is supported; transpose or reorder in first");
    }
    checkOrdered(in, "in");
    const Index length = in.dims()[0];
    checkPositionsFit(length, "in");
    if (k < 1 || k > length)
        fail(Status::argument, "k is ", k, ", but must be 1 to ", length, ": in is ", in.dims());

    const auto [values, positions] =
        firstOfSorted(reshape(in, Dims(length, in.elements() / length)), k, order);
    // A view would keep all that was sorted alive.
    const Dims dims = in.dims().with(0, k);
    return {reshape(values, dims).copy(), reshape(positions, dims).copy()};
}

Array median(const Array& in, Index axis) {
    return cast(middle(in, checkAxis(axis)), statisticType(in.type())).copy();
}

Scalar medianOfAll(const Array& in) { return firstElement(middle(flat(in), 0)); }

}  // namespace kiln::ops
