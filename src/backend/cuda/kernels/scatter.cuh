// A scatter is a store whose program combines each value with the element that it goes to.
#pragma once

#include "backend/cuda/kernels/store.cuh"

namespace kiln::cuda {

inline constexpr bool addsF64Atomically = __CUDA_ARCH__ >= 600;

/// The integer that CUDA's atomics take in place of a T.
template <class T>
__device__ auto wordFor() {
    if constexpr (sizeof(T) == sizeof(scalar::u32)) {
        return scalar::u32{};
    } else {
        return scalar::u64{};
    }
}

template <class Combiner, class T>
__device__ __forceinline__ void combineAtomically(T* element, T value) {
    using scalar::bitCast;
    using Word = decltype(wordFor<T>());
    constexpr bool adds = scalar::isSame<Combiner, scalar::Sum<T>>;
    if constexpr (scalar::isComplex<T>) {
        using Part = decltype(T::re);
        static_assert(adds);
        combineAtomically<scalar::Sum<Part>>(&element->re, value.re);
        combineAtomically<scalar::Sum<Part>>(&element->im, value.im);
    } else if constexpr (adds && scalar::isFloat<T> && (sizeof(T) == 4 || addsF64Atomically)) {
        atomicAdd(element, value);
    } else if constexpr (adds && !scalar::isFloat<T>) {
        atomicAdd(&hardware::asVector<Word>(element), static_cast<Word>(value));
    } else {
        // Most values of a min or max change nothing, and cost only the first read.
        Word* word = &hardware::asVector<Word>(element);
        for (Word old = *static_cast<volatile Word*>(word);;) {
            const Word next = bitCast<Word>(Combiner::combine(bitCast<T>(old), value));
            if (next == old) return;
            const Word found = atomicCAS(word, old, next);
            if (found == old) return;
            old = found;
        }
    }
}

template <class Program>
__device__ __forceinline__ void scatter(const Program& program, const GeometryOf<Program>& geometry) {
    store(program, geometry);
}

/// For many values and few elements, as in a histogram, where atomics on the target would queue up. Each
/// block takes many tiles into a copy of its own. The combined steps are the elements of `program.target()`.
template <class Program>
__device__ __forceinline__ void scatterIntoCopies(Program program, const GeometryOf<Program>& geometry) {
    using Count = typename Program::Count;
    using Combiner = typename Program::Combiner;
    using Element = typename Combiner::State;
    __shared__ Element copy[targetCopyBytes / sizeof(Element)];
    for (Count i = threadIdx.x; i < geometry.combinedSteps; i += blockThreads) copy[i] = Combiner::identity();
    __syncthreads();

    Element* const target = program.target();
    program.target() = copy;
#pragma unroll 1
    for (Count tile = blockIdx.x; tile * Program::unroll * blockThreads < geometry.keptSteps;
         tile += gridDim.x)
        storeTile(program, geometry, tile);
    __syncthreads();

    for (Count i = threadIdx.x; i < geometry.combinedSteps; i += blockThreads)
        combineAtomically<Combiner>(target + i, copy[i]);
}

}  // namespace kiln::cuda
