#include "ops/strided.hpp"

#include "ops/create.hpp"

namespace kiln::ops {
namespace {

/// The number of elements from the start of the data to the end of the furthest.
Index reachOf(const Dims& dims, const core::Layout& layout) {
    if (layout.offset < 0 || layout.offset >= core::maxElements)
        fail(Status::argument, "offset is ", layout.offset, "; it must be 0 to 2^56 - 1");
    Index lowest = layout.offset;
    Index highest = layout.offset;
    for (int axis = 0; axis < maxDims; ++axis) {
        const Index stride = layout.strides[axis];
        const Index longest = core::maxElements / std::max<Index>(dims[axis] - 1, 1);
        if (stride > longest || stride < -longest)
            fail(Status::size, "strides[", axis, "] is ", stride, ", which reaches more than 2^56 elements");
        (stride < 0 ? lowest : highest) += stride * (dims[axis] - 1);
    }
    if (lowest < 0)
        fail(Status::argument, "strides reach ", -lowest, " elements before data; offset is ", layout.offset);
    return highest + 1;
}

}  // namespace

Array fromStrided(Type type, const Dims& dims, const core::Layout& layout, const void* data,
                  core::Transfer transfer) {
    if (dims.elements() == 0) return Array::empty(type, dims);
    const Dims reach(reachOf(dims, layout));
    checkDims(reach, "the reach of strides");
    const Array memory = transfer == core::Transfer::toDevice
                             ? fromHost(type, reach, data)
                             : fromDevice(type, reach, const_cast<void*>(data));
    return Array::laidOut(memory, dims, layout);
}

}  // namespace kiln::ops
