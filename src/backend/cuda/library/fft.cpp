#include "backend/cuda/library/fft.hpp"

#include <cufftXt.h>

#include <vector>

namespace kiln::cuda {
namespace {

using core::Status;

void checkFft(cufftResult result, const char* routine) {
    if (result == CUFFT_SUCCESS) return;
    cudaGetLastError();
    if (result == CUFFT_INVALID_SIZE || result == CUFFT_NOT_SUPPORTED) {
        core::fail(Status::notSupported, "a transform of this size is not supported by cuFFT");
    }
    core::fail(result == CUFFT_ALLOC_FAILED ? Status::noMemory : Status::runtime, routine,
               " failed with cufftResult ", static_cast<int>(result));
}

/// Slowest axis first. An axis of one element is its own transform.
std::vector<long long> lengthsOf(const core::Transform& transform) {
    std::vector<long long> lengths;
    for (int axis = transform.rank - 1; axis >= 0; --axis) {
        if (transform.dims[axis] > 1) lengths.push_back(transform.dims[axis]);
    }
    return lengths;
}

}  // namespace

Fourier::Plan::Plan() { checkFft(cufftCreate(&handle), "cufftCreate"); }

std::unique_ptr<Fourier::Plan> Fourier::makePlan(const core::Transform& transform) const {
    std::vector<long long> lengths = lengthsOf(transform);
    const cudaDataType type = dataType(transform.type);
    std::unique_ptr<Plan> plan;
    // A handle can be planned only once, so a second try takes a new one.
    const cufftResult planned = context_.retrying([&] {
        plan = std::make_unique<Plan>();
        checkFft(cufftSetAutoAllocation(plan->handle, 0), "cufftSetAutoAllocation");
        return cufftXtMakePlanMany(plan->handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                                   transform.length(), type, nullptr, 1, transform.length(), type,
                                   transform.count(), &plan->workBytes, type);
    });
    checkFft(planned, "cufftXtMakePlanMany");
    checkFft(cufftSetStream(plan->handle, context_.stream), "cufftSetStream");
    return plan;
}

void Fourier::run(const core::Transform& transform, const void* in, void* out) {
    const Plan& plan = *plans_.get(transform, [&] { return makePlan(transform); });
    const core::Workspace work = context_.services.workspace(plan.workBytes);
    if (work) checkFft(cufftSetWorkArea(plan.handle, work.get()), "cufftSetWorkArea");
    // cuFFT's signatures have no const, but a complex transform leaves a separate input alone.
    checkFft(cufftXtExec(plan.handle, const_cast<void*>(in), out, CUFFT_FORWARD), "cufftXtExec");
}

}  // namespace kiln::cuda
