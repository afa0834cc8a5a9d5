// The limit on pending work. ArrayFire exports these functions, though none of its public headers names them.
#include "api/c/call.hpp"
#include "core/bounds.hpp"

using namespace kiln;
using namespace kiln::api;

extern "C" AFAPI af_err af_get_max_jit_len(int* jitLen) {
    return PRODUCE(jitLen, core::pendingNodeLimit.load());
}

extern "C" AFAPI af_err af_set_max_jit_len(int jitLen) {
    return guard(__func__, [&] {
        if (jitLen < 1) fail(Status::argument, "jitLen is ", jitLen, "; it must be at least 1");
        core::pendingNodeLimit = std::min(jitLen, core::maxPendingNodes);
    });
}

namespace af {

AFAPI int getMaxJitLen() { return core::pendingNodeLimit; }
AFAPI void setMaxJitLen(int jitLen) { check(__func__, af_set_max_jit_len(jitLen)); }

}  // namespace af
