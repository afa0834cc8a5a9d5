#include "ops/blas.hpp"

#include "core/write_through.hpp"
#include "ops/arith.hpp"
#include "ops/create.hpp"
#include "ops/linear.hpp"
#include "ops/matrices.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

using core::Blend;
using core::Matrices;

void checkSameType(const Array& lhs, const Array& rhs) {
    if (lhs.type() != rhs.type()) {
        fail(Status::differentTypes, "types differ: lhs is ", lhs.type(), ", rhs is ", rhs.type());
    }
}

Dims dimsAs(MatrixForm form, const Dims& dims) {
    return form == MatrixForm::plain ? dims : Dims(dims[1], dims[0], dims[2], dims[3]);
}

/// Whether the columns of all the matrices are evenly spaced, as those of one wide matrix are.
bool lieSideBySide(const Matrices& batch) {
    return batch.columns == 1 || batch.stride == batch.columns * batch.leading;
}

Matrices sideBySide(const Matrices& batch) {
    return {batch.type, batch.data, batch.rows, batch.columns * batch.count, batch.stride / batch.columns};
}

void multiply(core::Library& library, MatrixForm formA, Matrices a, MatrixForm formB, const Matrices& b,
              const Matrices& c, const Blend& blend) {
    // One matrix times many is a single product, which reads it once.
    if (a.stride == 0 && formB == MatrixForm::plain && b.stride >= b.rows && lieSideBySide(b) &&
        lieSideBySide(c)) {
        a.count = 1;
        return library.gemm(formA, a, formB, sideBySide(b), sideBySide(c), blend);
    }
    library.gemm(formA, a, formB, b, c, blend);
}

/// `product` is stored in a type and a layout that its library takes, and apart from the operands.
void multiplyInto(const Array& product, const Array& lhs, const Array& rhs, MatrixForm lhsForm,
                  MatrixForm rhsForm, const Blend& blend) {
    forEachBatch(cast(lhs, product.type()), cast(rhs, product.type()), product,
                 [&](const Matrices& a, const Matrices& b, const Matrices& c) {
                     multiply(libraryOf(product), lhsForm, a, rhsForm, b, c, blend);
                 });
}

Type workingType(core::Device& device, Type type) {
    return device.queue().library().multiplies(type) ? type : Type::f32;
}

}  // namespace

Dims productDims(const Dims& lhs, const Dims& rhs, MatrixForm lhsForm, MatrixForm rhsForm,
                 std::pair<const char*, const char*> names) {
    const auto [first, second] = names;
    const Dims left = dimsAs(lhsForm, lhs);
    const Dims right = dimsAs(rhsForm, rhs);
    Dims dims(left[0], right[1]);
    for (const int axis : {2, 3}) {
        if (left[axis] != right[axis] && left[axis] != 1 && right[axis] != 1) {
            fail(Status::batch, "batches differ along axis ", axis, ": ", first, " is ", lhs, ", ", second,
                 " is ", rhs);
        }
        dims[axis] = left[axis] == 1 ? right[axis] : left[axis];
    }
    if (left[1] != right[0]) {
        const auto note = [](MatrixForm form) { return form == MatrixForm::plain ? "" : " once transposed"; };
        fail(Status::size, "inner sizes differ: ", first, " is ", left, note(lhsForm), ", ", second, " is ",
             right, note(rhsForm));
    }
    checkDims(dims, "the product");
    return dims;
}

Type productType(const Array& lhs, const Array& rhs) {
    checkSameType(lhs, rhs);
    if (!isFloating(lhs.type()) && lhs.type() != Type::s8) {
        fail(Status::type, "lhs and rhs are ", lhs.type(), ", but must be floating-point or s8");
    }
    return sizeOf(lhs.type()) == 1 ? Type::f32 : lhs.type();
}

Array matmul(Array lhs, Array rhs, MatrixForm lhsForm, MatrixForm rhsForm, const Scalar& alpha) {
    const Type type = productType(lhs, rhs);
    const Dims dims = productDims(lhs.dims(), rhs.dims(), lhsForm, rhsForm);
    if (dims.elements() == 0) return Array::empty(type, dims);
    if (lhs.isEmpty()) return constant(Scalar(0).as(type), dims);  // sums of no terms

    if (isFp8(lhs.type()))
        return linear(lhs, rhs,
                      {.formA = lhsForm, .formB = rhsForm, .scale = alpha.as<double>(), .type = type});

    core::Device& device = *colocate({&lhs, &rhs});
    const Array product = Array::allocate(device, workingType(device, type), dims);
    multiplyInto(product, lhs, rhs, lhsForm, rhsForm, {.alpha = alpha});
    return cast(product, type);
}

void gemm(const Array& target, Array lhs, Array rhs, MatrixForm lhsForm, MatrixForm rhsForm,
          const Blend& blend) {
    const Type type = productType(lhs, rhs);
    const Dims dims = productDims(lhs.dims(), rhs.dims(), lhsForm, rhsForm);
    if (target.type() != type)
        fail(Status::differentTypes, "C is ", target.type(), ", but the product is ", type);
    if (target.dims() != dims) fail(Status::size, "C is ", target.dims(), ", but the product is ", dims);
    if (target.isEmpty()) return;
    if (lhs.isEmpty()) {  // sums of no terms
        const Array kept = blend.readsTarget() ? binary(Op::mul, target, constantLike(target, blend.beta))
                                               : filledLike(target, 0);
        return core::writeThrough(target, kept);
    }

    // The target cannot move, so the operands come to it.
    core::Device& device = *target.device();
    Array model = target;
    colocate({&model, &lhs, &rhs});
    const core::Layout layout = core::openForWriting(target).layout;
    for (Array* operand : {&lhs, &rhs}) {
        *operand = moveTo(*operand, device);
        if (core::shareMemory(*operand, target)) *operand = operand->copy();
    }

    const Type working = workingType(device, type);
    if (working == type && suitsLibraries(dims, layout.strides))
        return multiplyInto(target, lhs, rhs, lhsForm, rhsForm, blend);
    const Array dense =
        blend.readsTarget() ? cast(target, working).copy() : Array::allocate(device, working, dims);
    multiplyInto(dense, lhs, rhs, lhsForm, rhsForm, blend);
    core::writeThrough(target, cast(dense, type));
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
    return cast(reduce(Reduction::sum, products, 0), productType(lhs, rhs));
}

}  // namespace kiln::ops
