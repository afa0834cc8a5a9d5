// kiln_prefer_backend, which runs before every call through libaf, libafcpu and libafcuda.
#include "api/c/call.hpp"
#include "core/runtime.hpp"

using namespace kiln;
using namespace kiln::api;

af_err kiln_prefer_backend(af_backend backend) {
    return GUARD(core::preferBackend(backend == AF_BACKEND_DEFAULT ? std::nullopt
                                                                   : std::optional(backendOf(backend))));
}
