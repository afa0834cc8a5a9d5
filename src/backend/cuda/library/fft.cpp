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
    const cudaDataType signal = dataType(transform.type);
    const cudaDataType spectrum = dataType(transform.spectrumType());
    const bool isForward = transform.direction == core::Direction::forward;
    std::unique_ptr<Plan> plan;
    // A handle can be planned only once, so a second try takes a new one.
    const cufftResult planned = context_.retrying([&] {
        plan = std::make_unique<Plan>();
        checkFft(cufftSetAutoAllocation(plan->handle, 0), "cufftSetAutoAllocation");
        // With no embedding the arrays are dense, and the strides and distances are ignored.
        return cufftXtMakePlanMany(plan->handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1,
                                   0, isForward ? signal : spectrum, nullptr, 1, 0,
                                   isForward ? spectrum : signal, transform.count(), &plan->workBytes,
                                   spectrum);
    });
    checkFft(planned, "cufftXtMakePlanMany");
    checkFft(cufftSetStream(plan->handle, context_.stream), "cufftSetStream");
    return plan;
}

void Fourier::run(const core::Transform& transform, const void* in, void* out) {
    // One plan serves a complex transform in both directions.
    core::Transform key = transform;
    if (isComplex(key.type)) key.direction = core::Direction::forward;
    const Plan& plan = *plans_.get(key, [&] { return makePlan(key); });
    const core::Workspace work = context_.services.workspace(plan.workBytes);
    if (work) checkFft(cufftSetWorkArea(plan.handle, work.get()), "cufftSetWorkArea");
    const int direction = transform.direction == core::Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE;
    // cuFFT's signatures have no const, but only a transform to real numbers overwrites a separate input.
    checkFft(cufftXtExec(plan.handle, const_cast<void*>(in), out, direction), "cufftXtExec");
}

}  // namespace kiln::cuda
