// All of the kernels' code that a host compiler could not run as written. The tests' emulator replaces this
// header with one that checks what a GPU takes on trust.
#pragma once

#ifdef __CUDA_ARCH__
namespace kiln::hardware {

/// The only cast between pointers to elements. They must be aligned as a Vector is, and so cannot be
/// those of a local array or a static shared one, which have only their own type's alignment.
template <class Vector, class T>
__device__ __forceinline__ Vector& asVector(T* first) {
    return *reinterpret_cast<Vector*>(first);
}

/// The block's dynamic shared memory, aligned to 16 bytes.
__device__ __forceinline__ void* dynamicShared() {
    extern __shared__ __align__(16) char bytes[];
    return bytes;
}

/// The same integer, which the optimiser cannot tell. The assembler can, so it costs no instruction.
template <class T>
__device__ __forceinline__ T disguised(T integer) {
    if constexpr (sizeof(T) == sizeof(long long)) {
        asm volatile("" : "+l"(integer));
        return integer;
    } else {
        int word = integer;
        asm volatile("" : "+r"(word));
        return static_cast<T>(word);
    }
}

__device__ __forceinline__ void prefetchToL2(const void* address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

__device__ __forceinline__ float widenHalf(unsigned short bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

__device__ __forceinline__ unsigned short narrowToHalf(float value) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

}  // namespace kiln::hardware
#endif
