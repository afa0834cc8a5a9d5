#include "ops/image/patches.hpp"

#include <algorithm>

#include "core/graph.hpp"
#include "ops/interpolate.hpp"
#include "ops/operators.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

void checkRange(Index value, Index least, Index most, const char* argument, int axis) {
    if (value < least || value > most)
        fail(Status::argument, argument, "xy"[axis], " is ", value, ", but must be ", least, " to ", most);
}

/// The patches along one axis of an image.
struct Track {
    /// Throws `misfit` if there is no room for one.
    Track(const Dims& image, const Patches& patches, int axis, Status misfit)
        : window(patches.window[axis]), stride(patches.stride[axis]), padding(patches.padding[axis]) {
        checkRange(window, 1, core::maxElements, "w", axis);
        checkRange(stride, 1, core::maxElements, "s", axis);
        checkRange(padding, -core::maxElements, core::maxElements, "p", axis);
        length = image[axis] + 2 * padding;
        if (window > length) {
            fail(misfit, "w", "xy"[axis], " is ", window, ", but the padded image has only ", length,
                 " pixels along axis ", axis);
        }
        stride = std::min(stride, length);
        count = (length - window) / stride + 1;
    }

    /// The most patches that hold one pixel.
    Index overlap() const { return std::min(core::ceilDiv(window, stride), count); }

    Index window;
    Index stride;
    Index padding;
    /// With the padding.
    Index length = 0;
    Index count = 0;
};

Dims unwrappedDims(const Dims& image, const Track& x, const Track& y, bool areColumns) {
    checkDims(Dims(x.window, y.window, x.count, y.count), "the set of patches");
    const Index pixels = x.window * y.window;
    const Index count = x.count * y.count;
    return areColumns ? Dims(pixels, count, image[2], image[3]) : Dims(count, pixels, image[2], image[3]);
}

/// For each pixel along an axis, takes the last patch that begins at or before it, and goes `back` patches.
/// Gives the offset of the pixel's copy there, from the steps of a pixel and of a patch, or else `missing`.
Array offsetOfCopy(const Track& track, const Array& pixel, const Array& back, Index pixelStep,
                   Index patchStep, Index missing) {
    const Array padded = pixel + track.padding;
    const Array patch = binary(Op::min, padded / track.stride, filledLike(pixel, track.count - 1)) - back;
    const Array within = padded - patch * track.stride;
    const Array isMissing = (patch < 0) | (within < 0) | (within >= track.window);
    return replaced(within * pixelStep + patch * patchStep, isMissing, missing);
}

}  // namespace

Array unwrap(const Array& in, const Patches& patches) {
    checkNotEmpty(in, "in", "patches");
    const Track x(in.dims(), patches, 0, Status::argument);
    const Track y(in.dims(), patches, 1, Status::argument);
    checkRange(x.padding, 0, x.window - 1, "p", 0);
    checkRange(y.padding, 0, y.window - 1, "p", 1);
    const Dims dims = unwrappedDims(in.dims(), x, y, patches.areColumns);
    checkDims(dims, "the result");

    const Margins margins{x.padding, y.padding};
    const Array padded = pad(in, margins, margins, Border::zero);
    // Each pixel is then worked out once, and not for each of its copies.
    if (x.overlap() * y.overlap() > 1) padded.evaluate();
    core::Space space{5, {x.window, y.window, x.count, y.count, dims[2] * dims[3]}};
    core::IndexMap map{0, {1, x.length, x.stride, y.stride * x.length, x.length * y.length}};
    for (int axis = 0; axis < 2 && !patches.areColumns; ++axis) {
        std::swap(space.extents[axis], space.extents[axis + 2]);
        std::swap(map.strides[axis], map.strides[axis + 2]);
    }
    return graph::rearrange(padded, dims, space, map);
}

// Each pixel gathers its copies along axis 3 and adds them: a scatter's floating sums would not be
// repeatable.
Array wrap(const Array& in, Index rows, Index columns, const Patches& patches) {
    if (rows < 1 || columns < 1)
        fail(Status::size, "ox is ", rows, " and oy is ", columns, ", but both must be at least 1");
    const Dims image = in.dims().with(0, rows).with(1, columns);
    checkDims(image, "the result");
    const Track x(image, patches, 0, Status::size);
    const Track y(image, patches, 1, Status::size);
    const Dims expected = unwrappedDims(image, x, y, patches.areColumns);
    if (in.dims() != expected)
        fail(Status::size, "in is ", in.dims(), ", but the patches of a ", image, " image are ", expected);
    if (in.isEmpty()) return Array::empty(in.type(), image);

    const Dims copies(rows, columns, image[2] * image[3], x.overlap() * y.overlap());
    checkDims(copies, "the set of patches");
    const Index plane = expected[0] * expected[1];
    const Index pixelStep = patches.areColumns ? 1 : expected[0];
    const Index patchStep = patches.areColumns ? expected[0] : 1;
    const Type type = sampleType(2 * std::max({plane, x.length, y.length, rows, columns}));
    const auto along = [&](int axis) { return cast(coordinates(*in.device(), copies, axis), type); };
    const Array down = offsetOfCopy(x, along(0), along(3) % x.overlap(), pixelStep, patchStep, -plane);
    const Array across =
        offsetOfCopy(y, along(1), along(3) / x.overlap(), pixelStep * x.window, patchStep * x.count, -plane);
    // Negative if either axis has no copy. Stretched first, or the sum would be stored for the planes to
    // share.
    const Array offset = stretch(down, copies) + across;
    const Array zero = filledLike(offset, 0);
    const Array values = graph::gather(reshape(in, Dims(plane, 1, copies[2])), copies,
                                       {binary(Op::max, offset, zero), zero, std::nullopt, zero});
    const Array present = replaced(values, offset < zero, 0);
    return reshape(copies[3] == 1 ? present : cast(reduce(Reduction::sum, present, 3), in.type()), image);
}

}  // namespace kiln::ops
