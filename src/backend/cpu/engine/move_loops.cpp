// Loops that move elements: copies between a tile and strided memory, gathers, and the search for runs of
// keys and for flags.
#include "backend/cpu/engine/loops.hpp"

#include "backend/cpu/engine/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/engine/move_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void copyElements(T* HWY_RESTRICT to, Pitch toPitch, const T* HWY_RESTRICT from, Pitch fromPitch, Index width,
                  Index height) {
    for (Index row = 0; row < height; ++row, to += toPitch.outer, from += fromPitch.outer) {
        if (toPitch.inner == 1 && fromPitch.inner == 1) {
            // The rows of a transposed tile lie far apart, and the next tile goes on from their ends.
            if (toPitch.outer > 2 * width) prefetch(numberOf(to + width), width * sizeof(T));
            for (Index i = 0; i < width; ++i) to[i] = from[i];
        } else if (toPitch.inner == 1 && fromPitch.inner == 0) {
            for (Index i = 0; i < width; ++i) to[i] = *from;
        } else if (toPitch.inner == 1 && fromPitch.inner == -1) {
            for (Index i = 0; i < width; ++i) to[i] = from[-i];
        } else {
            for (Index i = 0; i < width; ++i) to[i * toPitch.inner] = from[i * fromPitch.inner];
        }
    }
}

/// Transposes a square whose rows are one 128-bit vector each, by interleaving its halves log2(side) times.
template <class T>
HWY_INLINE void transposeSquare(T* to, Index toPitch, const T* from, Index fromPitch) {
    constexpr int side = 16 / sizeof(T);
#if HWY_TARGET == HWY_SCALAR
    copyElements(to, {1, toPitch}, from, {fromPitch, 1}, side, side);
#else
    const hn::Full128<T> lanes;
    hn::Vec<decltype(lanes)> rows[side];
    for (int i = 0; i < side; ++i) rows[i] = hn::LoadU(lanes, from + i * fromPitch);
    for (int pass = 1; pass < side; pass *= 2) {
        hn::Vec<decltype(lanes)> mixed[side];
        for (int i = 0; i < side / 2; ++i) {
            mixed[2 * i] = hn::InterleaveLower(lanes, rows[i], rows[i + side / 2]);
            mixed[2 * i + 1] = hn::InterleaveUpper(lanes, rows[i], rows[i + side / 2]);
        }
        for (int i = 0; i < side; ++i) rows[i] = mixed[i];
    }
    for (int i = 0; i < side; ++i) hn::StoreU(rows[i], lanes, to + i * toPitch);
#endif
}

template <class T>
void copy(void* target, Pitch toPitch, const void* source, Pitch fromPitch, Index width, Index height) {
    auto* to = static_cast<T*>(target);
    const auto* from = static_cast<const T*>(source);
    if constexpr (sizeof(T) < 16) {
        constexpr Index side = 16 / sizeof(T);
        if (toPitch.inner == 1 && fromPitch.outer == 1 && fromPitch.inner != 0 && width >= side &&
            height >= side) {
            if (std::abs(fromPitch.inner) > 2 * height) {
                // Rows far apart defeat the processor's prefetching, and the shuffles leave few loads in
                // flight.
                for (Index x = 0; x < width; ++x)
                    prefetch(numberOf(from + x * fromPitch.inner), height * sizeof(T));
            }
            // The source's lines are read to their ends, one group at a time. The last squares overlap.
            for (Index nextX = 0; nextX < width; nextX += side) {
                const Index x = std::min(nextX, width - side);
                for (Index nextY = 0; nextY < height; nextY += side) {
                    const Index y = std::min(nextY, height - side);
                    transposeSquare(to + y * toPitch.outer + x, toPitch.outer, from + x * fromPitch.inner + y,
                                    fromPitch.inner);
                }
            }
            return;
        }
    }
    if (width < core::shortestTiledAxis && height > width) {
        return copyElements(to, {toPitch.outer, toPitch.inner}, from, {fromPitch.outer, fromPitch.inner},
                            height, width);
    }
    copyElements(to, toPitch, from, fromPitch, width, height);
}

template <class Offset>
HWY_INLINE bool advanceBy(const Offset* offsets, Index step) {
    if (offsets[blockLength - 1] - offsets[0] != (blockLength - 1) * step) return false;
    Offset misses = 0;
    for (int i = 0; i < blockLength; ++i) misses |= (offsets[i] - offsets[0]) ^ static_cast<Offset>(i * step);
    return misses == 0;
}

/// Resampling takes each vector's elements from a short stretch, which two loads and shuffles cover. Those
/// read no further than `last`, an offset that is in use. Returns false, perhaps after writing a part of the
/// block, if some vector is not like that.
template <class T, class Offset>
HWY_INLINE bool shuffleBlock(T* to, const T* from, const Offset* offsets, Offset last) {
    if constexpr (std::is_same_v<T, std::uint32_t> && sizeof(Offset) == sizeof(T)) {
        const hn::CappedTag<T, blockLength> lanes;
        const hn::RebindToSigned<decltype(lanes)> signedLanes;
        const auto count = static_cast<int>(hn::Lanes(lanes));
        for (int i = 0; i < blockLength; i += count) {
            const auto places = hn::LoadU(signedLanes, offsets + i) - hn::Set(signedLanes, offsets[i]);
            const auto beyond = hn::AndNot(hn::Set(signedLanes, 2 * count - 1), places);
            if (last - offsets[i] < 2 * count || !hn::AllTrue(signedLanes, beyond == hn::Zero(signedLanes)))
                return false;
            const auto order = hn::IndicesFromVec(lanes, places & hn::Set(signedLanes, count - 1));
            const auto first = hn::TableLookupLanes(hn::LoadU(lanes, from + offsets[i]), order);
            const auto second = hn::TableLookupLanes(hn::LoadU(lanes, from + offsets[i] + count), order);
            const auto isInFirst = hn::RebindMask(lanes, places < hn::Set(signedLanes, count));
            hn::StoreU(hn::IfThenElse(isInFirst, first, second), lanes, to + i);
        }
        return true;
    }
    return false;
}

