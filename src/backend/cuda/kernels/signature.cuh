// Comes before a user's source. The mangled name of `describe<Signature<decltype(&kernel)>>` lists two
// numbers for each of the kernel's parameters, which jit/user_source.cpp reads.
#pragma once

namespace kiln_signature {

/// As in core::ValueShape.
enum Kind : unsigned { other, integer, floating, pointer };

template <class T>
inline constexpr Kind kindOf = other;
template <class T>
inline constexpr Kind kindOf<T*> = pointer;
#define KILN_KIND(T, kind) \
    template <>            \
    inline constexpr Kind kindOf<T> = kind;
#define KILN_INTEGERS(T) KILN_KIND(signed T, integer) KILN_KIND(unsigned T, integer)
// clang-format off
KILN_KIND(float, floating) KILN_KIND(double, floating) KILN_KIND(bool, integer) KILN_KIND(char, integer)
KILN_INTEGERS(char) KILN_INTEGERS(short) KILN_INTEGERS(int) KILN_INTEGERS(long) KILN_INTEGERS(long long)
#undef KILN_INTEGERS
#undef KILN_KIND

template <class T>
inline constexpr unsigned shapeOf = sizeof(T) * 4 + kindOf<T>;
// clang-format on

/// Its shape times 2, plus 1 unless it is const. A struct may be incomplete, and so gets no size.
template <class T, bool = kindOf<T> != other>
inline constexpr unsigned pointeeOf = 1;
template <class T>
inline constexpr unsigned pointeeOf<T, true> = 2 * shapeOf<T> + 1;

template <class T>
inline constexpr unsigned targetOf = 0;
template <class T>
inline constexpr unsigned targetOf<T*> = pointeeOf<T>;
template <class T>
inline constexpr unsigned targetOf<const T*> = pointeeOf<T> - 1;
template <class T>
inline constexpr unsigned targetOf<volatile T*> = targetOf<T*>;
template <class T>
inline constexpr unsigned targetOf<const volatile T*> = targetOf<const T*>;

template <unsigned... numbers>
struct List {};

template <class... Parameters>
__device__ List<shapeOf<Parameters>..., targetOf<Parameters>...> listFor(void (*)(Parameters...));

template <class Kernel>
using Signature = decltype(listFor(Kernel()));

template <class>
__global__ void describe() {}

}  // namespace kiln_signature
