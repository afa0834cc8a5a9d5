// What generated programs are made of, and how kernels call them. A program is a struct of its launch's
// pointers, strides and scalars, with:
//
//   Index, Count               signed and unsigned, of 32 or 64 bits
//   rank, width, unroll        axes; points in a unit; units that a thread has in flight
//   keptBegin ... combinedEnd  the two ranges of axes
//   Values                     what the sink wants of one point
//   evaluate(at, values[n])    computes n neighbours along axis 0; n is 1 or `width`
//   store(at, values[n])       writes the sink's outputs
//   prefetch(at, count)        for tiles that look back: asks the cache for what so many neighbours load
#pragma once

#include "backend/cuda/kernels/geometry.cuh"
#include "core/scalar/combiners.hpp"
#include "core/scalar/edges.hpp"
#include "core/scalar/hardware.hpp"
#include "core/scalar/random.hpp"

namespace kiln::cuda {

template <class Index, int rank>
struct Coordinates {
    Index along[rank];
};

template <class Program>
using Point = Coordinates<typename Program::Index, Program::rank>;
template <class Program>
using GeometryOf = Geometry<typename Program::Count>;

__device__ inline scalar::u32 multiplyHigh(scalar::u32 a, scalar::u32 b) { return __umulhi(a, b); }
__device__ inline scalar::u64 multiplyHigh(scalar::u64 a, scalar::u64 b) { return __umul64hi(a, b); }

template <class Count>
__device__ __forceinline__ Count divide(Count number, const Divisor<Count>& divisor) {
    return (multiplyHigh(number, divisor.multiplier) + number) >> divisor.shift;
}

/// Sets the coordinates on the axes from `begin` up to `end` to those of the step with this number.
/// A step along axis 0 is `stepLength` points.
template <int begin, int end, int stepLength, class Count, class Index, int rank>
__device__ __forceinline__ void locate(const Geometry<Count>& geometry, Count number,
                                       Coordinates<Index, rank>& at) {
#pragma unroll
    for (int axis = begin; axis < end - 1; ++axis) {
        const Count rest = divide(number, geometry.steps[axis]);
        at.along[axis] = number - rest * geometry.steps[axis].value;
        number = rest;
    }
    at.along[end - 1] = number;
    if constexpr (begin == 0) at.along[0] *= stepLength;
}

/// Not a loop: NVRTC would copy one for each combination of the branches that scalars decide, and so never
/// finish a chain of eight integer divisions.
template <int count, class Visit>
__device__ __forceinline__ void forEachLane(const Visit& visit) {
    if constexpr (count > 1) forEachLane<count - 1>(visit);
    visit(count - 1);
}

template <class T, int count>
struct Pack {
    T lane[count];
};

/// What one instruction moves. Its alignment is part of its type, in memory and in registers alike.
template <class T, int count, int alignment>
struct Chunks {
    static constexpr int bytes = alignment < sizeof(T) * count ? alignment : sizeof(T) * count;
    static constexpr int length = bytes / sizeof(T);
    struct alignas(bytes) Chunk {
        T lane[length];
    };
};

/// `alignment`, in bytes, holds for `first` whenever `count` is the program's width.
template <int count, int alignment, class T>
__device__ __forceinline__ Pack<T, count> loadContiguous(const T* first) {
    using Layout = Chunks<T, count, alignment>;
    Pack<T, count> pack;
#pragma unroll
    for (int start = 0; start < count; start += Layout::length) {
        const auto chunk = hardware::asVector<const typename Layout::Chunk>(first + start);
#pragma unroll
        for (int i = 0; i < Layout::length; ++i) pack.lane[start + i] = chunk.lane[i];
    }
    return pack;
}

template <int count, class T, class Index>
__device__ __forceinline__ Pack<T, count> loadStrided(const T* first, Index stride) {
    Pack<T, count> pack;
#pragma unroll
    for (int i = 0; i < count; ++i) pack.lane[i] = first[i * stride];
    return pack;
}

/// The neighbours along axis 0 of the points that `own` holds, which begin at `first` and at `coordinate`.
/// Only those beyond the unit are loaded.
template <int shift, scalar::Edge edge, class T, int count, class Index>
__device__ __forceinline__ Pack<T, count> shifted(const Pack<T, count>& own, const T* first, Index stride,
                                                  Index coordinate, Index extent, T fill) {
    Pack<T, count> pack;
#pragma unroll
    for (int i = 0; i < count; ++i) {
        const int lane = i + shift;
        if (lane >= 0 && lane < count) {
            pack.lane[i] = own.lane[lane];
        } else {
            const T read = first[scalar::displacement(edge, coordinate, lane, extent) * stride];
            pack.lane[i] =
                edge != scalar::Edge::fill || scalar::staysInside(coordinate, lane, extent) ? read : fill;
        }
    }
    return pack;
}

template <class T, int count>
__device__ __forceinline__ Pack<T, count> filledUnless(bool isInside, Pack<T, count> pack, T fill) {
#pragma unroll
    for (int i = 0; i < count; ++i) pack.lane[i] = isInside ? pack.lane[i] : fill;
    return pack;
}

template <int alignment, class T, int count>
__device__ __forceinline__ void storeContiguous(T* first, const Pack<T, count>& pack) {
    using Layout = Chunks<T, count, alignment>;
#pragma unroll
    for (int start = 0; start < count; start += Layout::length) {
        typename Layout::Chunk chunk;
#pragma unroll
        for (int i = 0; i < Layout::length; ++i) chunk.lane[i] = pack.lane[start + i];
        hardware::asVector<typename Layout::Chunk>(first + start) = chunk;
    }
}

template <class T, int count, class Index>
__device__ __forceinline__ void storeStrided(T* first, Index stride, const Pack<T, count>& pack) {
#pragma unroll
    for (int i = 0; i < count; ++i) first[i * stride] = pack.lane[i];
}

/// Every thread of the block calls it.
template <class T>
__device__ __forceinline__ void prefetchContiguous(const T* first, unsigned count) {
    constexpr unsigned step = 64;
    const char* bytes = &hardware::asVector<const char>(first);
#pragma unroll 1
    for (unsigned offset = threadIdx.x * step; offset < count * sizeof(T); offset += blockThreads * step)
        hardware::prefetchToL2(bytes + offset);
}

/// If `startsBlock`, the stride is 1 and a whole unit starts one of the generator's blocks.
template <auto generator, class T, int count, bool isNormal, bool startsBlock>
__device__ __forceinline__ Pack<T, count> draw(scalar::u64 seed, scalar::u64 counter, scalar::u64 first,
                                               scalar::s64 stride) {
    constexpr int perBlock = scalar::Draws<T>::count;
    constexpr int perCall = startsBlock && count >= perBlock ? perBlock : 1;
    Pack<T, count> pack;
#pragma unroll
    for (int start = 0; start < count; start += perCall) {
        const scalar::u64 position = first + start * stride;
        scalar::Draws<T> block;
        if constexpr (isNormal) {
            block = scalar::normal<T>(generator(seed, counter + position / perBlock));
        } else {
            block = scalar::uniform<T>(generator(seed, counter + position / perBlock));
        }
#pragma unroll
        for (int i = 0; i < perBlock; ++i) {
            if constexpr (perCall > 1) {
                pack.lane[start + i] = block.values[i];
            } else if (i == 0 || i == position % perBlock) {  // Indexing would put the block in local memory.
                pack.lane[start] = block.values[i];
            }
        }
    }
    return pack;
}

template <class Program>
__device__ __forceinline__ typename Program::Values evaluateOne(const Program& program,
                                                                const Point<Program>& at) {
    typename Program::Values one[1];
    program.evaluate(at, one);
    return one[0];
}

/// Evaluates `unroll` units of a line of `length` points, the first at `first` and the others `spacing`
/// apart. A unit that is not whole evaluates the line's first unit instead: the loads need no branch, so all
/// are in flight together, and the program sees only real points. Values past the end are then to be ignored.
template <class Program, class Count, class PointAt>
__device__ __forceinline__ void evaluateUnits(
    const Program& program, Count first, Count spacing, Count length, PointAt pointAt,
    typename Program::Values (&values)[Program::unroll][Program::width]) {
    constexpr int width = Program::width;
    const Count wholeLength = length - length % width;
    bool hasRaggedUnit = false;
#pragma unroll
    for (int unit = 0; unit < Program::unroll; ++unit) {
        const Count start = first + unit * spacing;
        program.evaluate(pointAt(start < wholeLength ? start : Count{0}), values[unit]);
        hasRaggedUnit |= start == wholeLength;
    }
    if (width == 1 || !hasRaggedUnit) return;
#pragma unroll 1
    for (Count position = wholeLength; position < length; ++position) {
        const auto one = evaluateOne(program, pointAt(position));
#pragma unroll
        for (int unit = 0; unit < Program::unroll; ++unit) {
#pragma unroll
            for (int i = 0; i < width; ++i) {
                if (first + unit * spacing + i == position) values[unit][i] = one;
            }
        }
    }
}

}  // namespace kiln::cuda
