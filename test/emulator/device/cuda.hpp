// As much of CUDA C++ as Kiln's kernels use, for the host compiler. It comes before each source.
#pragma once

#include <math.h>
#include <string.h>

#include <typeinfo>
#include <utility>

#include "thread.hpp"

#define __CUDACC__
#define __CUDACC_RTC__
#define __host__
#define __device__
#define __global__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
// A block runs on one host thread, so a module's thread-local storage is its static shared memory.
#define __shared__ thread_local

#define threadIdx (::kiln::emulator::place().thread)
#define blockIdx (::kiln::emulator::place().block)
#define blockDim (::kiln::emulator::place().blockSize)
#define gridDim (::kiln::emulator::place().gridSize)

namespace kiln::emulator {

inline int lane() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; }

/// A mask, and the file that passes it.
struct Mask {
    Mask(unsigned lanes, const char* file = __builtin_FILE()) {
        if (strstr(file, "kernels/warp.cuh") == nullptr) fault("a shuffle or vote bypasses kernels/warp.cuh");
        if (lanes != ~0U) fault("a shuffle or vote does not pass FULL_MASK");
    }
};

/// A lane that asks for one outside the warp gets its own word.
inline unsigned wordOf(int source, unsigned own) {
    return exchange(own)[source >= 0 && source < 32 ? source : lane()];
}

template <class... Parameters, size_t... i>
void unpack(void (*kernel)(Parameters...), void** arguments, std::index_sequence<i...>) {
    const auto copy = [](auto value, const void* bytes) {
        return memcpy(&value, bytes, sizeof value), value;
    };
    kernel(copy(Parameters{}, arguments[i])...);
}

template <class... Parameters>
void unpack(void (*kernel)(Parameters...), void** arguments) {
    unpack(kernel, arguments, std::index_sequence_for<Parameters...>());
}

template <auto kernel>
struct Kernel {
    static void call(void** arguments) { unpack(kernel, arguments); }
    /// It holds the kernel's own mangled name.
    static const char* mangledName() { return typeid(Kernel).name(); }
};

}  // namespace kiln::emulator

inline void __syncthreads() { kiln::emulator::barrier(); }
inline void __nanosleep(unsigned) { kiln::emulator::sleep(); }

inline void __syncwarp(kiln::emulator::Mask) { kiln::emulator::exchange(0); }
inline unsigned __shfl_sync(kiln::emulator::Mask, unsigned word, int lane) {
    return kiln::emulator::wordOf(lane & 31, word);
}
inline unsigned __shfl_up_sync(kiln::emulator::Mask, unsigned word, int distance) {
    return kiln::emulator::wordOf(kiln::emulator::lane() - (distance & 31), word);
}
inline unsigned __shfl_down_sync(kiln::emulator::Mask, unsigned word, int distance) {
    return kiln::emulator::wordOf(kiln::emulator::lane() + (distance & 31), word);
}
inline unsigned __shfl_xor_sync(kiln::emulator::Mask, unsigned word, int bits) {
    return kiln::emulator::wordOf(kiln::emulator::lane() ^ bits, word);
}

#if __CUDA_ARCH__ >= 800
inline int __reduce_max_sync(kiln::emulator::Mask, int value) {
    const unsigned* words = kiln::emulator::exchange(value);
    for (int lane = 0; lane < 32; ++lane) value = int(words[lane]) > value ? words[lane] : value;
    return value;
}
#endif

// Threads take turns only at the calls above, so plain arithmetic is atomic.

template <class T>
T atomicAdd(T* address, T value) {
    return std::exchange(*address, *address + value);
}
template <class T>
T atomicCAS(T* address, T expected, T value) {
    return std::exchange(*address, *address == expected ? value : *address);
}

template <class A, class B>
auto min(A a, B b) {
    return b < a ? b : a;
}
template <class A, class B>
auto max(A a, B b) {
    return a < b ? b : a;
}

inline int __ffs(unsigned word) { return __builtin_ffs(word); }
inline int __popc(unsigned word) { return __builtin_popcount(word); }
inline int __popcll(unsigned long long word) { return __builtin_popcountll(word); }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return __uint128_t{a} * b >> 64;
}
