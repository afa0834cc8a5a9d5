#include "ops/index.hpp"

#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/region.hpp"

namespace kiln::ops {
namespace {

constexpr int roundsAxis = maxDims - 1;

/// The mask, if the selection is just one with an element for each of `in`, in the shape of `in`.
std::optional<Array> wholeMask(const Array& in, const Selection& selection) {
    const auto* mask = selection.size() == 1 ? std::get_if<Array>(&selection.front()) : nullptr;
    if (mask == nullptr || mask->type() != Type::b8 || mask->elements() != in.elements() || in.isEmpty()) {
        return std::nullopt;
    }
    return reshape(*mask, in.dims());
}

Array read(const Array& in, const Region& region) {
    const std::optional<int> batchAxis = region.batchAxis();
    return batchAxis ? swapAxes(region.read(in), *batchAxis, roundsAxis) : region.read(in);
}

/// A vector takes any vector of its length, and anything takes one element.
bool fits(const Dims& part, const Dims& value) {
    return value == part || value.elements() == 1 ||
           (value.elements() == part.elements() && vectorAxis(part) && vectorAxis(value));
}

/// In a gfor, `value` has something that fits for each round, or one for all of them.
std::optional<Array> fitToRounds(const Dims& part, int batchAxis, const Array& value) {
    const Dims& given = value.dims();
    if (given == part.with(batchAxis, 1)) return stretch(value, part);

    Dims swapped = part;
    std::swap(swapped[batchAxis], swapped[roundsAxis]);
    const Dims round = given.with(roundsAxis, 1);
    const Index rounds = given[roundsAxis];
    if ((rounds != 1 && rounds != part[batchAxis]) || !fits(swapped.with(roundsAxis, 1), round)) {
        return std::nullopt;
    }
    const Array turned = round.elements() == 1 ? value : reshape(value, swapped.with(roundsAxis, rounds));
    return swapAxes(stretch(turned, swapped), batchAxis, roundsAxis);
}

Array fitTo(const Region& region, const Array& value, bool isLinear) {
    const Dims& part = region.dims();
    if (const std::optional<int> batchAxis = region.batchAxis()) {
        if (const std::optional<Array> fitted = fitToRounds(part, *batchAxis, value)) return *fitted;
    }
    if (!fits(part, isLinear ? Dims(value.elements()) : value.dims())) {
        fail(Status::size, "shapes differ: the indexed part of lhs is ", part, ", rhs is ", value.dims());
    }
    return value.elements() == 1 ? stretch(value, part) : reshape(value, part);
}

Array castToAssign(const Array& value, Type type) {
    if (isComplex(type) != isComplex(value.type())) {
        fail(Status::type, "real and complex do not mix: lhs is ", type, ", rhs is ", value.type());
    }
    return cast(value, type);
}

}  // namespace

Array pick(const Array& in, const Selection& selection) {
    if (std::optional<Array> mask = wholeMask(in, selection)) {
        Array values = in;
        colocate({&values, &*mask});
        return flatAlong(core::compact(*mask, values), vectorAxis(in.dims()).value_or(0));
    }
    const Region region(in.dims(), selection);
    return region.isBox() ? read(in, region) : storedIfSmall(read(in, region), in);
}

Array lookup(const Array& in, const Array& indices, Index axis) {
    checkVector(indices, "indices");
    return storedIfSmall(Region(in.dims(), checkAxis(axis), indices).read(in), in);
}

void assign(Array& target, const Selection& selection, const Array& value, std::optional<Op> op) {
    if (value.isEmpty() && !op) return;
    // One value for all of a mask needs neither positions nor a wait for their count.
    if (const auto mask = value.elements() == 1 ? wholeMask(target, selection) : std::nullopt) {
        const Array written = castToAssign(op ? binary(*op, target, value) : value, target.type());
        return overwrite(target, select(*mask, written, target));
    }
    const Region region(target.dims(), selection);
    // One handle for all steps: a second would stay pending, and so keep `target` shared.
    Array written = op ? binary(*op, read(target, region), value) : value;
    if (written.isEmpty()) return;
    written = fitTo(region, castToAssign(written, target.type()), selection.size() == 1);
    region.write(target, written);
}

void assign(Array& target, const Selection& selection, const Scalar& value, std::optional<Op> op) {
    // There is nothing to write to, but the indices may still be wrong.
    if (target.isEmpty()) return void(Region(target.dims(), selection));
    const Type type = op ? typeBeside(target.type()) : target.type();
    assign(target, selection, core::graph::constant(*target.device(), convert(value, type), Dims()), op);
}

}  // namespace kiln::ops
