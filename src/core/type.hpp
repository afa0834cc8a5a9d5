#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <type_traits>

#include "core/scalar/numbers.hpp"

// The type table, in the order of af_dtype: name, kind, rank in promotion, type of a sum, type of a part.
// clang-format off
#define KILN_TYPES(ROW)               \
    ROW(f32, real,     10, f32, f32)  \
    ROW(c32, complex,  12, c32, f32)  \
    ROW(f64, real,     11, f64, f64)  \
    ROW(c64, complex,  13, c64, f64)  \
    ROW(b8,  boolean,   0, u32, b8)   \
    ROW(s32, integer,   5, s32, s32)  \
    ROW(u32, integer,   6, u32, u32)  \
    ROW(u8,  integer,   2, u32, u8)   \
    ROW(s64, integer,   7, s64, s64)  \
    ROW(u64, integer,   8, u64, u64)  \
    ROW(s16, integer,   3, s32, s16)  \
    ROW(u16, integer,   4, u32, u16)  \
    ROW(f16, real,      9, f32, f16)  \
    ROW(s8,  integer,   1, s32, s8)
// clang-format on

namespace kiln::core {

#define KILN_ROW(name, ...) name,
enum class Type : std::uint8_t { KILN_TYPES(KILN_ROW) };
#undef KILN_ROW

enum class Kind : std::uint8_t { boolean, integer, real, complex };

struct TypeInfo {
    const char* name;
    std::size_t size;
    Kind kind;
    int rank;
    Type sum;
    Type part;
};

#define KILN_ROW(name, kind, rank, sum, part) \
    TypeInfo{#name, sizeof(scalar::name), Kind::kind, rank, Type::sum, Type::part},
inline constexpr std::array typeTable{KILN_TYPES(KILN_ROW)};
#undef KILN_ROW

constexpr const TypeInfo& info(Type type) { return typeTable[static_cast<std::size_t>(type)]; }
constexpr std::size_t sizeOf(Type type) { return info(type).size; }
constexpr bool isComplex(Type type) { return info(type).kind == Kind::complex; }
/// Real or complex floating point.
constexpr bool isFloating(Type type) { return info(type).kind >= Kind::real; }

constexpr Type promote(Type a, Type b) {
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
