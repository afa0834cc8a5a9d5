#include <kiln/cuda_kernel.h>

#include "api/c/call.hpp"
#include "ops/user_kernel.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Argument argumentOf(const kiln_argument& argument) {
    const auto [kind, value, size] = argument;
    if (kind == KILN_ARGUMENT_ARRAY || kind == KILN_ARGUMENT_CONST_ARRAY)
        return ops::ArrayArgument{&arrayOf(const_cast<void*>(value), "an argument"),
                                  kind == KILN_ARGUMENT_ARRAY};
    if (static_cast<unsigned>(kind) > KILN_ARGUMENT_POINTER)
        fail(Status::argument, "an argument's kind is ", static_cast<int>(kind),
             ", which is no kiln_argument_kind");
    return ops::ValueArgument{{static_cast<core::ValueShape::Kind>(kind), size},
                              required(value, "an argument")};
}

Dims threeExtents(const dim_t* extents) { return Dims(extents[0], extents[1], extents[2]); }

}  // namespace

af_err kiln_create_cuda_kernel(kiln_cuda_kernel* out, const char* source, const char* name,
                               const char* const* options, unsigned option_count) {
    return produce(__func__, out, "out", [&] {
        core::KernelSource kernel{REQUIRED(source), REQUIRED(name), {}};
        for (const char* option : listOf(options, option_count, "options"))
            kernel.options.emplace_back(required(option, "one of options"));
        return new ops::CudaKernel(std::move(kernel));
    });
}

af_err kiln_launch_cuda_kernel(kiln_cuda_kernel kernel, const dim_t* grid, const dim_t* block,
                               size_t shared_bytes, const kiln_argument* arguments, unsigned count) {
    return guard(__func__, [&] {
        std::vector<ops::Argument> given;
        for (const kiln_argument& argument : listOf(arguments, count, "arguments"))
            given.push_back(argumentOf(argument));
        static_cast<ops::CudaKernel*>(REQUIRED(kernel))
            ->launch(threeExtents(REQUIRED(grid)), threeExtents(REQUIRED(block)), shared_bytes, given);
    });
}

af_err kiln_release_cuda_kernel(kiln_cuda_kernel kernel) {
    return GUARD(delete static_cast<ops::CudaKernel*>(kernel));
}
