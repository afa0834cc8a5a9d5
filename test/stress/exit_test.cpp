// Every kind of object can be destroyed after `main`, or with its thread, while another backend is active.
#include <cstdlib>
#include <memory>
#include <thread>

#include "stress/rationing_manager.hpp"

namespace kiln::test {
namespace {

using af::array;
using Object = std::shared_ptr<void>;

struct Kind {
    const char* name;
    Object (*make)();
    bool needsGpu = false;
};

const char* nameOf(const Kind& kind) { return kind.name; }

array stored() { return af::range(1000).copy(); }

template <class Value>
Object kept(Value&& value) {
    return std::make_shared<std::decay_t<Value>>(std::forward<Value>(value));
}

Object lockedArray() {
    const array locked = stored();
    locked.lock();
    return kept(locked);
}

Object mersenneEngine() {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE);
    af::randu(10, f32, engine);
    return kept(engine);
}

Object markedEvent() {
    af::event event;
    event.mark();
    return kept(std::move(event));
}

Object replayedStep() {
    struct Training {
        array state = af::identity(8, 8);
        Step step = capture({&state}, [this] { state = af::matmul(state, state) + af::randu(8, 8); });
    };
    const auto training = std::make_shared<Training>();
    training->step();
    return training;
}

Object usedStream() {
    const Stream stream;
    const Stream::Scope scope(stream);
    return kept(std::pair(stream, af::matmulTN(stored(), stored())));
}

Object launchedKernel() {
    const CudaKernel kernel("__global__ void clear(float* x) { x[threadIdx.x] = 0; }", "clear");
    array target = stored();
    kernel(Launch(1, 32), target);
    return kept(kernel);
}

Object managedArray() {
    struct Managed {
        RationingManager manager;
        array values = stored();
    };
    return std::make_shared<Managed>();
}

constexpr std::array kinds{
    Kind{"array", [] { return kept(stored()); }},
    Kind{"lockedArray", lockedArray},
    Kind{"sparseArray", [] { return kept(af::sparse(af::identity(8, 8))); }},
    Kind{"expression", [] { return kept(af::sum(stored() + af::randu(1000)) * 2); }},
    Kind{"randomEngine", mersenneEngine},
    Kind{"event", markedEvent},
    Kind{"step", replayedStep},
    Kind{"stream", usedStream},
    Kind{"sharedTensor", [] { return kept(fromDLPack(toDLPack(stored()))); }},
    Kind{"cudaKernel", launchedKernel, true},
    Kind{"memoryManager", managedArray},
    Kind{"deviceMemory", [] { return Object(af::allocV2(64), af::freeV2); }},
    Kind{"pinnedMemory", [] { return Object(af::pinned(16, f32), af::freePinned); }},
};

// Constructed before anything that Kiln makes on first use, and so destroyed after it.
Object global;
thread_local Object ofThread;

void keep(Object& holder, const Kind& kind, af::Backend home) {
    af::setBackend(home);
    holder = kind.make();
    const bool hasGpu = (af::getAvailableBackends() & AF_BACKEND_CUDA) != 0;
    af::setBackend(home != AF_BACKEND_CPU ? AF_BACKEND_CPU : hasGpu ? AF_BACKEND_CUDA : oracle);
}

[[noreturn]] void keepAndExit(const Kind& kind, af::Backend home) {
    std::thread([&] { keep(ofThread, kind, home); }).join();
    keep(ofThread, kind, home);
    keep(global, kind, home);
    std::exit(0);
}

KILN_SUITE_OVER(CleanExit, everyBackend(), kinds);

TEST_P(CleanExit, WithAnotherBackendActive) {
    if (subject().needsGpu && !onGpu()) GTEST_SKIP() << "only CUDA has these";
    EXPECT_EXIT(keepAndExit(subject(), backend()), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace kiln::test
