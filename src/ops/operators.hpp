// Formulas on arrays, for operations that are built of many steps. Operands stretch and are promoted, and a
// number takes the type of its array.
#pragma once

#include "ops/arith.hpp"
#include "ops/create.hpp"

namespace kiln::ops {

template <class Number>
concept HostNumber = std::is_arithmetic_v<Number>;

#define KILN_OPERATOR(symbol, op, first, second)                                                             \
    inline Array operator symbol(const Array& lhs, const Array& rhs) {                                       \
        return binary(Op::op, first, second);                                                                \
    }                                                                                                        \
    Array operator symbol(const Array& lhs, HostNumber auto rhs) { return lhs symbol filledLike(lhs, rhs); } \
    Array operator symbol(HostNumber auto lhs, const Array& rhs) { return filledLike(rhs, lhs) symbol rhs; }
KILN_OPERATOR(+, add, lhs, rhs)
KILN_OPERATOR(-, sub, lhs, rhs)
KILN_OPERATOR(*, mul, lhs, rhs)
KILN_OPERATOR(/, div, lhs, rhs)
KILN_OPERATOR(%, mod, lhs, rhs)
KILN_OPERATOR(&, bitAnd, lhs, rhs)
KILN_OPERATOR(|, bitOr, lhs, rhs)
KILN_OPERATOR(<, less, lhs, rhs)
KILN_OPERATOR(>, less, rhs, lhs)
KILN_OPERATOR(<=, lessEqual, lhs, rhs)
KILN_OPERATOR(>=, lessEqual, rhs, lhs)
#undef KILN_OPERATOR

inline Array operator-(const Array& in) { return unary(Op::negate, in); }
inline Array operator!(const Array& in) { return unary(Op::isZero, in); }

/// `in`, with `value` where the condition holds.
Array replaced(const Array& in, const Array& condition, HostNumber auto value) {
    return select(condition, filledLike(in, value), in);
}

Array clamped(const Array& in, HostNumber auto low, HostNumber auto high) {
    return clamp(in, filledLike(in, low), filledLike(in, high), Broadcast::no);
}

}  // namespace kiln::ops
