// The oracle: a backend with nothing in it for speed, to compare the tuned ones with.
#include <cstdlib>
#include <cstring>

#include "core/backend.hpp"
#include "core/library.hpp"
#include "interpreter.hpp"
#include "library.hpp"
#include "timeline.hpp"

/// While a test has set this, it is shown each kernel before it runs.
extern "C" {
__attribute__((visibility("default"))) void (*kiln_oracle_observer)(const kiln::core::Kernel&) = nullptr;
}

namespace kiln::oracle {
namespace {

Timeline& timelineOf(int device) {
    static auto* const timelines = new Timeline[2];  // outlives arrays in statics
    return timelines[device];
}

class OracleMarker final : public core::Marker {
public:
    OracleMarker(Timeline& itsTimeline, int stream) : timeline(itsTimeline), point(timeline.now(stream)) {}

    void wait() const override { timeline.hostWaits(point); }
    bool isDone() const override { return timeline.isDone(point); }

    Timeline& timeline;
    Clock point;
};

class OracleQueue final : public core::Queue {
public:
    OracleQueue(Timeline& timeline, TensorCores cores) : timeline_(timeline), cores_(cores) {}
    OracleQueue(const OracleQueue&) = delete;
    OracleQueue& operator=(const OracleQueue&) = delete;
    ~OracleQueue() override { wait(); }

    void* allocate(std::size_t bytes) override {
        void* block = nullptr;
        if (posix_memalign(&block, 256, bytes) != 0) return nullptr;
        timeline_.addBlock(block, bytes);
        return block;
    }
    void free(void* block) override {
        timeline_.removeBlock(block);
        std::free(block);
    }
    void* allocatePinned(std::size_t bytes) override { return allocate(bytes); }
    void freePinned(void* block) override { free(block); }

    void copy(void* to, const void* from, std::size_t bytes, core::Transfer transfer) override {
        timeline_.tick(stream_);
        timeline_.access(stream_, from, false);
        timeline_.access(stream_, to, true);
        std::memmove(to, from, bytes);
        if (transfer != core::Transfer::onDevice) wait();
    }
    void run(const core::Kernel& kernel) override {
        if (kiln_oracle_observer != nullptr) kiln_oracle_observer(kernel);
        timeline_.tick(stream_);
        const auto isRead = kernel.accessesRead();
        for (std::size_t slot = 0; slot < isRead.size(); ++slot)
            timeline_.access(stream_, kernel.accesses[slot].data, !isRead[slot]);
        interpret(kernel);
    }
    core::Library& library() override { return *library_; }
    void wait() override { timeline_.hostWaits(timeline_.now(stream_)); }

    std::unique_ptr<core::Marker> mark() override {
        return std::make_unique<OracleMarker>(timeline_, stream_);
    }
    void waitFor(const core::Marker& marker) override {
        const auto& earlier = static_cast<const OracleMarker&>(marker);
        &earlier.timeline == &timeline_ ? timeline_.holdUp(stream_, earlier.point) : earlier.wait();
    }
    bool hasStreams() const override { return true; }
    std::unique_ptr<core::Queue> openStream(std::optional<void*> /*native*/) override {
        return std::make_unique<OracleQueue>(timeline_, cores_);
    }

private:
    Timeline& timeline_;
    int stream_ = timeline_.addStream();
    TensorCores cores_;
    std::unique_ptr<core::Library> library_ = makeLibrary(cores_);
};

class OracleBackend final : public core::Backend {
public:
    const char* name() const override { return "Oracle"; }
    /// Two, so that tests can mix devices without two GPUs. The second stands for an older one.
    int deviceCount() const override { return 2; }
    core::DeviceInfo describe(int /*device*/) const override {
        return {"Scalar interpreter", "none", "none", "", std::size_t{1} << 30U};
    }
    std::unique_ptr<core::Queue> openQueue(int device, core::Services& /*services*/) override {
        return std::make_unique<OracleQueue>(timelineOf(device),
                                             device == 0 ? TensorCores::forAll : TensorCores::forF16);
    }
};

}  // namespace
}  // namespace kiln::oracle

/// The calls on the first device that the host has not waited for.
extern "C" __attribute__((visibility("default"))) long kiln_oracle_unfinished() {
    return kiln::oracle::timelineOf(0).unfinished();
}

KILN_PLUGIN(kiln::oracle::OracleBackend);
