#include "ops/region.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "core/sinks.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/rearrange.hpp"
#include "ops/scan.hpp"

namespace kiln::ops {
namespace {

using core::Layout;
using core::graph::Coordinates;

struct Progression {
    Index first;
    Index step;
    Index count;
};

template <class... Cause>
[[noreturn]] void refuse(Status status, const Sequence& sequence, int number, const Cause&... cause) {
    const auto [begin, end, step, isBatch] = sequence;
    const auto allDigits = std::setprecision(17);
    const std::string index = begin == end
                                  ? core::concat(allDigits, begin)
                                  : core::concat(allDigits, "seq(", begin, ", ", end, ", ", step, ")");
    fail(status, "index ", number, " is ", index, ", which ", cause...);
}

Progression resolve(const Sequence& sequence, Index extent, int number) {
    const auto [begin, end, step, isBatch] = sequence;
    if (begin == 1 && end == 1 && step == 0) return {0, 1, extent};
    if (!std::isfinite(begin) || !std::isfinite(end) || !std::isfinite(step)) {
        refuse(Status::argument, sequence, number, "is not finite");
    }
    const auto length = static_cast<double>(extent);
    const double first = std::trunc(begin < 0 ? begin + length : begin);
    const double bound = std::trunc(end < 0 ? end + length : end);
    if (first < 0 || first >= length || bound < 0) {
        refuse(Status::size, sequence, number, "is out of range for an extent of ", extent);
    }
    if (first == bound) return {static_cast<Index>(first), 1, 1};
    if (step != std::trunc(step)) refuse(Status::argument, sequence, number, "has a fractional step");
    if ((bound - first) * step <= 0)
        refuse(Status::argument, sequence, number, "never steps towards its end");

    const double steps = std::floor((bound - first) / step);
    if (first + steps * step >= length) {
        refuse(Status::size, sequence, number, "is out of range for an extent of ", extent);
    }
    return {static_cast<Index>(first), steps > 0 ? static_cast<Index>(step) : 1,
            static_cast<Index>(steps) + 1};
}

/// The narrowest signed type that counts this far.
Type typeToHold(Index count) { return count <= scalar::highest<scalar::s32>() ? Type::s32 : Type::s64; }

/// Positions of any real type as integers below `extent`.
Array broughtInRange(const Array& indices, Index extent) {
    const Type given = indices.type();
    const Type signedType = sizeOf(given) > sizeOf(Type::s32) ? Type::s64 : typeToHold(extent);
    const Array whole = cast(indices, isFloating(given) ? signedType : promote(given, signedType));
    return binary(Op::mirror, whole, filledLike(whole, extent));
}

void colocate(std::initializer_list<Array*> arrays, Coordinates& coordinates) {
    boost::container::static_vector<Array*, maxDims + 2> operands(arrays);
    for (std::optional<Array>& along : coordinates) {
        if (along) operands.push_back(&*along);
    }
    ops::colocate(std::span(operands.data(), operands.size()));
}

}  // namespace

Region::Region(const Dims& whole) : dims_(whole), box_(whole), layout_(Layout::dense(whole)) {}

Region::Region(const Dims& whole, const Selection& selection) : Region(whole) {
    int firstAxis = 0;
    if (selection.size() == 1) {
        firstAxis = vectorAxis(whole).value_or(0);
        *this = Region(Dims().with(firstAxis, whole.elements()));
    }
    for (int number = 0; number < std::ssize(selection); ++number) {
        std::visit([&](const auto& subscript) { narrow(firstAxis + number, subscript, number); },
                   selection[number]);
    }
}

Region::Region(const Dims& whole, int axis, const Array& indices) : Region(whole) {
    if (isComplex(indices.type()) || indices.type() == Type::b8) {
        fail(Status::argument, "indices is ", indices.type(), ", but must be integer or real floating-point");
    }
    narrow(axis, indices, 0);
}

void Region::narrow(int axis, const Sequence& sequence, int number) {
    const auto [first, step, count] = resolve(sequence, box_[axis], number);
    layout_.offset += first * layout_.strides[axis];
    layout_.strides[axis] *= step;
    dims_[axis] = box_[axis] = count;
    if (!sequence.isBatch) return;
    if (!batchAxis_) {
        batchAxis_ = axis;
        return;
    }
    // Each round takes one position from both sequences, as in a(i, i).
    if (count != dims_[*batchAxis_]) {
        refuse(Status::size, sequence, number, "has ", count, " rounds where another has ",
               dims_[*batchAxis_]);
    }
    layout_.strides[*batchAxis_] += layout_.strides[axis];
    dims_[axis] = box_[axis] = 1;
}

void Region::narrow(int axis, const Array& indices, int number) {
    if (isComplex(indices.type())) {
        fail(Status::argument, "index ", number, " is ", indices.type(), ", but an index array must be real");
    }
    const bool isMask = indices.type() == Type::b8;
    const Array positions = isMask ? where(indices) : indices;
    dims_[axis] = box_[axis] == 0 ? 0 : positions.elements();
    checkDims(dims_, "the indexed part");
    if (dims_[axis] == 0) return;

    const Array line = flatAlong(positions, axis);
    const bool isMaskThatFits = isMask && indices.elements() <= box_[axis];
    coordinates_[axis] = isMaskThatFits ? line : broughtInRange(line, box_[axis]);
    areDistinct_ = areDistinct_ && isMaskThatFits;
}

bool Region::isBox() const { return std::ranges::none_of(coordinates_, &std::optional<Array>::has_value); }

Array Region::read(Array whole) const {
    if (dims_.elements() == 0) return Array::empty(whole.type(), dims_);
    if (isBox()) return core::graph::view(whole, box_, layout_);
    Coordinates coordinates = coordinates_;
    colocate({&whole}, coordinates);
    const bool isWhole = box_ == whole.dims() && layout_.isContiguous(box_);
    return core::graph::gather(isWhole ? whole : core::graph::view(whole, box_, layout_), dims_, coordinates);
}

void Region::write(Array& whole, Array values, std::optional<core::Combiner> combiner) const {
    if (dims_.elements() == 0) return;
    Coordinates coordinates = coordinates_;
    colocate({&whole, &values}, coordinates);

    Layout affine = layout_;
    std::optional<Array> offsets;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (!coordinates[axis]) continue;
        Array term = cast(*coordinates[axis], typeToHold(whole.elements()));
        const Index stride = std::exchange(affine.strides[axis], 0);
        if (stride != 1) term = binary(Op::mul, term, filledLike(term, stride));
        offsets = offsets ? binary(Op::add, *offsets, term) : term;
    }
    if (!offsets) return whole.assign(affine, values);
    const core::Destinations destinations{affine, stretch(*offsets, dims_), areDistinct_};
    whole.update([&](Array& dense) { core::scatter(dense, destinations, values, combiner); });
}

}  // namespace kiln::ops
