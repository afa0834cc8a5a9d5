// Takes the place of src/core/scalar/hardware.hpp.
#pragma once

namespace kiln::hardware {

// A host's stack is aligned more generously than a GPU's, so the address alone would not show a local's
// fault.
template <class Vector, class T>
Vector& asVector(T* first) {
    if (reinterpret_cast<size_t>(first) % alignof(Vector) != 0)
        emulator::fault("a vector access is misaligned");
    if (alignof(Vector) > alignof(T) && emulator::isDeclaredByKernel(first))
        emulator::fault("a vector access goes through a local or static shared array of narrower elements");
    return *static_cast<Vector*>(const_cast<void*>(static_cast<const void*>(first)));
}

using emulator::dynamicShared;

template <class T>
T disguised(T integer) {
    return integer;
}

/// Reads, so that the sanitizer sees the address.
inline char prefetchToL2(const void* address) { return *static_cast<const volatile char*>(address); }

inline float widenHalf(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
inline unsigned short narrowToHalf(float value) {
    return __builtin_bit_cast(unsigned short, _Float16(value));
}

}  // namespace kiln::hardware
