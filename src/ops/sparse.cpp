#include "ops/sparse.hpp"

#include <algorithm>

#include "core/exchange.hpp"
#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "core/sinks.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/scan.hpp"
#include "ops/search.hpp"
#include "ops/sort.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// One more offset than this still has an s32 position.
constexpr Index largestCount = 0x7fffffff - 1;
constexpr std::array indexNames{"rowIdx", "colIdx"};

/// The axis along which the entries of a line run.
int minorAxis(Format format) { return format == Format::csr ? 1 : 0; }
bool hasOffsets(Format format, int axis) { return format != Format::coo && axis != minorAxis(format); }
const Array& indicesOf(const Sparse& in, int axis) { return axis == 0 ? in.rows : in.columns; }
Type placeType(const Dims& dims) {
    return dims.elements() <= scalar::highest<scalar::u32>() ? Type::u32 : Type::u64;
}

Index indexCount(Format format, const Dims& dims, int axis, Index entries) {
    return hasOffsets(format, axis) ? dims[axis] + 1 : entries;
}

Array zeros(core::Device& device, Type type, const Dims& dims) {
    return dims.elements() == 0 ? Array::empty(type, dims)
                                : graph::constant(device, Scalar(0).as(type), dims);
}

void checkShape(const Dims& dims, Index entries) {
    checkDims(dims, "the matrix");
    if (std::max({dims[0], dims[1], entries}) > largestCount || entries < 0) {
        fail(Status::size, "the matrix is ", dims, " with ", entries,
             " entries, but its indices are s32, so each of these must be 0 to ", largestCount);
    }
}

void checkValueType(Type type, const char* argument) {
    if (!isLapackType(type))
        fail(Status::type, argument, " is ", type, ", but a sparse matrix is f32, f64, c32 or c64");
}

void checkIndices(const Sparse& in, int axis) {
    const Array& indices = indicesOf(in, axis);
    const Index entries = in.values.elements();
    if (!hasOffsets(in.format, axis)) {
        if (entries == 0 || !holdsAny((indices < 0) | (indices >= in.dims[axis]))) return;
        fail(Status::argument, indexNames[axis], " holds an index outside the matrix, which is ", in.dims);
    }
    const Index lines = in.dims[axis];
    const Array position = coordinates(*indices.device(), indices.dims(), 0);
    const Array next = takeAlong(indices, 0, clamped(position + 1, 0, lines));
    if (holdsAny((next < indices) | (unary(Op::isZero, position) & isNonzero(indices)) |
                 ((position >= lines) & isNonzero(indices - entries)))) {
        fail(Status::argument, indexNames[axis], " must hold offsets that run from 0 to ", entries,
             ", the number of values, and never fall");
    }
}

bool ascendStrictly(const Array& places) {
    const Index pairs = places.elements() - 1;
    if (pairs < 1) return true;
    places.evaluate();
    return !holdsAny(slices(places, 0, 1, pairs) <= slices(places, 0, 0, pairs));
}

/// In memory of its own size that nobody can write, and aligned for any library.
Array owned(const Array& in) {
    if (in.isEmpty()) return Array::empty(in.type());
    const bool suits =
        isDenseAndAligned(in, core::SparseRows::alignment) && in.placement().isOwner && !in.isLocked();
    return suits ? core::frozen(flat(in)) : flat(in).copy();
}

}  // namespace

Sparse makeSparse(Format format, const Dims& dims, Array values, Array rows, Array columns) {
    checkValueType(values.type(), "values");
    checkShape(dims, values.elements());
    colocate({&values, &rows, &columns});
    Sparse matrix = Sparse{format, dims, values, rows, columns}.map(owned);
    for (const int axis : {0, 1}) {
        const Array& indices = indicesOf(matrix, axis);
        if (indices.type() != Type::s32)
            fail(Status::argument, indexNames[axis], " is ", indices.type(), ", but must be s32");
    }
    for (const int axis : {0, 1}) {
        const Index given = indicesOf(matrix, axis).elements();
        const Index wanted = indexCount(format, dims, axis, values.elements());
        if (given == wanted) continue;
        fail(Status::size, indexNames[axis], " has ", given, " elements, but needs ", wanted,
             hasOffsets(format, axis) ? ": an offset for each line, and one more" : ": one for each value");
    }
    // A matrix with no elements has no offsets worth reading, and callers leave them unset.
    if (dims.elements() == 0 && values.isEmpty())
        return assemble(format, dims, entriesOf(matrix, format), deviceOf(matrix));
    for (const int axis : {0, 1}) checkIndices(matrix, axis);
    const Array places = entriesOf(matrix, format).places;
    matrix.hasRepeats = !ascendStrictly(places) && !ascendStrictly(sort(places, 0));
    return matrix;
}

