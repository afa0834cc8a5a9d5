#include "ops/diagonal.hpp"

#include <algorithm>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {

Array diagonalOf(const Array& in, Index number) {
    const Dims& dims = in.dims();
    if (dims.rank() == 1 && dims[0] > 1) {
        fail(Status::size, "in is a column, ", dims,
             ", but must be a matrix; to make one, pass extract = false");
    }
    const Index row = std::max<Index>(-number, 0);
    const Index column = std::max<Index>(number, 0);
    const Index length = std::max<Index>(std::min(dims[0] - row, dims[1] - column), 0);
    const Dims diagonals(length, 1, dims[2], dims[3]);
    if (diagonals.elements() == 0) return Array::empty(in.type(), diagonals);

    core::Layout layout{row + column * dims[0], dims.denseStrides()};
    layout.strides[0] += dims[0];
    return core::graph::view(in, diagonals, layout);
}

Array diagonalMatrices(const Array& in, Index number) {
    if (in.isEmpty()) return Array::empty(in.type());
    if (in.dims().rank() > 2) fail(Status::size, "in is ", in.dims(), ", but must have at most two axes");
    const Index size = in.dims()[0] + std::abs(number);
    const Dims dims(size, size, in.dims()[1]);
    checkDims(dims, "the result");

    // What each row holds, which is nothing in those that the diagonal misses.
    const Array byRow = pad(reshape(in, Dims(in.dims()[0], 1, dims[2])), {std::max<Index>(-number, 0)},
                            {std::max<Index>(number, 0)}, Border::zero);
    const Array column = coordinates(*in.device(), dims, 1);
    return select(binary(Op::equal, coordinates(*in.device(), dims, 0, number), column), byRow,
                  filledLike(byRow, 0));
}

Array triangle(const Array& in, Triangle kept, bool hasUnitDiagonal) {
    if (in.isEmpty()) return in;
    const Array row = coordinates(*in.device(), in.dims(), 0);
    const Array column = coordinates(*in.device(), in.dims(), 1);
    const Array isKept =
        kept == Triangle::upper ? binary(Op::lessEqual, row, column) : binary(Op::lessEqual, column, row);
    const Array half = select(isKept, in, filledLike(in, 0));
    return hasUnitDiagonal ? select(binary(Op::equal, row, column), filledLike(in, 1), half) : half;
}

}  // namespace kiln::ops
