#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <type_traits>

#include "core/scalar/numbers.hpp"

// The type table: name, af_dtype, kind, bits of precision, rank in promotion, type of a sum, type of a part.
// clang-format off
#define KILN_TYPES(ROW)                             \
    ROW(f32,     0, real,    24, 13, f32, f32)      \
    ROW(c32,     1, complex, 24, 15, c32, f32)      \
    ROW(f64,     2, real,    53, 14, f64, f64)      \
    ROW(c64,     3, complex, 53, 16, c64, f64)      \
    ROW(b8,      4, boolean,  1,  0, u32, b8)       \
    ROW(s32,     5, integer, 32,  5, s32, s32)      \
    ROW(u32,     6, integer, 32,  6, u32, u32)      \
    ROW(u8,      7, integer,  8,  2, u32, u8)       \
    ROW(s64,     8, integer, 64,  7, s64, s64)      \
    ROW(u64,     9, integer, 64,  8, u64, u64)      \
    ROW(s16,    10, integer, 16,  3, s32, s16)      \
    ROW(u16,    11, integer, 16,  4, u32, u16)      \
    ROW(f16,    12, real,    11, 12, f32, f16)      \
    ROW(s8,     13, integer,  8,  1, s32, s8)       \
    ROW(bf16,   64, real,     8, 11, f32, bf16)     \
    ROW(f8e4m3, 65, real,     4, 10, f32, f8e4m3)   \
    ROW(f8e5m2, 66, real,     3,  9, f32, f8e5m2)
// clang-format on

namespace kiln::core {

#define KILN_ROW(name, number, ...) name = (number),
enum class Type : std::uint8_t { KILN_TYPES(KILN_ROW) };
#undef KILN_ROW

enum class Kind : std::uint8_t { boolean, integer, real, complex };

struct TypeInfo {
    const char* name;
    std::size_t size;
    Kind kind;
    int digits;
    int rank;
    Type sum;
    Type part;
};

/// By af_dtype. A number that is none has no name.
inline constexpr auto typeTable = [] {
#define KILN_ROW(name, number, ...) number,
    std::array<TypeInfo, std::max({KILN_TYPES(KILN_ROW)}) + 1> table{};
#undef KILN_ROW
#define KILN_ROW(name, number, kind, digits, rank, sum, part) \
    table[number] = {#name, sizeof(scalar::name), Kind::kind, digits, rank, Type::sum, Type::part};
    KILN_TYPES(KILN_ROW)
#undef KILN_ROW
    return table;
}();

constexpr bool isType(std::size_t number) { return number < typeTable.size() && typeTable[number].size > 0; }
constexpr const TypeInfo& info(Type type) { return typeTable[static_cast<std::size_t>(type)]; }
constexpr std::size_t sizeOf(Type type) { return info(type).size; }
constexpr bool isComplex(Type type) { return info(type).kind == Kind::complex; }
/// Real or complex floating point.
constexpr bool isFloating(Type type) { return info(type).kind >= Kind::real; }
/// Floating point that is stored in fewer bits than f32, and computed in that.
constexpr bool isNarrow(Type type) { return isFloating(type) && sizeOf(type) < sizeof(scalar::f32); }
constexpr bool isFp8(Type type) { return isFloating(type) && sizeOf(type) == 1; }
/// The type that an operand takes beside this one. Beside f16 it is rounded first, as in ArrayFire. In fewer
/// digits 0.001 and 1000 would be other numbers altogether, so there it stays in f32.
constexpr Type typeBeside(Type type) { return isNarrow(type) && type != Type::f16 ? Type::f32 : type; }
/// Sums and products of fp8 would overflow it.
constexpr Type beyondFp8(Type type) { return isFp8(type) ? Type::f32 : type; }
constexpr Type computedIn(Type type) { return isNarrow(type) ? Type::f32 : type; }

constexpr Type promote(Type a, Type b) {
    // Of two formats of one size, neither holds the other's numbers.
    if (a != b && isNarrow(a) && isNarrow(b) && sizeOf(a) == sizeOf(b))
        return isFp8(a) ? Type::f16 : Type::f32;
    const Type higher = info(a).rank >= info(b).rank ? a : b;
    return higher == Type::c32 && (a == Type::f64 || b == Type::f64) ? Type::c64 : higher;
}

inline std::ostream& operator<<(std::ostream& out, Type type) { return out << info(type).name; }

template <class T>
inline constexpr Type typeOf = T::isNotAnElementType;
#define KILN_ROW(name, ...) \
    template <>             \
    inline constexpr Type typeOf<scalar::name> = Type::name;
KILN_TYPES(KILN_ROW)
#undef KILN_ROW

/// The one switch over types: `dispatch(type, [&]<class T>(T) { ... })`.
template <class Visitor>
decltype(auto) dispatch(Type type, Visitor&& visit) {
#define KILN_ROW(name, ...) \
    case Type::name: return visit(scalar::name{});
    switch (type) { KILN_TYPES(KILN_ROW) }
#undef KILN_ROW
    __builtin_unreachable();
}

/// One element of any type, on the host.
class Scalar {
public:
    template <class T>
    explicit Scalar(T value) : Scalar(typeOf<T>, &value) {}
    Scalar(Type type, const void* element) : type_(type) {
        std::memcpy(bytes_.data(), element, sizeOf(type));
    }

    Type type() const { return type_; }
    const void* data() const { return bytes_.data(); }

    /// Converts as a cast of an array does.
    template <class To>
    To as() const {
        return dispatch(type_, [&]<class From>(From value) {
            std::memcpy(&value, bytes_.data(), sizeof value);
            return scalar::convert<To>(value);
        });
    }
    Scalar as(Type type) const;

private:
    alignas(scalar::c64) std::array<std::byte, sizeof(scalar::c64)> bytes_{};
    Type type_;
};

}  // namespace kiln::core
