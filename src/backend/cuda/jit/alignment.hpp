// How wide a kernel's pointers and strides let its accesses be.
#pragma once

#include <cstdint>

#include "core/kernel.hpp"

namespace kiln::cuda {

/// The most that one instruction moves.
inline constexpr int vectorBytes = 16;

inline int bytesOf(core::Type type) { return static_cast<int>(core::sizeOf(type)); }

/// The bytes to which an access is aligned wherever a vector of `length` starts along `axis`.
std::uint8_t alignmentOf(const core::Access& access, int axis, core::Index length);

/// The most instructions that it takes to move one vector, in units of `width` points: for any load or
/// gather, and for any target that is written at every point. 1 if all are aligned.
int piecesOfLoads(const core::Kernel& kernel, int width);
int piecesOfStores(const core::Kernel& kernel, int width);

}  // namespace kiln::cuda
