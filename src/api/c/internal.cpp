// af/internal.h
#include <af/internal.h>

#include <algorithm>

#include "api/c/call.hpp"
#include "ops/strided.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

core::Layout layoutOf(dim_t offset, unsigned count, const dim_t* strides, const Dims& dims) {
    core::Layout layout{offset};
    if (count == 0) return layout;
    std::copy_n(REQUIRED(strides), count, layout.strides.begin());
    // Only reported, since these axes have one element. A stride that overflows is refused anyway.
    for (int axis = static_cast<int>(count); axis < core::maxDims; ++axis) {
        std::ignore = __builtin_mul_overflow(layout.strides[axis - 1], dims[axis - 1], &layout.strides[axis]);
    }
    return layout;
}

void* startOfBuffer(const Array& array) {
    const core::Storage storage = array.storage();
    return static_cast<std::byte*>(storage.data()) - storage.layout.offset * sizeOf(array.type());
}

}  // namespace

af_err af_create_strided_array(af_array* arr, const void* data, dim_t offset, unsigned ndims,
                               const dim_t* dims, const dim_t* strides, af_dtype ty, af_source location) {
    return guard(__func__, [&] {
        Output output(arr, "arr");
        const Dims shape = dimsOf(ndims, dims);
        output.set(ops::fromStrided(typeOf(ty), shape, layoutOf(offset, ndims, strides, shape), data,
                                    transferFrom(location)));
    });
}

af_err af_get_strides(dim_t* s0, dim_t* s1, dim_t* s2, dim_t* s3, af_array arr) {
    return guard(__func__, [&] {
        const std::array outputs{REQUIRED(s0), REQUIRED(s1), REQUIRED(s2), REQUIRED(s3)};
        const core::Strides strides = ARRAY(arr).placement().layout.strides;
        for (int axis = 0; axis < core::maxDims; ++axis) *outputs[axis] = strides[axis];
    });
}

af_err af_get_offset(dim_t* offset, af_array arr) {
    return PRODUCE(offset, ARRAY(arr).placement().layout.offset);
}
af_err af_get_raw_ptr(void** ptr, af_array arr) { return PRODUCE(ptr, startOfBuffer(ARRAY(arr))); }
af_err af_is_owner(bool* result, af_array arr) { return PRODUCE(result, ARRAY(arr).placement().isOwner); }

af_err af_is_linear(bool* result, af_array arr) {
    return PRODUCE(result, ARRAY(arr).placement().layout.isContiguous(ARRAY(arr).dims()));
}

af_err af_get_allocated_bytes(size_t* bytes, af_array arr) {
    return PRODUCE(bytes, ARRAY(arr).allocatedBytes());
}
