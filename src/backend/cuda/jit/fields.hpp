// The members of a generated program. Declaring and filling them share this one order.
#pragma once

#include "backend/cuda/jit/variant.hpp"

namespace kiln::cuda {

struct Field {
    enum class Kind : std::uint8_t { pointer, offset, stride, scalar, extent };
    Kind kind;
    int slot;
    int axis;
    /// Little-endian, like every host of CUDA: an Index of 32 bits is the start of its 64-bit value.
    const void* value;
    std::size_t size;  // also its alignment
};

inline bool movesAlong(const core::Kernel& kernel, const Walk& walk, int axis) {
    return (axis < kernel.space.rank || kernel.loops.contains(axis)) && !walk.isStillAlong(axis);
}

template <class Visit>
void forEachField(const core::Kernel& kernel, const Variant& variant, Visit visit) {
    const std::size_t indexBytes = variant.needs64Bits ? 8 : 4;
    for (int slot = 0; slot < std::ssize(kernel.scalars); ++slot) {
        visit(Field{Field::Kind::scalar, slot, 0, kernel.scalars[slot].data(),
                    sizeOf(kernel.scalars[slot].type())});
    }
    for (int slot = 0; slot < std::ssize(kernel.accesses); ++slot) {
        const core::Access& access = kernel.accesses[slot];
        if (access.data != nullptr) {
            visit(Field{Field::Kind::pointer, slot, 0, &access.data, sizeof access.data});
        } else {
            visit(Field{Field::Kind::offset, slot, 0, &access.map.offset, sizeof access.map.offset});
        }
        for (int axis = variant.walks[slot].step == Walk::Step::any ? 0 : 1; axis < core::maxAxes; ++axis) {
            if (movesAlong(kernel, variant.walks[slot], axis))
                visit(Field{Field::Kind::stride, slot, axis, &access.map.strides[axis], indexBytes});
        }
    }
    const core::AxisSet shifted = kernel.shiftedAxes();
    for (int axis = 0; axis < core::maxAxes; ++axis) {
        if (shifted[axis] || (kernel.loops.contains(axis) && !variant.loops[axis].isOneBatch))
            visit(Field{Field::Kind::extent, 0, axis, &kernel.space.extents[axis], indexBytes});
    }
}

}  // namespace kiln::cuda
