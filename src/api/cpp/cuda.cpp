// af/cuda.h
#include <af/cuda.h>

#include "api/cpp/call.hpp"

/// CUDA's own half, for passing an f16 array to a kernel.
struct __half;

template <>
AFAPI __half* af::array::device<__half>() const {
    return static_cast<__half*>(device<void>());
}

namespace afcu {

CUstream_st* getStream(int id) { return QUERY(afcu_get_stream, id); }
int getNativeId(int id) { return QUERY(afcu_get_native_id, id); }
void setNativeId(int nativeId) { CALL(afcu_set_native_id(nativeId)); }

}  // namespace afcu