Sparse makeSparse(Format format, const Dims& dims, Type type, Index entries, const void* values,
                  const int* rows, const int* columns, core::Transfer transfer) {
    checkValueType(type, "type");
    checkShape(dims, entries);
    core::Device& device = core::activeDevice();
    const auto copyOf = [&](Type elementType, Index count, const void* data, const char* argument) {
        if (data == nullptr && entries > 0) fail(Status::argument, argument, " is null");
        return data == nullptr ? zeros(device, elementType, Dims(count))
                               : Array::copyOf(device, elementType, Dims(count), data, transfer);
    };
    Sparse matrix =
        makeSparse(format, dims, copyOf(type, entries, values, "values"),
                   copyOf(Type::s32, indexCount(format, dims, 0, entries), rows, indexNames[0]),
                   copyOf(Type::s32, indexCount(format, dims, 1, entries), columns, indexNames[1]));
    // The copies have been checked, and the user cannot change them. Taking over a block now means freeing
    // it.
    const auto release = [&](const Array& copy, const void* data) {
        if (transfer == core::Transfer::onDevice && data != nullptr)
            Array::adopt(device, copy.type(), copy.dims(), const_cast<void*>(data));
    };
    release(matrix.values, values);
    release(matrix.rows, rows);
    if (columns != rows) release(matrix.columns, columns);
    return matrix;
}

Sparse toSparse(const Array& dense, Format format) {
    if (dense.dims().rank() > 2) fail(Status::size, "dense is ", dense.dims(), ", but must be one matrix");
    checkValueType(dense.type(), "dense");
    const Dims dims(dense.dims()[0], dense.dims()[1]);
    if (dense.isEmpty())
        return assemble(format, dims, {Array::empty(Type::u32), dense}, core::activeDevice());
    const Array lines = (format == Format::csr ? transpose(dense) : dense).contiguous();
    const Array places = core::compact(isNonzero(lines), graph::positions(*dense.device(), lines.dims()));
    return assemble(format, dims, {places, takeAlong(flat(lines), 0, places)}, *dense.device());
}

Sparse convert(const Sparse& in, Format format) {
    if (format == in.format && !in.hasRepeats) return in;
    return assemble(format, in.dims, merged(entriesOf(in, format)), deviceOf(in));
}

Sparse cast(const Sparse& in, Type type) {
    checkValueType(type, "type");
    return in.withValues(cast(in.values, type));
}

Sparse transpose(const Sparse& in, bool conjugate) {
    const Format format = in.format == Format::csr   ? Format::csc
                          : in.format == Format::csc ? Format::csr
                                                     : Format::coo;
    return {format,
            Dims(in.dims[1], in.dims[0]),
            conjugate ? unary(Op::conj, in.values) : in.values,
            in.columns,
            in.rows,
            in.hasRepeats};
}

Array coordinatesOf(const Sparse& in, int axis) {
    const Array& indices = indicesOf(in, axis);
    if (!hasOffsets(in.format, axis)) return indices;
    const Index entries = in.values.elements();
    if (entries == 0) return Array::empty(Type::s32);
    // An entry's line is the number of lines that end at or before it.
    Array ends = zeros(*indices.device(), Type::s32, Dims(entries + 1));
    const Array offsets = slices(indices, 0, 1, in.dims[axis]);
    core::scatter(ends, {{}, offsets}, filledLike(offsets, 1), core::Combiner::Sum);
    return scan(Reduction::sum, slices(ends, 0, 0, entries), 0);
}

Entries entriesOf(const Sparse& in, Format format) {
    const int minor = minorAxis(format);
    const auto along = [&](int axis) { return cast(coordinatesOf(in, axis), placeType(in.dims)); };
    return {along(1 - minor) * in.dims[minor] + along(minor), in.values};
}

Entries merged(const Entries& entries) {
    if (ascendStrictly(entries.places)) return entries;
    const auto [places, values] = sortByKey(entries.places, entries.values, 0, Order::ascending);
    const auto [distinct, sums] = core::reduceByKey(core::Combiner::Sum, places, values, places.elements());
    return {distinct, sums};
}

Sparse assemble(Format format, const Dims& dims, const Entries& entries, core::Device& device) {
    checkShape(dims, entries.values.elements());
    const int minor = minorAxis(format);
    const Array line = cast(entries.places / dims[minor], Type::s32);
    std::array indices{line, line};
    indices[minor] = cast(entries.places % dims[minor], Type::s32);
    if (format != Format::coo) {
        const Array everyLine = cast(graph::positions(device, Dims(dims[1 - minor] + 1)), Type::s32);
        indices[1 - minor] = cast(searchSorted(line, everyLine), Type::s32);
    }
    return Sparse{format, dims, entries.values, indices[0], indices[1]}.map(owned);
}

core::Device& deviceOf(const Sparse& in) {
    return in.device() != nullptr ? *in.device() : core::activeDevice();
}

Array toDense(const Sparse& in) {
    Array dense = zeros(deviceOf(in), in.type(), in.dims);
    if (in.values.isEmpty()) return dense;
    // Adding up in the scatter would not give the same bits every time.
    const Entries entries = in.hasRepeats ? merged(entriesOf(in, Format::csc)) : entriesOf(in, Format::csc);
    core::scatter(dense, {{}, cast(entries.places, Type::s64), true}, entries.values);
    return dense;
}

}  // namespace kiln::ops
