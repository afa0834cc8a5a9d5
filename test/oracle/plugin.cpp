// The oracle: a backend with nothing in it for speed, to compare the tuned ones with.
#include <cstdlib>
#include <cstring>

#include "core/backend.hpp"
#include "core/library.hpp"
#include "interpreter.hpp"
#include "library.hpp"

/// While a test has set this, it is shown each kernel before it runs.
extern "C" {
__attribute__((visibility("default"))) void (*kiln_oracle_observer)(const kiln::core::Kernel&) = nullptr;
}

namespace kiln::oracle {
namespace {

class OracleQueue final : public core::Queue {
public:
    explicit OracleQueue(TensorCores cores) : library_(makeLibrary(cores)) {}

    void* allocate(std::size_t bytes) override {
        void* block = nullptr;
        return posix_memalign(&block, 256, bytes) == 0 ? block : nullptr;
    }
    void free(void* block) override { std::free(block); }
    void* allocatePinned(std::size_t bytes) override { return allocate(bytes); }
    void freePinned(void* block) override { free(block); }

    void copy(void* to, const void* from, std::size_t bytes, core::Transfer /*transfer*/) override {
        std::memmove(to, from, bytes);
    }
    void run(const core::Kernel& kernel) override {
        if (kiln_oracle_observer != nullptr) kiln_oracle_observer(kernel);
        interpret(kernel);
    }
    core::Library& library() override { return *library_; }
    void wait() override {}

private:
    std::unique_ptr<core::Library> library_;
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
        return std::make_unique<OracleQueue>(device == 0 ? TensorCores::forAll : TensorCores::forF16);
    }
};

}  // namespace
}  // namespace kiln::oracle

KILN_PLUGIN(kiln::oracle::OracleBackend);
