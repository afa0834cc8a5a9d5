// CUB's algorithms, and kernels written by hand.
#include <af/cuda.h>

#include <stdexcept>
#include <string>

#include "baselines.hpp"

namespace kiln::bench {
namespace {

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears the error, which the next case would otherwise meet.
    throw std::runtime_error(std::string("CUDA told the baseline: ") + cudaGetErrorString(status));
}

class CudaBaselines final : public Baselines {
public:
    CudaBaselines() : stream_(afcu::getStream(-1)) { check(cudaSetDevice(afcu::getNativeId(-1))); }

    void quieten() override {}

    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
    }

private:
    cudaStream_t stream_;
};

}  // namespace

std::unique_ptr<Baselines> makeCudaBaselines() { return std::make_unique<CudaBaselines>(); }

}  // namespace kiln::bench
