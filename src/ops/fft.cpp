#include "ops/fft.hpp"

#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/matrices.hpp"

namespace kiln::ops {
namespace {

Array transform(const Array& in, const Dims& dims, int rank) {
    const Type type = promote(in.type(), Type::c32);
    const core::Transform shape{type, dims, rank};
    if (type == in.type() && shape.dims == in.dims() && shape.length() > 1) {
        const core::Storage source = in.storage();
        if (source.layout.isContiguous(in.dims())) {
            Array out = Array::allocate(*in.device(), type, in.dims());
            libraryOf(in).fft(shape, source.data(), out.storage().data());
            return out;
        }
    }
    // Anything else needs a copy, and that is then transformed where it lies.
    Array out = resized(toComplex(in), dims);
    if (shape.length() > 1) libraryOf(in).fft(shape, out.storage().data(), out.storage().data());
    return out;
}

}  // namespace

Array fft(const Array& in, double factor, std::initializer_list<Index> sizes) {
    int rank = 0;
    Dims padded = in.dims();
    for (const Index size : sizes) {
        if (size < 0) fail(Status::size, "odim", rank, " is ", size, ", but a size cannot be negative");
        padded[rank++] = size;
    }
    if (in.isEmpty()) return in;
    if (in.dims().rank() < rank)
        fail(Status::size, "in is ", in.dims(), ", but must have at least ", rank, " axes");
    if (!isFloating(in.type()) || in.type() == Type::f16) {
        fail(Status::type, "in is ", in.type(), ", but must be f32, f64, c32 or c64");
    }
    const bool resizes = std::min(sizes) > 0;
    if (resizes) checkDims(padded, "the padded shape");

    Array out = transform(in, resizes ? padded : in.dims(), rank);
    return factor == 1 ? out : binary(Op::mul, out, filledLike(out, factor));
}

}  // namespace kiln::ops
