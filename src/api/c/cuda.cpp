// af/cuda.h
#define AF_DEFINE_CUDA_TYPES  // libkiln is built without the toolkit
#include <af/cuda.h>

#include "api/c/call.hpp"
#include "core/library.hpp"
#include "core/runtime.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

constexpr core::BackendId cuda = core::BackendId::cuda;

int ordinalOf(int id) { return core::checkOrdinal(cuda, id == -1 ? core::activeOrdinal(cuda) : id); }
core::Queue& queueOf(int id) { return core::device(cuda, ordinalOf(id)).queue(); }

}  // namespace

af_err afcu_get_stream(cudaStream_t* stream, int id) { return PRODUCE(stream, queueOf(id).nativeHandle()); }
af_err afcu_get_native_id(int* nativeid, int id) {
    return PRODUCE(nativeid, core::backend(cuda).nativeId(ordinalOf(id)));
}
af_err afcu_set_native_id(int nativeid) {
    return GUARD(core::setActiveOrdinal(cuda, core::ordinalOfNative(cuda, nativeid, "nativeid")));
}
af_err afcu_cublasSetMathMode(cublasMath_t mode) { return GUARD(queueOf(-1).library().setMathMode(mode)); }
