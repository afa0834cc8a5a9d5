#include "ops/rearrange.hpp"

#include <optional>
#include <vector>

#include "core/graph.hpp"
#include "core/sinks.hpp"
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

/// For each coordinate along `axis` of `dims`, the one that it repeats if `in` begins at `start` and recurs.
Array periodicCoordinates(const Array& in, const Dims& dims, int axis, Index start) {
    constexpr Index fewPeriods = 3;
    const Index period = in.dims()[axis];
    const Index first = (period - start % period) % period;
    Array nearest = coordinates(*in.device(), dims, axis, first);
    if (first + dims[axis] > fewPeriods * period)
        return binary(Op::mod, nearest, filledLike(nearest, period));
    // Unsigned, one period too many wraps to a huge number: a modulo without a division.
    for (Index next = first - period; next + dims[axis] > 0; next -= period) {
        nearest = binary(Op::min, nearest, coordinates(*in.device(), dims, axis, next));
    }
    return nearest;
}

/// The same for any border. Zeros take the place of whatever is read for them, so there any element will do.
Array borderCoordinates(const Array& in, const Dims& dims, int axis, Index start, Border border) {
    if (border == Border::periodic) return periodicCoordinates(in, dims, axis, start);
    const Index extent = in.dims()[axis];
    if (border == Border::mirror) {
        const Index period = std::max<Index>(2 * (extent - 1), 1);
        const Array own = cast(coordinates(*in.device(), dims, axis), Type::s64);
        const Array shifted = binary(Op::add, own, filledLike(own, period - start % period));
        const Array phase = binary(Op::mod, shifted, filledLike(own, period));
        return binary(Op::min, phase, binary(Op::sub, filledLike(own, period), phase));
    }
    Array own = coordinates(*in.device(), dims, axis, -start);
    if (border != Border::zero) own = cast(own, own.type() == Type::u32 ? Type::s32 : Type::s64);
    if (border == Border::symmetric) return binary(Op::mirror, own, filledLike(own, extent));
    if (border == Border::clamp) own = binary(Op::max, own, filledLike(own, 0));
    return binary(Op::min, own, filledLike(own, extent - 1));
}

Dims paddedDims(const Dims& in, const Margins& before, const Margins& after) {
    Dims dims;
    for (int axis = 0; axis < maxDims; ++axis) dims[axis] = before[axis] + in[axis] + after[axis];
    checkDims(dims, "the padded shape");
    return dims;
}

Array pad(const Array& in, const Margins& before, const Margins& after, Border border, const Scalar& fill) {
    const Dims dims = paddedDims(in.dims(), before, after);
    if (in.isEmpty() || dims == in.dims()) return in;
    graph::Coordinates sources;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (dims[axis] != in.dims()[axis])
            sources[axis] = borderCoordinates(in, dims, axis, before[axis], border);
    }
    Array padded = graph::gather(in, dims, sources);
    if (border != Border::zero) return padded;

    for (int axis = 0; axis < maxDims; ++axis) {
        if (!sources[axis]) continue;
        const Array own = coordinates(*in.device(), dims, axis, -before[axis]);
        padded =
            select(binary(Op::less, own, filledLike(own, in.dims()[axis])), padded, filledLike(padded, fill));
    }
    return padded;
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

Array flatAlong(const Array& in, int axis) { return reshape(in, Dims().with(axis, in.elements())); }

Array slices(const Array& in, int axis, Index first, Index count) {
    Layout layout = Layout::dense(in.dims());
    layout.offset = first * layout.strides[axis];
    return graph::view(in, in.dims().with(axis, count), layout);
}

Array stretch(const Array& in, const Dims& dims) {
    if (in.dims() == dims) return in;
    if (dims.elements() == 0) return Array::empty(in.type(), dims);
    return graph::rearrange(in, dims, Space::of(dims), Space::of(in.dims()).denseMap());
}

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

Array swapAxes(const Array& in, int first, int second) {
    std::array<Index, maxDims> order{0, 1, 2, 3};
    std::swap(order[first], order[second]);
    return reorder(in, order);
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
        const Index distance = distances[axis] % in.dims()[axis];
        if (distance != 0) sources[axis] = periodicCoordinates(in, in.dims(), axis, distance);
    }
    const bool moves = std::ranges::any_of(sources, &std::optional<Array>::has_value);
    return moves ? graph::gather(in, in.dims(), sources) : in;
}

Array takeAlong(const Array& in, int axis, const Array& positions) {
    const Dims dims = in.dims().with(axis, positions.dims()[axis]);
    if (dims.elements() == 0) return Array::empty(in.type(), dims);
    graph::Coordinates coordinates;
    coordinates[axis] = positions;
    return graph::gather(in, dims, coordinates);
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
    core::Device& device = *colocate(operands);
    // A kernel for each longer list would cost more to compile than it saves.
    constexpr std::size_t mostInOneKernel = 4;
    const auto isLikeFirst = [&](const Array& part) { return part.dims() == filled.front().dims(); };
    if (filled.size() <= mostInOneKernel && std::ranges::all_of(filled, isLikeFirst))
        return core::storeEndToEnd(joined, filled);

    Array out = Array::allocate(device, filled.front().type(), dims);
    Layout region = Layout::dense(dims);
    for (const Array& part : filled) {
        out.assign(region, part);
        region.offset += part.dims()[joined] * region.strides[joined];
    }
    return out;
}

Array pad(const Array& in, const Margins& before, const Margins& after, Border border) {
    return pad(in, before, after, border, Scalar(0));
}

Array pad(const Array& in, const Margins& before, const Margins& after, const Scalar& fill) {
    return pad(in, before, after, Border::zero, fill);
}

}  // namespace kiln::ops
