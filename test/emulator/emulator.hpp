// GPUs that run on the host. Preloaded, this library takes the place of the driver and of what Kiln uses of
// the runtime, NVRTC and cuSOLVER, so the real plug-in and the real kernel sources run without a GPU. It has
// no cuBLAS, cuFFT, cuSPARSE, CUB or graphs, and cannot check memory ordering.
#pragma once

#include <array>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace kiln::emulator {

/// Of the devices: a current one, the oldest that every toolkit supports, and one newer than any toolkit.
inline constexpr std::array capabilities{90, 75, 990};

int currentDevice();
/// The targets, as NVRTC names them, of the modules that a device has loaded now.
std::vector<std::string> loadedTargets(int device);
/// The cuSOLVER routines that this thread has called since it last asked.
std::vector<std::string> takeSolverCalls();

}  // namespace kiln::emulator
#pragma GCC visibility pop
