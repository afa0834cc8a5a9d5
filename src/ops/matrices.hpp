// Arrays as operands of library calls. Linear algebra takes a batch of matrices along axes 2 and 3.
#pragma once

#include "core/library.hpp"
#include "ops/common.hpp"
#include "ops/create.hpp"

namespace kiln::ops {

using core::MatrixForm;

/// How many columns of an orthogonal factor are wanted.
enum class Vectors { none, thin, full };

constexpr bool isLapackType(Type type) { return isFloating(type) && !isNarrow(type); }
constexpr double epsilonOf(Type lapackType) { return info(lapackType).part == Type::f64 ? 0x1p-52 : 0x1p-23; }

/// Throws Status::type for a narrow type, and Status::argument for integers.
void checkLapackType(const Array& in, const char* argument);
/// Throws Status::size.
void checkSquare(const Array& in, const char* argument);
/// Throws Status::batch, for a result that is one number.
void checkOneMatrix(const Array& in);

/// The library of the device that holds `array`, which is not empty.
core::Library& libraryOf(const Array& array);

/// Whether the columns are dense, and all axes run forwards.
bool suitsLibraries(const Dims& dims, const core::Strides& strides);

/// Whether the array, once evaluated, has no gaps and begins at a multiple of so many bytes.
bool isDenseAndAligned(const Array& in, std::size_t alignment);

/// An array's matrices, in place if they suit libraries, else in a copy. Keeps that memory alive.
class StoredMatrices {
public:
    explicit StoredMatrices(const Array& array);

    /// Whether one stride steps through `batch`, whose axes 2 and 3 are the array's own or stretch them.
    bool hasOneStride(const Dims& batch) const;
    /// Needs `hasOneStride(batch)`.
    core::Matrices all(const Dims& batch) const;
    /// Along `axis` of `batch`, 2 or 3, at one position on the other.
    core::Matrices line(const Dims& batch, int axis, Index position) const;

private:
    Index stride(int axis) const { return dims_[axis] == 1 ? 0 : storage_.layout.strides[axis]; }

    Type type_;
    Dims dims_;
    core::Storage storage_;
};

/// Stored so that `all` can be asked for the array's own batch.
StoredMatrices withOneStride(const Array& in);

/// The matrices of a dense array that the caller alone holds, and so may overwrite. With no columns, they
/// stand for a result that is not wanted.
core::Matrices matricesOf(const Array& dense);

/// Whether a function that is asked to work in place can afford a copy, and so to fail or start again.
inline bool affordsCopy(const Array& in) {
    return in.bytes() <= std::size_t{1} << 28U || in.isSharedWithStrides();
}

/// Lets `work` overwrite the elements of `target`, dense and its alone, and returns its result. If a copy can
/// be afforded, a failure leaves `target` as it was.
auto workInPlace(Array& target, const auto& work) {
    if (!affordsCopy(target)) {
        target.makeWritable();
        return work(target);
    }
    Array copy = target.copy();
    auto result = work(copy);
    overwrite(target, std::move(copy));
    return result;
}

/// A new matrix for each one of `batch`, for a library to fill.
Array batchLike(const Array& batch, Type type, Index rows, Index columns = 1);

/// The same part of each matrix, as a view.
Array block(const Array& in, Index row, Index column, Index rows, Index columns);

/// A new dense array, cut or padded with zeros at the far end of each axis, or of the first two.
Array resized(const Array& in, const Dims& dims);
Array resized(const Array& in, Index rows, Index columns);

}  // namespace kiln::ops
