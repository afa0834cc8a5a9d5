// The runtime's devices, memory and streams. All work is done when its call returns.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "emulator/emulator.hpp"
#include "emulator/launch.hpp"

namespace {

using kiln::emulator::capabilities;

constexpr std::size_t deviceBytes = std::size_t{4} << 30U;
thread_local int current = 0;

}  // namespace

int kiln::emulator::currentDevice() { return current; }

cudaError_t cudaDriverGetVersion(int* version) { return *version = 99000, cudaSuccess; }
cudaError_t cudaGetDeviceCount(int* count) { return *count = capabilities.size(), cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = current, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return current = device, cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    *properties = {};
    std::ranges::copy(std::string_view("Emulated GPU"), properties->name);
    properties->major = capabilities.at(device) / 10;
    properties->minor = capabilities.at(device) % 10;
    // With so few, small arrays take the paths of large ones.
    properties->multiProcessorCount = 2;
    properties->totalGlobalMem = deviceBytes;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
    if (bytes > deviceBytes || posix_memalign(block, 256, bytes) != 0) return cudaErrorMemoryAllocation;
    // The rest of a huge block takes no memory until it is touched.
    std::memset(*block, kiln::emulator::poison, std::min<std::size_t>(bytes, 16 << 20));
    return cudaSuccess;
}

cudaError_t cudaFree(void* block) { return std::free(block), cudaSuccess; }
cudaError_t cudaHostAlloc(void** block, std::size_t bytes, unsigned) { return cudaMalloc(block, bytes); }
cudaError_t cudaFreeHost(void* block) { return cudaFree(block); }

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t) {
    return std::memset(to, value, bytes), cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind, cudaStream_t) {
    return std::memcpy(to, from, bytes), cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t toPitch, const void* from, std::size_t fromPitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind, cudaStream_t) {
    for (std::size_t row = 0; row < height; ++row)
        std::memcpy(static_cast<char*>(to) + row * toPitch, static_cast<const char*>(from) + row * fromPitch,
                    width);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
    return *stream = cudaStreamLegacy, cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned) { return cudaSuccess; }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned) { return cudaSuccess; }
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t) { return cudaSuccess; }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
