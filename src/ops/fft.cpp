#include "ops/fft.hpp"

#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/matrices.hpp"

namespace kiln::ops {
namespace {

Array transform(const Array& in, Index rows, Index columns) {
    const Type type = promote(in.type(), Type::c32);
    const core::Transform shape{type, in.dims().with(0, rows).with(1, columns), 2};
    if (type == in.type() && shape.dims == in.dims() && shape.length() > 1) {
        const core::Storage source = in.storage();
        if (source.layout.isContiguous(in.dims())) {
            Array out = Array::allocate(*in.device(), type, in.dims());
            libraryOf(in).fft(shape, source.data(), out.storage().data());
            return out;
        }
    }
    // Anything else needs a copy, and that is then transformed where it lies.
    Array out = resized(toComplex(in), rows, columns);
    if (shape.length() > 1) libraryOf(in).fft(shape, out.storage().data(), out.storage().data());
    return out;
}

}  // namespace

Array fft2(const Array& in, double factor, Index rows, Index columns) {
    if (rows < 0 || columns < 0)
        fail(Status::size, "odim0 is ", rows, " and odim1 is ", columns, ", but a size cannot be negative");
    if (in.isEmpty()) return in;
    if (in.dims().rank() < 2) fail(Status::size, "in is ", in.dims(), ", but must have at least two axes");
    if (!isFloating(in.type()) || in.type() == Type::f16) {
        fail(Status::type, "in is ", in.type(), ", but must be f32, f64, c32 or c64");
    }
    const bool resizes = rows > 0 && columns > 0;
    if (resizes) checkDims(in.dims().with(0, rows).with(1, columns), "the padded shape");

    Array out = resizes ? transform(in, rows, columns) : transform(in, in.dims()[0], in.dims()[1]);
    return factor == 1 ? out : binary(Op::mul, out, filledLike(out, factor));
}

}  // namespace kiln::ops
