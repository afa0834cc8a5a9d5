#include "ops/index.hpp"

#include <cmath>
#include <iomanip>

#include "core/graph.hpp"
#include "ops/arith.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

struct Progression {
    Index first;
    Index step;
    Index count;
};

/// Some elements of an array: their shape, and their dense positions in it.
struct Region {
    Dims dims;
    core::Layout layout;
};

template <class... Cause>
[[noreturn]] void refuse(Status status, const Sequence& sequence, int axis, const Cause&... cause) {
    const auto [begin, end, step] = sequence;
    const auto allDigits = std::setprecision(17);
    const std::string index = begin == end
                                  ? core::concat(allDigits, begin)
                                  : core::concat(allDigits, "seq(", begin, ", ", end, ", ", step, ")");
    fail(status, "index ", axis, " is ", index, ", which ", cause...);
}

Progression resolve(const Sequence& sequence, Index extent, int axis) {
    const auto [begin, end, step] = sequence;
    if (begin == 1 && end == 1 && step == 0) return {0, 1, extent};
    if (!std::isfinite(begin) || !std::isfinite(end) || !std::isfinite(step)) {
        refuse(Status::argument, sequence, axis, "is not finite");
    }
    const auto length = static_cast<double>(extent);
    const double first = std::trunc(begin < 0 ? begin + length : begin);
    const double bound = std::trunc(end < 0 ? end + length : end);
    if (first < 0 || first >= length || bound < 0) {
        refuse(Status::size, sequence, axis, "is out of range for an extent of ", extent);
    }
    if (first == bound) return {static_cast<Index>(first), 1, 1};
    if (step != std::trunc(step)) refuse(Status::argument, sequence, axis, "has a fractional step");
    if ((bound - first) * step <= 0) refuse(Status::argument, sequence, axis, "never steps towards its end");

    const double steps = std::floor((bound - first) / step);
    if (first + steps * step >= length) {
        refuse(Status::size, sequence, axis, "is out of range for an extent of ", extent);
    }
    return {static_cast<Index>(first), steps > 0 ? static_cast<Index>(step) : 1,
            static_cast<Index>(steps) + 1};
}

Region regionOf(const Dims& dims, std::span<const Sequence> sequences) {
    if (sequences.empty() || sequences.size() > maxDims) {
        fail(Status::argument, "ndims is ", sequences.size(), ", but an array takes 1 to 4 indices");
    }
    Region region{dims, core::Layout::dense(dims)};
    for (int axis = 0; axis < std::ssize(sequences); ++axis) {
        const Progression along = resolve(sequences[axis], dims[axis], axis);
        region.dims[axis] = along.count;
        region.layout.offset += along.first * region.layout.strides[axis];
        region.layout.strides[axis] *= along.step;
    }
    return region;
}

/// The only axis longer than 1, or else -1; 0 for one element.
int vectorAxis(const Dims& dims) {
    const int last = std::max(dims.rank() - 1, 0);
    return dims[last] == dims.elements() ? last : -1;
}

Region linearRegionOf(const Dims& dims, const Sequence& sequence) {
    const Progression along = resolve(sequence, dims.elements(), 0);
    const int axis = std::max(vectorAxis(dims), 0);
    Region region{Dims().with(axis, along.count), {along.first, {}}};
    region.layout.strides[axis] = along.step;
    return region;
}

Array slice(const Array& in, const Region& region) {
    if (region.dims.elements() == 0) return Array::empty(in.type(), region.dims);
    return core::graph::view(in, region.dims, region.layout);
}

/// A vector takes any vector of its length, and anything takes one element.
Array fitTo(const Dims& dims, const Array& value) {
    if (value.dims() == dims) return value;
    if (value.elements() == 1) return tile(value, dims);
    if (value.elements() != dims.elements() || vectorAxis(dims) < 0 || vectorAxis(value.dims()) < 0) {
        fail(Status::size, "shapes differ: the indexed part of lhs is ", dims, ", rhs is ", value.dims());
    }
    return reshape(value, dims);
}

void assign(Array& target, const Region& region, Array value) {
    if (isComplex(target.type()) != isComplex(value.type())) {
        fail(Status::type, "real and complex do not mix: lhs is ", target.type(), ", rhs is ", value.type());
    }
    value = cast(fitTo(region.dims, value), target.type());
    colocate({&target, &value});
    if (!value.isEmpty()) target.assign(region.layout, value);
}

}  // namespace

Array slice(const Array& in, std::span<const Sequence> sequences) {
    return slice(in, regionOf(in.dims(), sequences));
}

Array sliceLinear(const Array& in, const Sequence& sequence) {
    return slice(in, linearRegionOf(in.dims(), sequence));
}

void assign(Array& target, std::span<const Sequence> sequences, const Array& value) {
    if (!value.isEmpty()) assign(target, regionOf(target.dims(), sequences), value);
}

void assignLinear(Array& target, const Sequence& sequence, const Array& value) {
    if (value.isEmpty()) return;
    const Region region = linearRegionOf(target.dims(), sequence);
    assign(target, region, value.elements() == region.dims.elements() ? flat(value) : value);
}

}  // namespace kiln::ops
