#include "ops/fft.hpp"

#include <algorithm>

#include "core/graph.hpp"
#include "core/runtime.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;
using core::Transform;

void checkRank(const Array& in, int rank) {
    if (!in.isEmpty() && in.dims().rank() < rank)
        fail(Status::size, "in is ", in.dims(), ", but must have at least ", rank, " axes");
}

Dims paddedDims(const Array& in, Sizes sizes) {
    int rank = 0;
    Dims padded = in.dims();
    for (const Index size : sizes) {
        if (size < 0) fail(Status::size, "odim", rank, " is ", size, ", but a size cannot be negative");
        padded[rank++] = size;
    }
    checkRank(in, rank);
    if (std::ranges::min(sizes) == 0) return in.dims();
    checkDims(padded, "the padded shape");
    return padded;
}

void checkType(const Array& in, bool isAccepted, const char* accepted) {
    if (!isAccepted || !isLapackType(in.type()))
        fail(Status::type, "in is ", in.type(), ", but must be ", accepted);
}

Array scaled(const Array& in, double factor) { return factor == 1 ? in : in * factor; }

/// Runs from `source`, which is dense, into a new array.
Array outOfPlace(const Transform& transform, const Array& source, Type type, const Dims& dims) {
    Array out = Array::allocate(*source.device(), type, dims);
    libraryOf(out).fft(transform, source.storage().data(), out.storage().data());
    return out;
}

bool suits(const Array& in, const Transform& transform) {
    return in.type() == transform.type && in.dims() == transform.dims &&
           isDenseAndAligned(in, sizeOf(transform.spectrumType()));
}

/// `values` is dense, complex, and the caller's alone.
void transformInPlace(const Array& values, int rank, Direction direction) {
    const Transform transform{values.type(), values.dims(), rank, direction};
    if (transform.length() > 1)
        libraryOf(values).fft(transform, values.storage().data(), values.storage().data());
}

Array transformComplex(const Array& in, const Dims& dims, int rank, Direction direction) {
    const Transform transform{promote(in.type(), Type::c32), dims, rank, direction};
    if (transform.length() > 1 && suits(in, transform))
        return outOfPlace(transform, in, transform.type, dims);
    // Anything else needs a copy, and that is then transformed where it lies.
    Array out = resized(toComplex(in), dims);
    transformInPlace(out, rank, direction);
    return out;
}

/// Rows 0 and n / 2 of a real signal's spectrum are their own conjugates, mirrored along the other axes.
/// Libraries differ in what they make of any others, so those lose the part that lacks this symmetry.
void symmetrize(Array& spectrum, const Transform& transform) {
    const Dims dims = spectrum.dims();
    const Dims edges = dims.with(0, transform.dims[0] % 2 == 0 ? 2 : 1);
    core::Layout layout = core::Layout::dense(dims);
    layout.strides[0] = dims[0] - 1;
    const Array rows = graph::view(spectrum, edges, layout).copy();

    graph::Coordinates mirrored;
    for (int axis = 1; axis < transform.rank; ++axis) {
        const Array own = coordinates(*spectrum.device(), dims, axis, 0);
        mirrored[axis] = replaced(dims[axis] - own, !own, 0);
    }
    const Array partners = transform.rank == 1 ? rows : graph::gather(rows, edges, mirrored);
    spectrum.assign(layout, rows * 0.5 + unary(Op::conj, partners) * 0.5);
}

}  // namespace

Array fft(const Array& in, Direction direction, double factor, Sizes sizes) {
    const Dims dims = paddedDims(in, sizes);
    if (in.isEmpty()) return in;
    checkType(in, true, "f32, f64, c32 or c64");
    return scaled(transformComplex(in, dims, static_cast<int>(sizes.size()), direction), factor);
}

void fftInPlace(Array& target, Direction direction, double factor, int rank) {
    if (target.isEmpty()) return;
    checkRank(target, rank);
    checkType(target, isComplex(target.type()), "c32 or c64");
    // A library may fail for want of a workspace when it is half done.
    if (affordsCopy(target))
        return overwrite(target, scaled(transformComplex(target, target.dims(), rank, direction), factor));
    target.makeWritable();
    transformInPlace(target, rank, direction);
    if (factor != 1) overwrite(target, scaled(target, factor));
}

Array fftOfReal(const Array& in, double factor, Sizes sizes) {
    const Transform transform{in.type(), paddedDims(in, sizes), static_cast<int>(sizes.size())};
    if (in.isEmpty()) return toComplex(in);
    checkType(in, !isComplex(in.type()), "f32 or f64");
    if (transform.dims[0] == 1) return fft(in, Direction::forward, factor, sizes);
    const Array source = suits(in, transform) ? in : resized(in, transform.dims);
    return scaled(outOfPlace(transform, source, transform.spectrumType(), transform.spectrumDims()), factor);
}

Array fftToReal(const Array& in, double factor, int rank, Index rows) {
    if (in.isEmpty()) return unary(Op::real, in);
    checkRank(in, rank);
    checkType(in, isComplex(in.type()), "c32 or c64");
    const Transform transform{info(in.type()).part, in.dims().with(0, rows), rank, Direction::inverse};
    if (rows == 0) return Array::empty(transform.type, transform.dims);
    if (rows == 1)
        return scaled(unary(Op::real, transformComplex(in, in.dims(), rank, Direction::inverse)), factor);

    // The library destroys its input, so the factor goes into the copy that is needed anyway.
    Array spectrum = scaled(in, factor).copy();
    symmetrize(spectrum, transform);
    return outOfPlace(transform, spectrum, transform.type, transform.dims);
}

void keepFftPlans(std::size_t count) {
    core::activeDevice().queue().library().keepFftPlans(std::max<std::size_t>(count, 1));
}

}  // namespace kiln::ops
