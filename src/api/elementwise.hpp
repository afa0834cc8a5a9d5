// The element-wise functions under their names in C and in C++, from which both layers are made.
#pragma once

#include "api/handle.hpp"
#include "ops/arith.hpp"

namespace kiln::api {

using Unary = core::Array (*)(const core::Array&);
using Binary = core::Array (*)(const core::Array&, const core::Array&, ops::Broadcast);

template <core::Op op>
core::Array unary(const core::Array& in) {
    return ops::unary(op, in);
}

template <core::Op op>
core::Array binary(const core::Array& lhs, const core::Array& rhs, ops::Broadcast broadcast) {
    return ops::binary(op, lhs, rhs, broadcast);
}

/// At least one operand is sparse.
Handle applyToSparse(Binary function, const Handle& lhs, const Handle& rhs);

inline Handle applyBinary(Binary function, const Handle& lhs, const Handle& rhs, ops::Broadcast broadcast) {
    if (lhs.isSparse() || rhs.isSparse()) return applyToSparse(function, lhs, rhs);
    return function(lhs.values(), rhs.values(), broadcast);
}

}  // namespace kiln::api

// clang-format off

// Functions that have one name in C, in C++ and in the op table.
#define KILN_MATHS(ROW)                                                             \
    ROW(abs)   ROW(arg)   ROW(real)  ROW(imag)   ROW(sign)   ROW(round) ROW(trunc)  \
    ROW(floor) ROW(ceil)  ROW(sqrt)  ROW(rsqrt)  ROW(cbrt)   ROW(exp)   ROW(expm1)  \
    ROW(log)   ROW(log1p) ROW(log2)  ROW(log10)  ROW(erf)    ROW(erfc)  ROW(sigmoid) \
    ROW(sin)   ROW(cos)   ROW(tan)   ROW(asin)   ROW(acos)   ROW(atan)  ROW(tgamma) \
    ROW(sinh)  ROW(cosh)  ROW(tanh)  ROW(asinh)  ROW(acosh)  ROW(atanh) ROW(lgamma)

#define KILN_UNARY_FUNCTIONS(ROW)                   \
    ROW(af_iszero,    iszero,    unary<Op::isZero>) \
    ROW(af_isinf,     isInf,     unary<Op::isInf>)  \
    ROW(af_isnan,     isNaN,     unary<Op::isNan>)  \
    ROW(af_conjg,     conjg,     unary<Op::conj>)   \
    ROW(af_cplx,      complex,   ops::toComplex)    \
    ROW(af_pow2,      pow2,      ops::pow2)         \
    ROW(af_factorial, factorial, ops::factorial)

#define KILN_BINARY_FUNCTIONS(ROW)            \
    ROW(af_minof, min,     binary<Op::min>)   \
    ROW(af_maxof, max,     binary<Op::max>)   \
    ROW(af_pow,   pow,     binary<Op::pow>)   \
    ROW(af_root,  root,    ops::root)         \
    ROW(af_mod,   mod,     binary<Op::mod>)   \
    ROW(af_rem,   rem,     binary<Op::rem>)   \
    ROW(af_atan2, atan2,   binary<Op::atan2>) \
    ROW(af_hypot, hypot,   binary<Op::hypot>) \
    ROW(af_cplx2, complex, binary<Op::makeComplex>)

#define KILN_BINARY_OPERATORS(ROW)                       \
    ROW(af_add,       operator+,  binary<Op::add>)       \
    ROW(af_sub,       operator-,  binary<Op::sub>)       \
    ROW(af_mul,       operator*,  binary<Op::mul>)       \
    ROW(af_div,       operator/,  binary<Op::div>)       \
    ROW(af_eq,        operator==, binary<Op::equal>)     \
    ROW(af_neq,       operator!=, binary<Op::notEqual>)  \
    ROW(af_lt,        operator<,  binary<Op::less>)      \
    ROW(af_le,        operator<=, binary<Op::lessEqual>) \
    ROW(af_gt,        operator>,  ops::greater)          \
    ROW(af_ge,        operator>=, ops::greaterEqual)     \
    ROW(af_and,       operator&&, ops::logicalAnd)       \
    ROW(af_or,        operator||, ops::logicalOr)        \
    ROW(af_bitand,    operator&,  binary<Op::bitAnd>)    \
    ROW(af_bitor,     operator|,  binary<Op::bitOr>)     \
    ROW(af_bitxor,    operator^,  binary<Op::bitXor>)    \
    ROW(af_bitshiftl, operator<<, binary<Op::shiftLeft>) \
    ROW(af_bitshiftr, operator>>, binary<Op::shiftRight>)

// clang-format on
