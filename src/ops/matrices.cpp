#include "ops/matrices.hpp"

#include <algorithm>
#include <cstdint>

#include "core/graph.hpp"

namespace kiln::ops {
namespace {

using core::Layout;

Dims withMatrix(const Dims& dims, Index rows, Index columns) { return Dims(rows, columns, dims[2], dims[3]); }

}  // namespace

void checkLapackType(const Array& in, const char* argument) {
    if (isLapackType(in.type())) return;
    fail(isNarrow(in.type()) ? Status::type : Status::argument, argument, " is ", in.type(),
         ", but must be f32, f64, c32 or c64");
}

void checkSquare(const Array& in, const char* argument) {
    if (in.dims()[0] != in.dims()[1]) fail(Status::size, argument, " is ", in.dims(), ", but must be square");
}

void checkOneMatrix(const Array& in) {
    if (in.dims().rank() > 2)
        fail(Status::batch, "in is ", in.dims(), ", but must be one matrix: the result is one number");
}

core::Library& libraryOf(const Array& array) { return array.device()->queue().library(); }

bool suitsLibraries(const Dims& dims, const core::Strides& strides) {
    const auto isAtLeast = [&](int axis, Index least) { return dims[axis] == 1 || strides[axis] >= least; };
    return (dims[0] == 1 || strides[0] == 1) && isAtLeast(1, dims[0]) && isAtLeast(2, 1) && isAtLeast(3, 1);
}

bool isDenseAndAligned(const Array& in, std::size_t alignment) {
    const core::Storage storage = in.storage();
    return storage.layout.isContiguous(in.dims()) &&
           reinterpret_cast<std::uintptr_t>(storage.data()) % alignment == 0;
}

StoredMatrices::StoredMatrices(const Array& array)
    : type_(array.type()), dims_(array.dims()), storage_(array.storage()) {
    if (!suitsLibraries(dims_, storage_.layout.strides)) storage_ = array.copy().storage();
}

bool StoredMatrices::hasOneStride(const Dims& batch) const {
    return batch[2] == 1 || batch[3] == 1 || stride(3) == stride(2) * batch[2];
}

core::Matrices StoredMatrices::all(const Dims& batch) const {
    core::Matrices matrices = line(batch, batch[2] == 1 ? 3 : 2, 0);
    matrices.count = batch[2] * batch[3];
    return matrices;
}

core::Matrices StoredMatrices::line(const Dims& batch, int axis, Index position) const {
    const Index offset = position * stride(axis == 2 ? 3 : 2);
    void* first = static_cast<std::byte*>(storage_.data()) + offset * sizeOf(type_);
    return {type_, first, dims_[0], dims_[1], std::max(stride(1), dims_[0]), batch[axis], stride(axis)};
}

StoredMatrices withOneStride(const Array& in) {
    StoredMatrices stored(in);
    return stored.hasOneStride(in.dims()) ? std::move(stored) : StoredMatrices(in.copy());
}

core::Matrices matricesOf(const Array& dense) { return StoredMatrices(dense).all(dense.dims()); }

Array batchLike(const Array& batch, Type type, Index rows, Index columns) {
    const Dims dims = withMatrix(batch.dims(), rows, columns);
    checkDims(dims, "the result");
    return Array::allocate(*batch.device(), type, dims);
}

Array block(const Array& in, Index row, Index column, Index rows, Index columns) {
    const Layout layout{row + column * in.dims()[0], in.dims().denseStrides()};
    return core::graph::view(in, withMatrix(in.dims(), rows, columns), layout);
}

Array resized(const Array& in, Index rows, Index columns) {
    return resized(in, withMatrix(in.dims(), rows, columns));
}

Array resized(const Array& in, const Dims& dims) {
    checkDims(dims, "the result");
    Dims common;
    for (int axis = 0; axis < maxDims; ++axis) common[axis] = std::min(dims[axis], in.dims()[axis]);
    const Array kept = core::graph::view(in, common, Layout::dense(in.dims()));
    if (kept.dims() == dims) return kept.copy();

    Array out = core::graph::constant(*in.device(), Scalar(0).as(in.type()), dims);
    out.assign(Layout::dense(dims), kept);
    return out;
}

}  // namespace kiln::ops
