#include <kiln/cuda_kernel.h>

#include "api/cpp/call.hpp"

namespace kiln {
namespace {

constexpr const char* className = "kiln::CudaKernel";

}  // namespace

CudaKernel::CudaKernel(const std::string& source, const std::string& name,
                       const std::vector<std::string>& options) {
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options) words.push_back(option.c_str());
    kernel_ = {api::query(className, kiln_create_cuda_kernel, source.c_str(), name.c_str(), words.data(),
                          static_cast<unsigned>(words.size())),
               kiln_release_cuda_kernel};
}

void CudaKernel::launch(const Launch& shape, const std::vector<kiln_argument>& arguments) const {
    if (shape.grid[3] != 1 || shape.block[3] != 1)
        api::checked(className,
                     [] { core::fail(core::Status::size, "grid and block have only three axes"); });
    api::check(className,
               kiln_launch_cuda_kernel(kernel_.get(), shape.grid.get(), shape.block.get(), shape.sharedBytes,
                                       arguments.data(), static_cast<unsigned>(arguments.size())));
}

}  // namespace kiln
