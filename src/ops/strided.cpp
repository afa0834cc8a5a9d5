#include "ops/strided.hpp"

#include "ops/create.hpp"

namespace kiln::ops {

Reach reachOf(const Dims& dims, const core::Strides& strides) {
    Reach reach;
    for (int axis = 0; axis < maxDims; ++axis) {
        const Index stride = strides[axis];
        const Index longest = core::maxElements / std::max<Index>(dims[axis] - 1, 1);
        if (stride > longest || stride < -longest)
            fail(Status::size, "strides[", axis, "] is ", stride, ", which reaches more than 2^56 elements");
        (stride < 0 ? reach.lowest : reach.highest) += stride * (dims[axis] - 1);
    }
    return reach;
}

Array fromStrided(Type type, const Dims& dims, const core::Layout& layout, const void* data,
                  core::Transfer transfer) {
    if (dims.elements() == 0) return Array::empty(type, dims);
    if (layout.offset < 0 || layout.offset >= core::maxElements)
        fail(Status::argument, "offset is ", layout.offset, "; it must be 0 to 2^56 - 1");
    const auto [lowest, highest] = reachOf(dims, layout.strides);
    if (const Index before = -lowest - layout.offset; before > 0)
        fail(Status::argument, "strides reach ", before, " elements before data; offset is ", layout.offset);
    const Dims reach(layout.offset + highest + 1);
    checkDims(reach, "the reach of strides");
    const Array memory = transfer == core::Transfer::toDevice
                             ? fromHost(type, reach, data)
                             : fromDevice(type, reach, const_cast<void*>(data));
    return Array::laidOut(memory, dims, layout);
}

}  // namespace kiln::ops
