#include "backend/cuda/queue.hpp"

#include <atomic>
#include <cstdlib>

#include "backend/cuda/driver.hpp"
#include "backend/cuda/graph.hpp"
#include "backend/cuda/library/library.hpp"
#include "backend/cuda/module.hpp"
#include "backend/cuda/runner.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

/// Arrays in users' statics are released after CUDA has shut down, when any call to it is undefined.
std::atomic<bool> exiting = false;

CUcontext currentContext() {
    CUcontext context = nullptr;
    check(driver().currentContext(&context), "cuCtxGetCurrent");
    return context;
}

/// Starts the device, and makes it current.
CUcontext openContext(int ordinal) {
    check(cudaSetDevice(ordinal), "cudaSetDevice");
    // Handlers run in reverse order, so this one runs before those that CUDA has just registered.
    std::atexit([] { exiting = true; });
    return currentContext();
}

cudaStream_t openStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream), "cudaStreamCreate");
    return stream;
}

/// A size that could never be met is reported as an invalid value, or as the system's refusal to map it.
bool allocated(cudaError_t error, const char* what) {
    if (error == cudaErrorMemoryAllocation || error == cudaErrorInvalidValue ||
        error == cudaErrorOperatingSystem) {
        cudaGetLastError();
        return false;
    }
    check(error, what);
    return true;
}

cudaMemcpyKind kindOf(core::Transfer transfer) {
    if (transfer == core::Transfer::onDevice) return cudaMemcpyDeviceToDevice;
    return transfer == core::Transfer::toDevice ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
}

/// An event of the device that is current when it is made.
class Marker final : public core::Marker {
public:
    Marker() { check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "cudaEventCreateWithFlags"); }
    Marker(const Marker&) = delete;
    Marker& operator=(const Marker&) = delete;
    // CUDA keeps the event for as long as queued work needs it.
    ~Marker() override {
        if (!exiting && cudaEventDestroy(event_) != cudaSuccess) cudaGetLastError();
    }

    cudaEvent_t event() const { return event_; }
    void wait() const override { check(cudaEventSynchronize(event_), "cudaEventSynchronize"); }

private:
    cudaEvent_t event_ = nullptr;
};

class Queue final : public core::Queue {
public:
    Queue(const Gpu& gpu, core::Services& services)
        : gpu_(gpu),
          context_(openContext(gpu.ordinal)),
          stream_(openStream()),
          loader_(gpu, services, [this] { return isIdle(); }),
          runner_(loader_, gpu),
          forLibraries_{gpu_, stream_, services, loader_, mathMode_},
          library_(makeLibrary(forLibraries_)) {}

    void* allocate(std::size_t bytes) override {
        makeCurrent();
        void* block = nullptr;
        return allocated(cudaMalloc(&block, bytes), "cudaMalloc") ? block : nullptr;
    }

    void* allocatePinned(std::size_t bytes) override {
        makeCurrent();
        void* block = nullptr;
        return allocated(cudaHostAlloc(&block, bytes, cudaHostAllocPortable), "cudaHostAlloc") ? block
                                                                                               : nullptr;
    }

    void free(void* block) override { release(block, cudaFree); }
    void freePinned(void* block) override { release(block, cudaFreeHost); }

    void copy(void* to, const void* from, std::size_t bytes, core::Transfer transfer) override {
        if (bytes == 0) return;
        makeCurrent();
        check(cudaMemcpyAsync(to, from, bytes, kindOf(transfer), stream_), "cudaMemcpyAsync");
        if (transfer != core::Transfer::onDevice) wait();
    }

    void run(const core::Kernel& kernel) override {
        makeCurrent();
        runner_.run(kernel, stream_, forLibraries_.services);
    }

    core::Library& library() override {
        makeCurrent();
        return *library_;
    }

    void wait() override {
        makeCurrent();
        check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
    }

    core::Replay prepareReplay(std::vector<core::Command> commands) override {
        makeCurrent();
        const std::shared_ptr<const Graph> graph(new Graph(forLibraries_, runner_, commands),
                                                 [this](const Graph* old) {
                                                     if (isIdle()) delete old;
                                                 });
        return [this, graph] {
            makeCurrent();
            graph->launch();
        };
    }

    std::unique_ptr<core::Marker> mark() override {
        makeCurrent();
        auto marker = std::make_unique<Marker>();
        check(cudaEventRecord(marker->event(), stream_), "cudaEventRecord");
        return marker;
    }

    void waitFor(const core::Marker& marker) override {
        makeCurrent();
        check(cudaStreamWaitEvent(stream_, static_cast<const Marker&>(marker).event(), cudaEventWaitDefault),
              "cudaStreamWaitEvent");
    }

    void* nativeHandle() override { return stream_; }

    /// Asks every time, since the user's own code may have changed it. Asking costs less than setting.
    void makeCurrent() override {
        if (currentContext() != context_) check(cudaSetDevice(gpu_.ordinal), "cudaSetDevice");
    }

private:
    // Destructors call these, so they do not throw. If the device has failed, the next other call says so.

    /// Waits, since CUDA does not promise to wait for the work that uses what it frees.
    bool isIdle() const {
        if (exiting) return false;
        if (cudaSetDevice(gpu_.ordinal) == cudaSuccess && cudaStreamSynchronize(stream_) == cudaSuccess)
            return true;
        cudaGetLastError();
        return false;
    }

    void release(void* block, cudaError_t (*deallocate)(void*)) const {
        if (isIdle() && deallocate(block) != cudaSuccess) cudaGetLastError();
    }

    Gpu gpu_;
    CUcontext context_;
    cudaStream_t stream_;
    ModuleLoader loader_;
    Runner runner_;
    std::atomic<int> mathMode_ = CUBLAS_DEFAULT_MATH;  // It has no TF32.
    Context forLibraries_;
    std::unique_ptr<core::Library> library_;
};

}  // namespace

std::unique_ptr<core::Queue> makeQueue(const Gpu& gpu, core::Services& services) {
    return std::make_unique<Queue>(gpu, services);
}

}  // namespace kiln::cuda
