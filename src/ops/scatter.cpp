#include "ops/scatter.hpp"

#include "ops/arith.hpp"
#include "ops/rearrange.hpp"
#include "ops/region.hpp"

namespace kiln::ops {
namespace {

/// Where each slice is one element, the values may have any shape, as the indices may.
Array fitTo(const Dims& slices, int axis, const Array& values) {
    if (values.elements() == 1) return stretch(values, slices);
    const bool isList = slices.elements() == slices[axis] && values.elements() == slices[axis];
    if (!isList && values.dims() != slices) {
        fail(Status::size, "values is ", values.dims(), ", but must be one element, or ", slices,
             ": a slice along axis ", axis, " for each index");
    }
    return reshape(values, slices);
}

}  // namespace

Array scatter(const Array& in, const Array& indices, const Array& values, core::Combiner combiner,
              Index axis) {
    const int along = checkAxis(axis);
    const Type type = in.type();
    const Region region(in.dims(), along, indices);
    if (indices.isEmpty() && values.elements() <= 1) return in;
    if (in.dims()[along] == 0 && !indices.isEmpty()) {
        fail(Status::size, "in is ", in.dims(), ", so it has no slice along axis ", along,
             " to combine into");
    }
    if (isComplex(values.type()) && !isComplex(type)) {
        fail(Status::type, "values is ", values.type(), ", but in is real: ", type);
    }
    const Type working = core::scatters(combiner, type) ? type : info(type).sum;
    if (!core::scatters(combiner, working)) {
        fail(Status::type, "in is ", type, ", but min and max take only real numbers");
    }
    const Array fitted = fitTo(region.dims(), along, cast(cast(values, computedIn(type)), working));
    Array out = cast(in, working).copy();
    region.write(out, fitted, combiner);
    return cast(out, type);
}

}  // namespace kiln::ops
