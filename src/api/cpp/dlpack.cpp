#include <kiln/dlpack.h>

#include "api/cpp/call.hpp"

namespace kiln {

af::array fromDLPack(DLManagedTensor* tensor, CUstream_st* stream, bool isConstant) {
    return MAKE(kiln_from_dlpack, tensor, stream, isConstant);
}

af::array fromDLPack(DLManagedTensorVersioned* tensor, CUstream_st* stream, bool isConstant) {
    return MAKE(kiln_from_dlpack_versioned, tensor, stream, isConstant);
}

DLManagedTensor* toDLPack(const af::array& in, CUstream_st* stream, int ndims) {
    return QUERY(kiln_to_dlpack, in, stream, ndims);
}

DLManagedTensorVersioned* toDLPackVersioned(const af::array& in, CUstream_st* stream, int ndims) {
    return QUERY(kiln_to_dlpack_versioned, in, stream, ndims);
}

}  // namespace kiln
