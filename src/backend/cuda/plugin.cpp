// The CUDA backend: finds the GPUs that can be used, or the reason why there is none.
#include <string>
#include <vector>

#include "backend/cuda/compiler.hpp"
#include "backend/cuda/queue.hpp"
#include "backend/cuda/status.hpp"
#include "core/environment.hpp"

namespace kiln::cuda {
namespace {

using core::concat;
using core::fail;
using core::Status;

/// Far more than one round of a program has, and about 40 MB of code.
constexpr int defaultKernelsKept = 2048;

Version driverVersion() {
    int number = 0;
    check(cudaDriverGetVersion(&number), "cudaDriverGetVersion");
    return Version::decode(number);
}

int countDevices(Version toolkit) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && count > 0) return count;

    cudaGetLastError();
    if (error == cudaErrorStubLibrary) {
        fail(Status::driver,
             "the libcuda.so.1 that was loaded is the toolkit's stub, not an NVIDIA driver; take the stub's "
             "folder off the library path");
    }
    // The runtime has one error for a missing driver and an old one; the version tells them apart.
    if (error == cudaErrorInsufficientDriver) requireDriver(toolkit, driverVersion());
    if (error != cudaErrorNoDevice) check(error, "starting the NVIDIA driver");
    fail(Status::device,
         "the NVIDIA driver finds no GPU: there is none, or CUDA_VISIBLE_DEVICES hides them all");
}

Gpu examine(int ordinal, Version toolkit) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
    const Capability capability = properties.major * 10 + properties.minor;
    return {.ordinal = ordinal,
            .multiprocessors = properties.multiProcessorCount,
            .capability = capability,
            .target = chooseTarget(toolkit, supportedCapabilities(), driverVersion(), capability),
            .kernelsKept = defaultKernelsKept,
            .info = {.name = properties.name,
                     .toolkit = concat('v', toolkit),
                     .compute = spell(capability),
                     .details = {},
                     .memory = properties.totalGlobalMem}};
}

/// Apart from `examine`, whose failure would quietly send the program to the CPU.
Gpu withSettings(Gpu gpu) {
    gpu.kernelsKept = core::environmentCount("KILN_KERNELS_KEPT").value_or(gpu.kernelsKept);
    gpu.isSynchronous = core::environmentFlag("AF_SYNCHRONOUS_CALLS");
    if (const std::optional<int> forced = core::environmentCount("KILN_CUDA_PTX")) {
        gpu.target = forcePtx(*forced, supportedCapabilities(), gpu.capability);
        gpu.capability = *forced;
    }
    gpu.info.details = concat(gpu.multiprocessors, " multiprocessors, kernels for ", gpu.target,
                              ", driver for CUDA ", driverVersion());
    return gpu;
}

/// A device that cannot be used is left out, so an old card for the display does not cost the others.
std::vector<Gpu> findGpus() {
    const Version toolkit = compilerVersion();
    const int count = countDevices(toolkit);
    std::vector<Gpu> gpus;
    Status status = Status::device;
    std::string reasons;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        try {
            gpus.push_back(examine(ordinal, toolkit));
        } catch (const core::Error& error) {
            status = error.status();
            reasons += concat(reasons.empty() ? "" : "; ", "GPU ", ordinal, ": ", error.what());
        }
    }
    if (gpus.empty()) fail(status, reasons);
    return gpus;
}

class Backend final : public core::Backend {
public:
    const char* name() const override { return "CUDA"; }
    int deviceCount() const override { return static_cast<int>(gpus_.size()); }
    core::DeviceInfo describe(int device) const override { return withSettings(gpus_.at(device)).info; }
    int nativeId(int device) const override { return gpus_.at(device).ordinal; }
    std::unique_ptr<core::Queue> openQueue(int device, core::Services& services) override {
        return makeQueue(withSettings(gpus_.at(device)), services);
    }

private:
    std::vector<Gpu> gpus_ = findGpus();
};

}  // namespace
}  // namespace kiln::cuda

KILN_PLUGIN(kiln::cuda::Backend);
