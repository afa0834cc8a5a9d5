#include <kiln/dlpack.h>

#include "ops/dlpack.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::dlpack::Plain;
using ops::dlpack::Versioned;

namespace {

template <class Managed>
void adopt(af_array* out, void* tensor, CUstream_st* stream, bool isConstant) {
    Output(out, "out").set(ops::fromDLPack(*static_cast<Managed*>(REQUIRED(tensor)), stream, isConstant));
}

}  // namespace

af_err kiln_from_dlpack(af_array* out, DLManagedTensor* tensor, CUstream_st* stream, bool is_constant) {
    return GUARD(adopt<Plain>(out, tensor, stream, is_constant));
}

af_err kiln_from_dlpack_versioned(af_array* out, DLManagedTensorVersioned* tensor, CUstream_st* stream,
                                  bool is_constant) {
    return GUARD(adopt<Versioned>(out, tensor, stream, is_constant));
}

af_err kiln_to_dlpack(DLManagedTensor** out, af_array in, CUstream_st* stream, int ndims) {
    return PRODUCE(out, static_cast<void*>(ops::toDLPack<Plain>(ARRAY(in), stream, ndims)));
}

af_err kiln_to_dlpack_versioned(DLManagedTensorVersioned** out, af_array in, CUstream_st* stream, int ndims) {
    return PRODUCE(out, static_cast<void*>(ops::toDLPack<Versioned>(ARRAY(in), stream, ndims)));
}
