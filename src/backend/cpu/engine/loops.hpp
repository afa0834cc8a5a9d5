// The inner loops. Each getter gives the version for the best instruction set of this processor.
#pragma once

#include <bit>
#include <cstdint>
#include <tuple>

#include "core/kernel.hpp"

namespace kiln::cpu {

using core::Index;

const char* instructionSet();

/// Asks for memory to be brought into the L2 cache. The addresses need not be valid.
inline void prefetch(std::uintptr_t first, std::size_t bytes) {
    constexpr std::size_t cacheLine = 64;
    for (std::size_t offset = 0; offset < bytes; offset += cacheLine)
        __builtin_prefetch(reinterpret_cast<const void*>(first + offset), 0, 2);
}

inline std::uintptr_t numberOf(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// Moving elements depends only on their size, so one loop serves all types of a size.
template <class T>
using Bits = std::tuple_element_t<std::bit_width(sizeof(T)) - 1,
                                  std::tuple<scalar::u8, scalar::u16, scalar::u32, scalar::u64, scalar::c64>>;

/// Element-wise loops work in whole blocks, so they need no code for a remainder: the last block overlaps
/// the one before it. Their count is at least one block.
inline constexpr int blockLength = 32;

struct Source {
    const void* data;
    /// All ones; or 0 if the value is the same at every point, and `data` is one block of it.
    int positionMask;
};

/// `out` overlaps no source.
using MapLoop = void (*)(void* out, const Source* sources, int count);

MapLoop applyLoop(core::Op op, core::Type operandType);
MapLoop castLoop(core::Type from, core::Type to);
MapLoop selectLoop(core::Type type);
/// a * b + c, for f32 and f64.
MapLoop multiplyAddLoop(core::Type type);

/// Two of add, sub and mul, or two extremes, in one pass, for f32 and f64: outer(inner(a, b), c),
/// outer(c, inner(a, b)), or the square of inner(a, b).
struct OpPair {
    core::Op inner;
    core::Op outer;
    /// Which operands of `outer` the inner result is.
    enum Place : std::uint8_t { first, second, both } place;

    static bool isArithmetic(core::Op op) {
        return op == core::Op::add || op == core::Op::sub || op == core::Op::mul;
    }
    static bool isExtreme(core::Op op) {
        return op == core::Op::quickMin || op == core::Op::quickMax || op == core::Op::maxOrNan;
    }
};
MapLoop pairLoop(OpPair pair, core::Type type);

/// Writes the draws at `count` positions from `first` on, `stride` apart.
using DrawLoop = void (*)(void* out, core::Generator generator, std::uint64_t seed, std::uint64_t counter,
                          Index first, Index stride, int count);
DrawLoop drawLoop(core::Action distribution, core::Type type);

/// Distances in elements along a rectangle's two sides.
struct Pitch {
    Index inner;
    Index outer;
};
using CopyLoop = void (*)(void* to, Pitch toPitch, const void* from, Pitch fromPitch, Index width,
                          Index height);
CopyLoop copyLoop(core::Type type);

/// Element i comes from `i * stride` plus its offset, which is s32 or s64.
using GatherLoop = void (*)(void* to, const void* from, Index stride, Source offsets, int count);
GatherLoop gatherLoop(core::Type type, core::Type offsetType);

/// A tile's values as `height` dense rows of `width`.
struct Rows {
    const void* values;
    const std::uint32_t* positions;  // where the combiner tracks them
    int width;
    int height;
};

/// A state is the combiner's running result; where it tracks no position, that is a value.
struct CombineLoops {
    std::size_t stateSize;
    void (*reset)(void* states, int count);
    /// Combines each row into its own state.
    void (*across)(void* states, const Rows& rows);
    /// Combines each column into its own state.
    void (*down)(void* states, const Rows& rows);
    void (*merge)(void* states, const void* later, int count);
    /// Splits states into values and, where tracked, positions.
    void (*finish)(const void* states, int count, void* values, std::uint32_t* positions);

    // These are null where the combiner tracks positions.
    /// As `across` and `down`, also writing the running result at every point.
    /// It starts afresh wherever `starts`, unless that is null, is 1.
    void (*scanAcross)(void* states, const Rows& rows, const scalar::b8* starts, void* out) = nullptr;
    void (*scanDown)(void* states, const Rows& rows, const scalar::b8* starts, void* out) = nullptr;
    /// Writes the result of each of `count` segments; segment i runs from bounds[i] up to bounds[i + 1].
    void (*segments)(void* out, const void* values, const int* bounds, int count) = nullptr;
};
CombineLoops combineLoops(core::Combiner combiner, core::Type type);

struct KeyLoops {
    /// How many of the keys after the first differ from the one before.
    int (*countChanges)(const void* keys, int count);
    /// Also writes where they are, and the keys there.
    int (*findChanges)(const void* keys, int count, int* positions, void* changedKeys);
};
/// For a type of 4 or 8 bytes.
KeyLoops keyLoops(core::Type type);

/// Sets a bit of `words` for each flag that is not zero, and clears the rest of the last word. Returns how
/// many.
int packFlags(std::uint64_t* words, const void* flags, int count);

}  // namespace kiln::cpu
