#include "ops/sparse_arith.hpp"

#include "core/graph.hpp"
#include "core/sinks.hpp"
#include "ops/blas.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/search.hpp"

namespace kiln::ops {
namespace {

[[noreturn]] void refuseShapes(const Dims& sparse, const Dims& other) {
    fail(Status::size, "shapes differ: the sparse operand is ", sparse, ", the other is ", other);
}

Entries commonProducts(const Entries& lhs, const Entries& rhs) {
    if (lhs.places.isEmpty() || rhs.places.isEmpty())
        return {Array::empty(lhs.places.type()), Array::empty(lhs.values.type())};
    const Array partner = clamped(searchSorted(rhs.places, lhs.places), 0, rhs.places.elements() - 1);
    const Array isCommon = binary(Op::equal, takeAlong(rhs.places, 0, partner), lhs.places);
    return {core::compact(isCommon, lhs.places),
            core::compact(isCommon, lhs.values * takeAlong(rhs.values, 0, partner))};
}

Array asPlain(const Array& in, MatrixForm form) {
    return form == MatrixForm::plain ? in : transpose(in, form == MatrixForm::adjoint);
}

/// form(a) b, for operands that have been checked.
Array multiply(Sparse a, MatrixForm form, Array b) {
    const Dims dims = b.dims().with(0, a.dims[form == MatrixForm::plain ? 0 : 1]);
    core::Device* const device = colocate({&a.values, &a.rows, &a.columns, &b});
    if (dims.elements() == 0) return Array::empty(b.type(), dims);
    if (a.values.isEmpty())
        return core::graph::constant(device != nullptr ? *device : deviceOf(a), Scalar(0).as(b.type()), dims);

    if (a.format == Format::coo || a.hasRepeats)
        a = assemble(Format::csr, a.dims, merged(entriesOf(a, Format::csr)), *device);
    if (a.format == Format::csc) {
        a = transpose(a, form == MatrixForm::adjoint);
        form = form == MatrixForm::plain ? MatrixForm::transposed : MatrixForm::plain;
    }
    const Index columns = dims.elements() / dims[0];
    Array factors = reshape(b, Dims(b.dims()[0], columns));
    if (!isDenseAndAligned(factors, core::SparseRows::alignment)) factors = factors.copy();
    const Array product = Array::allocate(*device, b.type(), Dims(dims[0], columns));
    const core::Storage values = a.values.storage();
    libraryOf(product).spmm(form,
                            {a.type(), a.dims[0], a.dims[1], a.values.elements(),
                             static_cast<const scalar::s32*>(a.rows.storage().data()),
                             static_cast<const scalar::s32*>(a.columns.storage().data()), values.data()},
                            matricesOf(factors), matricesOf(product));
    return reshape(product, dims);
}

}  // namespace

Sparse combine(Op op, const Sparse& lhs, const Sparse& rhs) {
    if (lhs.dims != rhs.dims) refuseShapes(lhs.dims, rhs.dims);
    const Type type = promote(lhs.type(), rhs.type());
    Entries left = entriesOf(cast(lhs, type), lhs.format);
    Entries right = entriesOf(cast(rhs, type), lhs.format);
    core::Device* const device = colocate({&left.places, &left.values, &right.places, &right.values});
    // Not one conditional expression: if a join throws there, GCC 12 destroys a temporary out of its scope.
    Entries entries;
    if (op == Op::mul) {
        entries = commonProducts(merged(left), merged(right));
    } else {
        if (op == Op::sub) right.values = -right.values;
        entries.places = join(0, std::array{left.places, right.places});
        entries.values = join(0, std::array{left.values, right.values});
        entries = merged(entries);
    }
    return assemble(lhs.format, lhs.dims, entries, device != nullptr ? *device : deviceOf(lhs));
}

Sparse scale(Op op, const Sparse& lhs, const Array& rhs) {
    for (int axis = 0; axis < maxDims; ++axis) {
        if (rhs.dims()[axis] != lhs.dims[axis] && rhs.dims()[axis] != 1 &&
            lhs.dims.elements() + rhs.elements() > 0)
            refuseShapes(lhs.dims, rhs.dims());
    }
    Sparse out = cast(lhs, promote(lhs.type(), rhs.type()));
    Array factors = rhs;
    colocate({&out.values, &out.rows, &out.columns, &factors});
    if (out.values.isEmpty()) return out;
    if (factors.elements() > 1) {
        // By row and column, so that a pending operand is computed only at the entries.
        factors = core::graph::gather(stretch(factors, lhs.dims), out.values.dims(),
                                      {coordinatesOf(out, 0), coordinatesOf(out, 1)});
    }
    return out.withValues(binary(op, out.values, factors).copy());
}

Array matmul(const Sparse& lhs, const Array& rhs, MatrixForm lhsForm, MatrixForm rhsForm) {
    productType(lhs.values, rhs);
    productDims(lhs.dims, rhs.dims(), lhsForm, rhsForm);
    return multiply(lhs, lhsForm, asPlain(rhs, rhsForm));
}

Array matmul(const Array& lhs, const Sparse& rhs, MatrixForm lhsForm, MatrixForm rhsForm) {
    productType(lhs, rhs.values);
    productDims(lhs.dims(), rhs.dims, lhsForm, rhsForm);
    // The product is the transpose, or the adjoint, of the operands' taken in the other order.
    const bool conjugates = rhsForm == MatrixForm::adjoint;
    const MatrixForm form = rhsForm == MatrixForm::plain ? MatrixForm::transposed : MatrixForm::plain;
    return transpose(multiply(rhs, form, transpose(asPlain(lhs, lhsForm), conjugates)), conjugates);
}

}  // namespace kiln::ops
