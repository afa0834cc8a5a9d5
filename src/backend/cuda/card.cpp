#include "backend/cuda/card.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/status.hpp"
#include "core/fork.hpp"

namespace kiln::cuda {
namespace {

std::atomic<bool> exiting = false;

CUcontext currentContext() {
    CUcontext context = nullptr;
    check(driver().currentContext(&context), "cuCtxGetCurrent");
    return context;
}

void checkNotForked() {
    if (core::isForked()) {
        core::fail(
            core::Status::runtime,
            "CUDA cannot be used in a process that was forked after it had started; fork before the "
            "first call to Kiln, start the child anew (in Python, by 'spawn'), or use the CPU backend");
    }
}

/// Starts the device, and makes it current.
CUcontext openContext(int ordinal) {
    checkNotForked();
    check(cudaSetDevice(ordinal), "cudaSetDevice");
    // Handlers run in reverse order, so this one runs before those that CUDA has just registered.
    std::atexit([] { exiting = true; });
    return currentContext();
}

}  // namespace

bool isCudaGone() { return exiting || core::isForked(); }

Card::Card(const Gpu& gpu, core::Services& services)
    : gpu_(gpu),
      services_(services),
      context_(openContext(gpu.ordinal)),
      loader_(gpu, services, [this] { return drain(); }),
      runner_(loader_, gpu) {}

void Card::makeCurrent() const {
    checkNotForked();
    if (currentContext() != context_) check(cudaSetDevice(gpu_.ordinal), "cudaSetDevice");
}

void Card::checkOwns(cudaStream_t stream) const {
    if (stream == cudaStreamPerThread)
        core::fail(core::Status::argument,
                   "native is cudaStreamPerThread, which is another stream in each thread");
    CUcontext owner = nullptr;
    check(driver().streamContext(stream, &owner), "cuStreamGetCtx");
    if (owner != context_)
        core::fail(core::Status::argument,
                   "native is not a stream of the active CUDA device's primary context");
}

void Card::add(cudaStream_t stream) {
    const std::scoped_lock lock(mutex_);
    streams_.insert(stream);
}

void Card::remove(cudaStream_t stream) {
    const std::scoped_lock lock(mutex_);
    streams_.erase(streams_.find(stream));
}

bool Card::drain(cudaStream_t stream) const {
    if (isCudaGone()) return false;
    if (cudaSetDevice(gpu_.ordinal) == cudaSuccess && cudaStreamSynchronize(stream) == cudaSuccess)
        return true;
    cudaGetLastError();
    return false;
}

bool Card::drain() const {
    const std::shared_lock lock(mutex_);
    return std::ranges::all_of(streams_, [this](cudaStream_t stream) { return drain(stream); });
}

}  // namespace kiln::cuda
