// Element-wise operations. All stay pending.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Whether extents of 1 may stretch: the interface's `batch` flag. add, sub, mul, div, min and max always do.
enum class Broadcast : bool { no, yes };

/// Any one-operand row of the op table, with the interface's type rules.
Array unary(Op op, const Array& in);
/// Any two-operand row of the op table, after promotion.
Array binary(Op op, Array lhs, Array rhs, Broadcast broadcast = Broadcast::yes);

/// The interface's cast, which refuses to drop an imaginary part.
Array cast(const Array& in, Type type);

/// A real number as the exact sum of two f64. Only a 64-bit integer has a low part: the 11 bits that f64 may
/// lose.
struct Parts {
    explicit Parts(const Array& in);

    Array high;
    Array low;
};
inline bool hasLowPart(Type type) { return type == Type::s64 || type == Type::u64; }

Array greater(const Array& lhs, const Array& rhs, Broadcast broadcast);
Array greaterEqual(const Array& lhs, const Array& rhs, Broadcast broadcast);
Array logicalAnd(const Array& lhs, const Array& rhs, Broadcast broadcast);
Array logicalOr(const Array& lhs, const Array& rhs, Broadcast broadcast);
Array root(const Array& degree, const Array& value, Broadcast broadcast);
Array clamp(const Array& in, const Array& low, const Array& high, Broadcast broadcast);

Array pow2(const Array& in);
Array factorial(const Array& in);
Array toComplex(const Array& in);
/// 1 where `in` is not zero, as b8. A b8 array may itself hold other values.
Array isNonzero(const Array& in);

Array select(Array condition, Array whereTrue, Array whereFalse);

}  // namespace kiln::ops
