#include "ops/user_operator.hpp"

#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "core/sinks.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

using Writes = core::ScanWith::Writes;

constexpr std::size_t maxMembers = 16;
/// A GPU keeps a state for each thread of a block in shared memory.
constexpr Index maxStateBytes = 128;

/// Brings the members, and `other`, to one device, and the members to one shape, which it returns.
Dims unite(Tuple& members, const char* name, Array* other = nullptr) {
    if (members.empty() || members.size() > maxMembers)
        fail(Status::argument, name, " has ", members.size(), " arrays, but must have 1 to ", maxMembers);
    Dims dims;
    Index bytes = 0;
    std::vector<Array*> operands;
    for (Array& member : members) {
        for (int axis = 0; axis < maxDims; ++axis) {
            const Index extent = member.dims()[axis];
            if (extent != 1 && dims[axis] != 1 && extent != dims[axis]) {
                fail(Status::size, "shapes differ: array ", operands.size(), " of ", name, " is ",
                     member.dims(), ", those before it are ", dims);
            }
            if (extent != 1) dims[axis] = extent;
        }
        const auto size = static_cast<Index>(sizeOf(member.type()));
        bytes = core::roundUp(bytes, size) + size;
        operands.push_back(&member);
    }
    if (bytes > maxStateBytes)
        fail(Status::size, name, " has ", bytes, " bytes an element, as a struct, but may have ",
             maxStateBytes);
    checkDims(dims, "the broadcast shape");
    if (other != nullptr) operands.push_back(other);
    colocate(operands);
    for (Array& member : members)
        member = dims.elements() == 0 ? Array::empty(member.type(), dims) : stretch(member, dims);
    return dims;
}

int axisOf(const Dims& dims, Index axis) { return axis == -1 ? firstLongAxis(dims) : checkAxis(axis); }

Tuple emptyLike(const Tuple& members, const Dims& dims) {
    Tuple empty;
    for (const Array& member : members) empty.push_back(Array::empty(member.type(), dims));
    return empty;
}

Tuple checkedCall(const UserOperator& combine, const Tuple& left, const Tuple& right) {
    Tuple results = combine(left, right);
    if (results.size() != left.size())
        fail(Status::argument, "op returns ", results.size(), " arrays for a tuple of ", left.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
        const std::string which = results.size() > 1 ? core::concat(" for array ", i) : "";
        if (results[i].type() != left[i].type())
            fail(Status::type, "op returns ", results[i].type(), which, ", but must keep the type ",
                 left[i].type());
        if (results[i].dims() != Dims())
            fail(Status::size, "op returns ", results[i].dims(), which, ", but must return one element");
        Array model = left[i];
        colocate({&model, &results[i]});
    }
    return results;
}

Tuple run(const UserOperator& combine, const Tuple& members, int axis, Writes writes, Index length) {
    core::Device& device = *members[0].device();
    std::array<Tuple, 2> sides;
    core::TracedOperator traced;
    for (Tuple& side : sides) {
        for (const Array& member : members) side.push_back(core::graph::argument(device, member.type()));
        traced.arguments.insert(traced.arguments.end(), side.begin(), side.end());
    }
    {
        const core::ActiveScope scope(device.backendId(), device.ordinal());  // for the operator's constants
        traced.results = checkedCall(combine, sides[0], sides[1]);
    }
    return core::scanWith(traced, members, axis, writes, length);
}

/// An operator on a tag and a tuple. The tag is twice the runs that end in a stretch, plus 1 if one does at
/// its last element; the tuple is the result of that element's run.
UserOperator inRuns(const UserOperator& combine) {
    return [&combine](const Tuple& left, const Tuple& right) {
        Tuple results =
            checkedCall(combine, {left.begin() + 1, left.end()}, {right.begin() + 1, right.end()});
        const Array restarts = isNonzero(left[0] & 1) | (right[0] > (right[0] & 1) * 3);
        for (std::size_t i = 0; i < results.size(); ++i)
            results[i] = select(restarts, right[i + 1], results[i]);
        results.insert(results.begin(), (left[0] & -2) + right[0]);
        return results;
    };
}

/// Stored, since two kernels read it. `keys` is a column.
Array endsOfRuns(const Array& keys) {
    const Index pairs = keys.elements() - 1;
    Array ends = Array::allocate(*keys.device(), Type::b8, keys.dims());
    if (pairs > 0)
        ends.assign({0, {1}}, binary(Op::notEqual, slices(keys, 0, 0, pairs), slices(keys, 0, 1, pairs)));
    ends.assign({pairs, {1}}, core::graph::constant(*keys.device(), Scalar(scalar::b8{1}), Dims()));
    return ends;
}

}  // namespace

Tuple scanWith(const UserOperator& combine, Tuple in, Index axis) {
    const Dims dims = unite(in, "in");
    const int along = axisOf(dims, axis);
    return dims.elements() == 0 ? in : run(combine, in, along, Writes::everyPoint, dims[along]);
}

Tuple reduceWith(const UserOperator& combine, Tuple in, Index axis) {
    const Dims dims = unite(in, "in");
    const int along = axisOf(dims, axis);
    if (dims.with(along, 1).elements() == 0) return emptyLike(in, dims.with(along, 1));
    if (dims[along] == 0)
        fail(Status::size, "in is ", dims, ", and op has no identity to give for a line of no elements");
    return run(combine, in, along, Writes::lastPoint, 1);
}

TupleGroups reduceByKeyWith(const UserOperator& combine, Array keys, Tuple values, Index axis) {
    const Dims dims = unite(values, "vals", &keys);
    const int along = axisOf(dims, axis);
    if (keys.isEmpty() && dims.elements() == 0) return {keys, values};
    if (isFloating(keys.type())) fail(Status::type, "keys is ", keys.type(), ", but must be an integer type");
    checkKeysCover(keys, dims, along);

    keys = flat(keys);
    const Array ends = endsOfRuns(keys);
    const Array runKeys = core::compact(ends, keys);
    const Index runs = runKeys.elements();
    if (dims.elements() == 0) return {runKeys, emptyLike(values, dims.with(along, runs))};
    const Type tag = runs <= scalar::highest<scalar::s32>() ? Type::u32 : Type::u64;
    values.insert(values.begin(), cast(stretch(flatAlong(ends, along), dims), tag) * 3);
    return {runKeys, run(inRuns(combine), values, along, Writes::tagged, runs)};
}

}  // namespace kiln::ops
