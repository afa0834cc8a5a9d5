// af/internal.h
#include <af/internal.h>

#include "api/cpp/call.hpp"

using namespace kiln::api;

namespace af {

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is ArrayFire's
array createStridedArray(const void* data, dim_t offset, dim4 dims, dim4 strides, dtype ty, source location) {
    // Strides beyond the last long axis are often left at 1.
    const unsigned count = dims.ndims() > 0 ? dims.ndims() : AF_MAX_DIMS;
    return MAKE(af_create_strided_array, data, offset, count, dims.get(), strides.get(), ty, location);
}

dim4 getStrides(const array& in) {
    dim4 strides;
    CALL(af_get_strides(&strides[0], &strides[1], &strides[2], &strides[3], toC(in)));
    return strides;
}

dim_t getOffset(const array& in) { return QUERY(af_get_offset, in); }
void* getRawPtr(const array& in) { return QUERY(af_get_raw_ptr, in); }
bool isLinear(const array& in) { return QUERY(af_is_linear, in); }
bool isOwner(const array& in) { return QUERY(af_is_owner, in); }

}  // namespace af
