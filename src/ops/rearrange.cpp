#include "ops/rearrange.hpp"

#include <optional>
#include <vector>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::IndexMap;
using core::Layout;
using core::Space;

Array rearrange(const Array& in, const Dims& dims, const Layout& layout) {
    if (in.isEmpty()) return Array::empty(in.type(), dims);
    return graph::rearrange(in, dims, Space::of(dims), IndexMap::of(layout));
}

/// For each coordinate along `axis`, the one that a shift brings there.
Array shiftedCoordinates(const Array& in, int axis, Index distance) {
    const Index extent = in.dims()[axis];
    const Type type = extent <= scalar::highest<scalar::s32>() ? Type::u32 : Type::u64;
    const Array coordinate = cast(coordinates(*in.device(), in.dims(), axis), type);
    const auto plus = [&](Index offset) {
        return binary(Op::add, coordinate, constantLike(coordinate, Scalar(scalar::s64{offset}).as(type)));
    };
    // Unsigned, the first wraps to a huge number where it would be negative: a modulo without a division.
    return binary(Op::min, plus(-distance), plus(extent - distance));
}

Dims joinedDims(int axis, std::span<const Array> parts) {
    const Array& first = parts.front();
    Dims dims = first.dims().with(axis, 0);
    for (const Array& part : parts) {
        if (part.type() != first.type()) {
            fail(Status::argument, "types differ: one input is ", first.type(), ", another is ", part.type());
        }
        if (part.dims().with(axis, 0) != dims.with(axis, 0)) {
            fail(Status::size, "the inputs may differ only along axis ", axis, ": one is ", first.dims(),
                 ", another is ", part.dims());
        }
        dims[axis] += part.dims()[axis];
        checkDims(dims, "the joined shape");
    }
    return dims;
}

}  // namespace

Array reshape(const Array& in, const Dims& dims) {
    checkDims(dims);
    if (dims.elements() != in.elements()) {
        fail(Status::size, "element counts differ: in is ", in.dims(), ", dims is ", dims);
    }
    if (dims == in.dims()) return in;
    return in.isEmpty() ? Array::empty(in.type(), dims) : graph::view(in, dims, Layout::dense(dims));
}

Array flat(const Array& in) { return reshape(in, Dims(in.elements())); }

Array tile(const Array& in, const Dims& repeats) {
    checkDims(repeats, "the repeat count");
    Dims dims;
    Space space;
    IndexMap map;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (__builtin_mul_overflow(in.dims()[axis], repeats[axis], &dims[axis])) {
            fail(Status::size, "in is ", in.dims(), ", which is too large to repeat ", repeats, " times");
        }
        map.strides[space.rank] = in.dims().denseStrides()[axis];
        space.append(in.dims()[axis]);
        space.append(repeats[axis]);
    }
    checkDims(dims, "the tiled shape");
    if (dims == in.dims()) return in;
    return dims.elements() == 0 ? Array::empty(in.type(), dims) : graph::rearrange(in, dims, space, map);
}

Array reorder(const Array& in, const std::array<Index, maxDims>& order) {
    constexpr std::array names{"x", "y", "z", "w"};
    Dims dims;
    Layout layout;
    core::AxisSet taken;
    for (int axis = 0; axis < maxDims; ++axis) {
        const int source = checkAxis(order[axis], names[axis]);
        if (taken[source])
            fail(Status::size, names[axis], " is ", source, ", but that axis is already placed");
        taken.set(source);
        dims[axis] = in.dims()[source];
        layout.strides[axis] = in.dims().denseStrides()[source];
    }
    return layout.isContiguous(dims) ? reshape(in, dims) : rearrange(in, dims, layout);
}

Array transpose(const Array& in, bool conjugate) {
    const Array swapped = reorder(in, {1, 0, 2, 3});
    return conjugate ? unary(Op::conj, swapped) : swapped;
}

Array flip(const Array& in, Index axis) {
    const int flipped = checkAxis(axis);
    Layout layout = Layout::dense(in.dims());
    layout.offset = (in.dims()[flipped] - 1) * layout.strides[flipped];
    layout.strides[flipped] *= -1;
    return in.dims()[flipped] == 1 ? in : rearrange(in, in.dims(), layout);
}

Array shift(const Array& in, const std::array<Index, maxDims>& distances) {
    if (in.isEmpty()) return in;
    graph::Coordinates sources;
    for (int axis = 0; axis < maxDims; ++axis) {
        const Index extent = in.dims()[axis];
        const Index distance = (distances[axis] % extent + extent) % extent;
        if (distance != 0) sources[axis] = shiftedCoordinates(in, axis, distance);
    }
    const bool moves = std::ranges::any_of(sources, &std::optional<Array>::has_value);
    return moves ? graph::gather(in, in.dims(), sources) : in;
}

Array join(Index axis, std::span<const Array> parts) {
    const int joined = checkAxis(axis);
    if (parts.empty()) fail(Status::argument, "there are no inputs");
    std::vector<Array> filled;
    std::ranges::copy_if(parts, std::back_inserter(filled),
                         [](const Array& part) { return !part.isEmpty(); });
    if (filled.size() <= 1) return filled.empty() ? parts.front() : filled.front();

    const Dims dims = joinedDims(joined, filled);
    std::vector<Array*> operands;
    operands.reserve(filled.size());
    for (Array& part : filled) operands.push_back(&part);
    Array out = Array::allocate(*colocate(operands), filled.front().type(), dims);
    Layout region = Layout::dense(dims);
    for (const Array& part : filled) {
        out.assign(region, part);
        region.offset += part.dims()[joined] * region.strides[joined];
    }
    return out;
}

}  // namespace kiln::ops
