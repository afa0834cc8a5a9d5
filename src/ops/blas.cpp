#include "ops/blas.hpp"

#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/matrices.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

using core::Matrices;

void checkSameType(const Array& lhs, const Array& rhs) {
    if (lhs.type() != rhs.type()) {
        fail(Status::differentTypes, "types differ: lhs is ", lhs.type(), ", rhs is ", rhs.type());
    }
}

Dims dimsAs(MatrixForm form, const Dims& dims) {
    return form == MatrixForm::plain ? dims : Dims(dims[1], dims[0], dims[2], dims[3]);
}

Dims productDims(const Array& lhs, const Array& rhs, MatrixForm lhsForm, MatrixForm rhsForm) {
    const Dims left = dimsAs(lhsForm, lhs.dims());
    const Dims right = dimsAs(rhsForm, rhs.dims());
    Dims dims(left[0], right[1]);
    for (const int axis : {2, 3}) {
        if (left[axis] != right[axis] && left[axis] != 1 && right[axis] != 1) {
            fail(Status::batch, "batches differ along axis ", axis, ": lhs is ", lhs.dims(), ", rhs is ",
                 rhs.dims());
        }
        dims[axis] = left[axis] == 1 ? right[axis] : left[axis];
    }
    if (left[1] != right[0]) {
        const auto note = [](MatrixForm form) { return form == MatrixForm::plain ? "" : " once transposed"; };
        fail(Status::size, "inner sizes differ: lhs is ", left, note(lhsForm), ", rhs is ", right,
             note(rhsForm));
    }
    checkDims(dims, "the product");
    return dims;
}

/// Whether the columns of all the matrices are evenly spaced, as those of one wide matrix are.
bool lieSideBySide(const Matrices& batch) {
    return batch.columns == 1 || batch.stride == batch.columns * batch.leading;
}

Matrices sideBySide(const Matrices& batch) {
    return {batch.type, batch.data, batch.rows, batch.columns * batch.count, batch.stride / batch.columns};
}

void multiply(core::Library& library, MatrixForm formA, Matrices a, MatrixForm formB, const Matrices& b,
              const Matrices& c) {
    // One matrix times many is a single product, which reads it once.
    if (a.stride == 0 && formB == MatrixForm::plain && b.stride >= b.rows && lieSideBySide(b) &&
        lieSideBySide(c)) {
        a.count = 1;
        return library.gemm(formA, a, formB, sideBySide(b), sideBySide(c));
    }
    library.gemm(formA, a, formB, b, c);
}

}  // namespace

Array matmul(Array lhs, Array rhs, MatrixForm lhsForm, MatrixForm rhsForm) {
    checkSameType(lhs, rhs);
    if (!isFloating(lhs.type()) && lhs.type() != Type::s8) {
        fail(Status::type, "lhs and rhs are ", lhs.type(), ", but must be floating-point or s8");
    }
    const Dims dims = productDims(lhs, rhs, lhsForm, rhsForm);
    const Type type = lhs.type() == Type::s8 ? Type::f32 : lhs.type();
    if (dims.elements() == 0) return Array::empty(type, dims);
    if (lhs.isEmpty()) return constant(Scalar(0).as(type), dims);  // sums of no terms

    core::Device& device = *colocate({&lhs, &rhs});
    core::Library& library = libraryOf(lhs);
    const Type working = library.multiplies(type) ? type : Type::f32;
    const Array product = Array::allocate(device, working, dims);
    const StoredMatrices a(cast(lhs, working));
    const StoredMatrices b(cast(rhs, working));
    const StoredMatrices c(product);
    if (a.hasOneStride(dims) && b.hasOneStride(dims)) {
        multiply(library, lhsForm, a.all(dims), rhsForm, b.all(dims), c.all(dims));
    } else {
        const int longer = dims[2] >= dims[3] ? 2 : 3;
        for (Index i = 0; i < std::min(dims[2], dims[3]); ++i) {
            multiply(library, lhsForm, a.line(dims, longer, i), rhsForm, b.line(dims, longer, i),
                     c.line(dims, longer, i));
        }
    }
    return cast(product, type);
}

Array dot(const Array& lhs, const Array& rhs, Conjugate conjugateLhs, Conjugate conjugateRhs) {
    if (lhs.dims()[0] != rhs.dims()[0] || lhs.isEmpty() != rhs.isEmpty()) {
        fail(Status::size, "lengths differ: lhs is ", lhs.dims(), ", rhs is ", rhs.dims());
    }
    if (lhs.isEmpty()) return lhs;
    if (lhs.dims().rank() > 1 || rhs.dims().rank() > 1) {
        fail(Status::batch, "both operands must be columns: lhs is ", lhs.dims(), ", rhs is ", rhs.dims());
    }
    checkSameType(lhs, rhs);
    if (!isFloating(lhs.type()))
        fail(Status::type, "lhs and rhs are ", lhs.type(), ", but must be floating-point");

    const auto factor = [](const Array& in, Conjugate conjugate) {
        return cast(conjugate == Conjugate::yes ? unary(Op::conj, in) : in, info(in.type()).sum);
    };
    const Array products = binary(Op::mul, factor(lhs, conjugateLhs), factor(rhs, conjugateRhs));
    return cast(reduce(Reduction::sum, products, 0), lhs.type());
}

}  // namespace kiln::ops
