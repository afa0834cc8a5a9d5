// af/arith.h, and the operators of af::array.
#include "api/cpp/call.hpp"
#include "api/elementwise.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

ops::Broadcast broadcast() { return ops::Broadcast{gforGet()}; }

enum class Side : bool { left, right };

array apply(const char* name, Binary function, const array& lhs, const array& rhs) {
    return computed(name, [&] { return function(valueOf(lhs), valueOf(rhs), broadcast()); });
}

/// `scalar` stands on `side` of `in`, and is first converted to `type`.
array apply(const char* name, Binary function, const Array& in, const Scalar& scalar, Type type, Side side) {
    return computed(name, [&] {
        const Array operand = ops::constantLike(in, convert(scalar, type));
        return side == Side::left ? function(operand, in, broadcast()) : function(in, operand, broadcast());
    });
}

[[gnu::noinline]] array applyOperator(const char* name, Binary function, const array& in,
                                      const Scalar& scalar, Side side) {
    const Array& value = valueOf(in);
    return apply(name, function, value, scalar, operandType(scalar.type(), value.type()), side);
}

array applyFunction(const char* name, Binary function, const array& in, double scalar, Side side) {
    const Array& value = valueOf(in);
    return apply(name, function, value, Scalar(scalar), core::info(value.type()).part, side);
}

array bound(const array& model, double value) {
    return computed("clamp", [&] { return filledLike(valueOf(model), Scalar(value)); });
}

array& update(const char* name, array& target, Op op, const array& operand) {
    checked(name, [&] { targetOf(target) = ops::binary(op, valueOf(target), valueOf(operand)); });
    return target;
}

[[gnu::noinline]] array& update(const char* name, array& target, Op op, const Scalar& operand) {
    checked(name, [&] {
        targetOf(target) = ops::binary(op, valueOf(target), filledLike(valueOf(target), operand));
    });
    return target;
}

[[gnu::noinline]] array& fill(array& target, const Scalar& value) {
    checked("operator=", [&] { targetOf(target) = filledLike(valueOf(target), value); });
    return target;
}

}  // namespace

#define UNARY(cName, name, function) \
    array name(const array& in) { return MAKE(cName, in); }
#define MATHS(name) UNARY(af_##name, name, )
KILN_MATHS(MATHS)
KILN_UNARY_FUNCTIONS(UNARY)

#define FUNCTION(cName, name, function)                                                            \
    array name(const array& lhs, const array& rhs) { return apply(__func__, function, lhs, rhs); } \
    array name(const array& lhs, double rhs) {                                                     \
        return applyFunction(__func__, function, lhs, rhs, Side::right);                           \
    }                                                                                              \
    array name(double lhs, const array& rhs) {                                                     \
        return applyFunction(__func__, function, rhs, lhs, Side::left);                            \
    }
KILN_BINARY_FUNCTIONS(FUNCTION)

#define WITH_SCALAR(name, function, T)                                             \
    array name(const array& lhs, const T& rhs) {                                   \
        return applyOperator(__func__, function, lhs, toScalar(rhs), Side::right); \
    }                                                                              \
    array name(const T& lhs, const array& rhs) {                                   \
        return applyOperator(__func__, function, rhs, toScalar(lhs), Side::left);  \
    }
#define OPERATOR(cName, name, function)                                                            \
    array name(const array& lhs, const array& rhs) { return apply(__func__, function, lhs, rhs); } \
    KILN_SCALARS(WITH_SCALAR, name, function)
KILN_BINARY_OPERATORS(OPERATOR)
OPERATOR(af_mod, operator%, binary<Op::mod>)

array clamp(const array& in, const array& lo, const array& hi) {
    return MAKE(af_clamp, in, lo, hi, gforGet());
}
array clamp(const array& in, const array& lo, double hi) { return clamp(in, lo, bound(lo, hi)); }
array clamp(const array& in, double lo, const array& hi) { return clamp(in, bound(hi, lo), hi); }
array clamp(const array& in, double lo, double hi) { return clamp(in, bound(in, lo), bound(in, hi)); }

array array::operator-() const { return COMPUTE(ops::unary(Op::negate, valueOf(*this))); }
array array::operator!() const { return MAKE(af_not, *this); }
array array::operator~() const { return MAKE(af_bitnot, *this); }

#define FILL(name, unused, T) \
    array& array::name(const T& value) { return fill(*this, toScalar(value)); }
KILN_SCALARS(FILL, operator=, )

#define UPDATE_BY_SCALAR(name, op, T) \
    array& array::name(const T& value) { return update(__func__, *this, op, toScalar(value)); }
#define UPDATE(name, op)                                                                  \
    array& array::name(const array& value) { return update(__func__, *this, op, value); } \
    KILN_SCALARS(UPDATE_BY_SCALAR, name, op)
UPDATE(operator+=, Op::add)
UPDATE(operator-=, Op::sub)
UPDATE(operator*=, Op::mul)
UPDATE(operator/=, Op::div)

}  // namespace af
