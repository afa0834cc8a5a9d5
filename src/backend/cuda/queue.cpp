#include "backend/cuda/queue.hpp"

#include "backend/cuda/card.hpp"
#include "backend/cuda/graph.hpp"
#include "backend/cuda/library/library.hpp"
#include "backend/cuda/status.hpp"

namespace kiln::cuda {
namespace {

cudaStream_t newStream(unsigned flags) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, flags), "cudaStreamCreateWithFlags");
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

/// Python's DLPack protocol passes -1 for a stream that is not to be waited for.
bool isUnordered(void* stream) { return reinterpret_cast<std::intptr_t>(stream) == -1; }

/// The legacy default stream is in order with each thread's own.
cudaStream_t forAnyThread(void* stream) {
    return stream == cudaStreamPerThread ? cudaStreamLegacy : static_cast<cudaStream_t>(stream);
}

/// An event of the device that is current when it is made.
class Marker final : public core::Marker {
public:
    explicit Marker(cudaStream_t stream) : Marker() {
        check(cudaEventRecord(event_, stream), "cudaEventRecord");
    }
    Marker(const Marker&) = delete;
    Marker& operator=(const Marker&) = delete;
    // CUDA keeps the event for as long as queued work needs it.
    ~Marker() override {
        if (!isCudaGone() && cudaEventDestroy(event_) != cudaSuccess) cudaGetLastError();
    }

    void holdUp(cudaStream_t stream) const {
        if (!isCudaGone())
            check(cudaStreamWaitEvent(stream, event_, cudaEventWaitDefault), "cudaStreamWaitEvent");
    }
    void wait() const override {
        if (!isCudaGone()) check(cudaEventSynchronize(event_), "cudaEventSynchronize");
    }
    // A device that has failed is done too, and the next other call says so.
    bool isDone() const override { return isCudaGone() || cudaEventQuery(event_) != cudaErrorNotReady; }

private:
    Marker() { check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "cudaEventCreateWithFlags"); }

    cudaEvent_t event_ = nullptr;
};

class Queue final : public core::Queue {
public:
    /// The card is current.
    Queue(std::shared_ptr<Card> card, cudaStream_t stream, bool ownsStream)
        : card_(std::move(card)),
          stream_(stream),
          ownsStream_(ownsStream),
          context_(card_->contextOf(stream_)),
          library_(makeLibrary(context_)) {
        card_->add(stream_);
    }
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    ~Queue() override {
        const bool isUsable = card_->drain(stream_);
        card_->remove(stream_);
        if (!isUsable) {
            std::ignore = library_.release();
            return;
        }
        library_.reset();
        if (ownsStream_) cudaStreamDestroy(stream_);
    }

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
        if (transfer != core::Transfer::onDevice || context_.gpu.isSynchronous) wait();
    }

    void run(const core::Kernel& kernel) override {
        makeCurrent();
        card_->runner().run(kernel, stream_, context_.services);
        if (context_.gpu.isSynchronous) wait();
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
        const std::shared_ptr<const Graph> graph(new Graph(context_, card_->runner(), commands),
                                                 [this](const Graph* old) {
                                                     if (card_->drain()) delete old;
                                                 });
        return [this, graph](core::Queue& queue) {
            makeCurrent();
            graph->launch(static_cast<cudaStream_t>(queue.nativeHandle()));
            if (context_.gpu.isSynchronous) queue.wait();
        };
    }

    std::unique_ptr<core::Marker> mark() override {
        if (isCudaGone()) return nullptr;
        makeCurrent();
        return std::make_unique<Marker>(stream_);
    }

    void waitFor(const core::Marker& marker) override {
        if (!isCudaGone()) makeCurrent();
        static_cast<const Marker&>(marker).holdUp(stream_);
    }

    void* nativeHandle() override { return stream_; }
    void makeCurrent() override { card_->makeCurrent(); }

    bool hasStreams() const override { return true; }

    std::unique_ptr<core::Queue> openStream(std::optional<void*> native) override {
        makeCurrent();
        if (!native) return std::make_unique<Queue>(card_, newStream(cudaStreamNonBlocking), true);
        card_->checkOwns(static_cast<cudaStream_t>(*native));
        return std::make_unique<Queue>(card_, static_cast<cudaStream_t>(*native), false);
    }

    void orderNative(void* earlier, void* later) override {
        if (earlier == later || isUnordered(earlier) || isUnordered(later) || isCudaGone()) return;
        makeCurrent();
        Marker(forAnyThread(earlier)).holdUp(forAnyThread(later));
    }

private:
    void release(void* block, cudaError_t (*deallocate)(void*)) const {
        if (card_->drain() && deallocate(block) != cudaSuccess) cudaGetLastError();
    }

    std::shared_ptr<Card> card_;
    cudaStream_t stream_;
    bool ownsStream_;
    Context context_;
    std::unique_ptr<core::Library> library_;
};

}  // namespace

std::unique_ptr<core::Queue> makeQueue(const Gpu& gpu, core::Services& services) {
    auto card = std::make_shared<Card>(gpu, services);
    return std::make_unique<Queue>(std::move(card), newStream(cudaStreamDefault), true);
}

}  // namespace kiln::cuda
