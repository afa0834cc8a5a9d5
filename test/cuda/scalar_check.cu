// Instantiates the scalar functions for the device and for the host, so that nvcc rejects a call to anything
// that only one of them has. The build includes every header of core/scalar ahead of this file.
#include "core/op.hpp"

namespace kiln::scalar {

template <core::Op op, class T>
inline constexpr bool computesIn = core::accepts(op, core::typeOf<T>) && !isNarrow<T>;

template <class From>
__host__ __device__ void useConversions(From value) {
#define KILN_ROW(name, ...) convert<name>(value);
    KILN_TYPES(KILN_ROW)
#undef KILN_ROW
}

template <class T>
__host__ __device__ void useOps(T value) {
#define KILN_OPERANDS_1 value
#define KILN_OPERANDS_2 value, value
#define KILN_ROW(name, arity, ...) \
    if constexpr (computesIn<core::Op::name, T>) scalar::name(KILN_OPERANDS_##arity);
    KILN_OPS(KILN_ROW)
#undef KILN_ROW
}

template <core::Combiner combiner, class T>
inline constexpr bool combines = core::accepts(combiner, core::typeOf<T>);

template <class T>
__host__ __device__ void useCombiners(T) {
#define KILN_ROW(Name)                               \
    if constexpr (combines<core::Combiner::Name, T>) \
        Name<T>::combine(Name<T>::identity(), Name<T>::identity());
    KILN_COMBINERS(KILN_ROW)
#undef KILN_ROW
}

template <class T>
__host__ __device__ void useDraws(T) {
    uniform<T>(philox(0, 0));
    if constexpr (isFloat<T> || isComplex<T>) normal<T>(threefry(0, 0));
}

// Nothing calls this, so nvcc checks it and then spends no time on making code.
[[maybe_unused]] static __host__ __device__ void useEverything() {
#define KILN_ROW(name, ...) \
    useConversions(name{}); \
    useOps(name{});         \
    useCombiners(name{});   \
    useDraws(name{});
    KILN_TYPES(KILN_ROW)
#undef KILN_ROW
}

}  // namespace kiln::scalar
