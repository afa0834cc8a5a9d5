#pragma once

#include <array>
#include <cstdint>

#include "core/type.hpp"

// The op table: name (that of its function in scalar/), operand count, operand types, type of the result.
// All operands of an op have one type.
// clang-format off
#define KILN_OPS(ROW)                       \
    ROW(add,         2, any,      same)     \
    ROW(sub,         2, any,      same)     \
    ROW(mul,         2, any,      same)     \
    ROW(div,         2, any,      same)     \
    ROW(min,         2, any,      same)     \
    ROW(max,         2, any,      same)     \
    ROW(quickMin,    2, ordered,  same)     \
    ROW(quickMax,    2, ordered,  same)     \
    ROW(maxOrNan,    2, ordered,  same)     \
    ROW(pow,         2, any,      same)     \
    ROW(mod,         2, ordered,  same)     \
    ROW(rem,         2, ordered,  same)     \
    ROW(atan2,       2, real,     same)     \
    ROW(hypot,       2, real,     same)     \
    ROW(makeComplex, 2, real,     complex)  \
    ROW(equal,       2, any,      boolean)  \
    ROW(notEqual,    2, any,      boolean)  \
    ROW(less,        2, any,      boolean)  \
    ROW(lessEqual,   2, any,      boolean)  \
    ROW(bitAnd,      2, integer,  same)     \
    ROW(bitOr,       2, integer,  same)     \
    ROW(bitXor,      2, integer,  same)     \
    ROW(shiftLeft,   2, integer,  same)     \
    ROW(shiftRight,  2, integer,  same)     \
    ROW(mirror,      2, integer,  same)     \
    ROW(bitNot,      1, integer,  same)     \
    ROW(bitCount,    1, integer,  same)     \
    ROW(isZero,      1, any,      boolean)  \
    ROW(isInf,       1, floating, boolean)  \
    ROW(isNan,       1, floating, boolean)  \
    ROW(negate,      1, any,      same)     \
    ROW(abs,         1, floating, part)     \
    ROW(arg,         1, complex,  part)     \
    ROW(real,        1, complex,  part)     \
    ROW(imag,        1, complex,  part)     \
    ROW(conj,        1, complex,  same)     \
    ROW(sign,        1, real,     same)     \
    ROW(round,       1, real,     same)     \
    ROW(trunc,       1, real,     same)     \
    ROW(floor,       1, real,     same)     \
    ROW(ceil,        1, real,     same)     \
    ROW(sqrt,        1, floating, same)     \
    ROW(rsqrt,       1, real,     same)     \
    ROW(cbrt,        1, real,     same)     \
    ROW(exp,         1, floating, same)     \
    ROW(expm1,       1, real,     same)     \
    ROW(log,         1, floating, same)     \
    ROW(log1p,       1, real,     same)     \
    ROW(log2,        1, real,     same)     \
    ROW(log10,       1, real,     same)     \
    ROW(sigmoid,     1, real,     same)     \
    ROW(erf,         1, real,     same)     \
    ROW(erfc,        1, real,     same)     \
    ROW(tgamma,      1, real,     same)     \
    ROW(lgamma,      1, real,     same)     \
    ROW(sin,         1, floating, same)     \
    ROW(cos,         1, floating, same)     \
    ROW(tan,         1, floating, same)     \
    ROW(asin,        1, floating, same)     \
    ROW(acos,        1, floating, same)     \
    ROW(atan,        1, floating, same)     \
    ROW(sinh,        1, floating, same)     \
    ROW(cosh,        1, floating, same)     \
    ROW(tanh,        1, floating, same)     \
    ROW(asinh,       1, floating, same)     \
    ROW(acosh,       1, floating, same)     \
    ROW(atanh,       1, floating, same)
// clang-format on

namespace kiln::core {

#define KILN_ROW(name, ...) name,
enum class Op : std::uint8_t { KILN_OPS(KILN_ROW) };
#undef KILN_ROW

/// `ordered` is all but complex; `floating` is real and complex; `integer` includes b8.
enum class Domain : std::uint8_t { any, ordered, integer, floating, real, complex };
enum class Yields : std::uint8_t { same, boolean, part, complex };

struct OpInfo {
    const char* name;
    int arity;
    Domain domain;
    Yields yields;
};

#define KILN_ROW(name, arity, domain, yields) OpInfo{#name, arity, Domain::domain, Yields::yields},
inline constexpr std::array opTable{KILN_OPS(KILN_ROW)};
#undef KILN_ROW

constexpr const OpInfo& info(Op op) { return opTable[static_cast<std::size_t>(op)]; }

constexpr bool accepts(Op op, Type type) {
    switch (info(op).domain) {
        case Domain::any: return true;
        case Domain::ordered: return !isComplex(type);
        case Domain::integer: return !isFloating(type);
        case Domain::floating: return isFloating(type);
        case Domain::real: return info(type).kind == Kind::real;
        case Domain::complex: return isComplex(type);
    }
    return false;
}

constexpr Type resultType(Op op, Type operand) {
    switch (info(op).yields) {
        case Yields::same: return operand;
        case Yields::boolean: return Type::b8;
        case Yields::part: return info(operand).part;
        case Yields::complex: return promote(operand, Type::c32);
    }
    return operand;
}

/// How a reduction or scan joins two values. Each has a struct of its name in scalar/combiners.hpp.
#define KILN_COMBINERS(ROW) ROW(Sum) ROW(Product) ROW(Min) ROW(Max) ROW(ArgMin) ROW(ArgMax)

#define KILN_ROW(name) name,
enum class Combiner : std::uint8_t { KILN_COMBINERS(KILN_ROW) };
#undef KILN_ROW

constexpr const char* nameOf(Combiner combiner) {
#define KILN_ROW(name) #name,
    return std::array{KILN_COMBINERS(KILN_ROW)}[static_cast<std::size_t>(combiner)];
#undef KILN_ROW
}

constexpr bool tracksPosition(Combiner combiner) {
    return combiner == Combiner::ArgMin || combiner == Combiner::ArgMax;
}

/// Those that a scatter can apply to memory that other threads update too.
constexpr bool scatters(Combiner combiner, Type type) {
    const bool isExtreme = combiner == Combiner::Min || combiner == Combiner::Max;
    return sizeOf(type) >= 4 && (combiner == Combiner::Sum || (isExtreme && !isComplex(type)));
}

/// Kernels never combine a narrow type, and add or multiply only in the types that a sum has.
constexpr bool accepts(Combiner combiner, Type type) {
    const bool widens = combiner == Combiner::Sum || combiner == Combiner::Product;
    return widens ? info(type).sum == type : !isNarrow(type);
}

/// The counter-based generators. Each has a function of its name in scalar/random.hpp.
enum class Generator : std::uint8_t { philox, threefry };

}  // namespace kiln::core