/// Shifts, borders and whole columns mostly read neighbours, and a block of those is one copy.
template <class T, class Offset>
void gather(void* target, const void* source, Index stride, Source given, int count) {
    auto* HWY_RESTRICT to = static_cast<T*>(target);
    const auto* from = static_cast<const T*>(source);
    const auto* offsets = static_cast<const Offset*>(given.data);
    if (given.positionMask == 0) return copyElements(to, {1, 0}, from + offsets[0], {stride, 0}, count, 1);
    for (int done = 0; done < count; done += blockLength) {
        const int end = std::min(done + blockLength, count);
        if (end - done == blockLength && advanceBy(offsets + done, 1 - stride)) {
            std::memcpy(to + done, from + (done * stride + offsets[done]), blockLength * sizeof(T));
            continue;
        }
        if (end - done == blockLength && stride == 0 &&
            shuffleBlock(to + done, from, offsets + done, offsets[count - 1]))
            continue;
        for (int i = done; i < end; ++i) to[i] = from[i * stride + offsets[i]];
    }
}

template <class T>
int countChanges(const void* data, int count) {
    const auto* keys = static_cast<const T*>(data);
    int changes = 0;
    for (int i = 1; i < count; ++i) changes += keys[i] != keys[i - 1] ? 1 : 0;
    return changes;
}

template <class T>
int findChanges(const void* data, int count, int* positions, void* changedKeys) {
    const auto* keys = static_cast<const T*>(data);
    int changes = 0;
    const auto record = [&](int position) {
        positions[changes] = position;
        static_cast<T*>(changedKeys)[changes++] = keys[position];
    };
    const hn::ScalableTag<T> lanes;
    const int step = static_cast<int>(hn::Lanes(lanes));
    int i = 1;
    for (; i + step <= count; i += step) {
        std::uint64_t bits = 0;
        hn::StoreMaskBits(lanes, hn::Ne(hn::LoadU(lanes, keys + i), hn::LoadU(lanes, keys + i - 1)),
                          reinterpret_cast<std::uint8_t*>(&bits));
        for (; bits != 0; bits &= bits - 1) record(i + std::countr_zero(bits));
    }
    for (; i < count; ++i) {
        if (keys[i] != keys[i - 1]) record(i);
    }
    return changes;
}

/// Highway knows the 64-bit integer only by the C library's name for it.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, std::uint64_t, Bits<T>>;

}  // namespace

CopyLoop copyLoop(core::Type type) {
    return core::dispatch(type, []<class T>(T) -> CopyLoop { return copy<Lane<T>>; });
}

GatherLoop gatherLoop(core::Type type, core::Type offsetType) {
    return core::dispatch(type, [offsetType]<class T>(T) -> GatherLoop {
        return offsetType == core::Type::s32 ? gather<Bits<T>, scalar::s32> : gather<Bits<T>, scalar::s64>;
    });
}

KeyLoops keyLoops(core::Type type) {
    if (sizeOf(type) == 4) return {countChanges<std::uint32_t>, findChanges<std::uint32_t>};
    return {countChanges<std::uint64_t>, findChanges<std::uint64_t>};
}

int packFlags(std::uint64_t* words, const void* data, int count) {
    const auto* flags = static_cast<const std::uint8_t*>(data);
    const hn::CappedTag<std::uint8_t, 64> lanes;
    const int step = static_cast<int>(hn::Lanes(lanes));
    int set = 0;
    for (; count > 0; count -= 64, flags += 64) {
        std::uint64_t word = 0;
        int i = 0;
        for (; i + step <= std::min(count, 64); i += step) {
            std::uint64_t bits = 0;
            hn::StoreMaskBits(lanes, hn::Ne(hn::LoadU(lanes, flags + i), hn::Zero(lanes)),
                              reinterpret_cast<std::uint8_t*>(&bits));
            word |= bits << i;
        }
        for (; i < std::min(count, 64); ++i) word |= std::uint64_t{flags[i] != 0} << i;
        *words++ = word;
        set += std::popcount(word);
    }
    return set;
}

}  // namespace kiln::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::cpu {

HWY_EXPORT(copyLoop);
HWY_EXPORT(gatherLoop);
HWY_EXPORT(keyLoops);
HWY_EXPORT(packFlags);

CopyLoop copyLoop(core::Type type) { return HWY_DYNAMIC_DISPATCH(copyLoop)(type); }
GatherLoop gatherLoop(core::Type type, core::Type offsetType) {
    return HWY_DYNAMIC_DISPATCH(gatherLoop)(type, offsetType);
}
KeyLoops keyLoops(core::Type type) { return HWY_DYNAMIC_DISPATCH(keyLoops)(type); }
int packFlags(std::uint64_t* words, const void* flags, int count) {
    return HWY_DYNAMIC_DISPATCH(packFlags)(words, flags, count);
}

}  // namespace kiln::cpu
#endif
