// af/arith.h, and the operators of af::array.
#include "api/cpp/call.hpp"
#include "api/elementwise.hpp"
#include "core/graph.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {
namespace {

ops::Broadcast broadcast() { return ops::Broadcast{gforGet()}; }

enum class Side : bool { left, right };

array apply(const char* name, Binary function, const array& lhs, const array& rhs) {
    return computed(name,
                    [&] { return applyBinary(function, contentsOf(lhs), contentsOf(rhs), broadcast()); });
}

/// A number as an operand beside `in`: in its shape, or as one element that stretches over a sparse matrix.
Array constantBeside(const Handle& in, const Scalar& value) {
    if (!in.isSparse()) return ops::constantLike(in.values(), value);
    return core::graph::constant(ops::deviceOf(in.sparse("in")), value, Dims(1));
}

/// `scalar` stands on `side` of `in`, and is first converted to `type`.
Handle applyWithScalar(Binary function, const Handle& in, const Scalar& scalar, Type type, Side side,
                       ops::Broadcast stretches) {
    const Type working = typeBeside(type);
    const Handle operand = constantBeside(in, convert(scalar, working));
    Handle result = side == Side::left ? applyBinary(function, operand, in, stretches)
                                       : applyBinary(function, in, operand, stretches);
    return working != type && result.type() == working ? ops::cast(result.values(), type) : result;
}

array apply(const char* name, Binary function, const Handle& in, const Scalar& scalar, Type type, Side side) {
    return computed(name, [&] { return applyWithScalar(function, in, scalar, type, side, broadcast()); });
}

[[gnu::noinline]] array applyOperator(const char* name, Binary function, const array& in,
                                      const Scalar& scalar, Side side) {
    const Handle& value = contentsOf(in);
    return apply(name, function, value, scalar, operandType(scalar.type(), value.type()), side);
}

array applyFunction(const char* name, Binary function, const array& in, double scalar, Side side) {
    const Handle& value = contentsOf(in);
    return apply(name, function, value, Scalar(scalar), core::info(value.type()).part, side);
}

array bound(const array& in, const array& other, double value) {
    return computed("clamp", [&] {
        const Type type = valueOf(other).type();
        return ops::constantLike(
            valueOf(other),
            convert(Scalar(value), isNarrow(type) ? promote(type, valueOf(in).type()) : type));
    });
}

array& update(const char* name, array& target, Binary function, const array& operand) {
    checked(name, [&] {
        handleOf(target) =
            applyBinary(function, contentsOf(target), contentsOf(operand), ops::Broadcast::yes);
    });
    return target;
}

[[gnu::noinline]] array& update(const char* name, array& target, Binary function, const Scalar& operand) {
    checked(name, [&] {
        Handle& value = handleOf(target);
        value = applyWithScalar(function, value, operand, value.type(), Side::right, ops::Broadcast::yes);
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
array clamp(const array& in, const array& lo, double hi) { return clamp(in, lo, bound(in, lo, hi)); }
array clamp(const array& in, double lo, const array& hi) { return clamp(in, bound(in, hi, lo), hi); }
array clamp(const array& in, double lo, double hi) { return clamp(in, bound(in, in, lo), bound(in, in, hi)); }

array array::operator-() const {
    if (issparse()) return 0 - *this;
    return COMPUTE(ops::unary(Op::negate, valueOf(*this)));
}
array array::operator!() const { return MAKE(af_not, *this); }
array array::operator~() const { return MAKE(af_bitnot, *this); }

#define FILL(name, unused, T) \
    array& array::name(const T& value) { return fill(*this, toScalar(value)); }
KILN_SCALARS(FILL, operator=, )

#define UPDATE_BY_SCALAR(name, op, T) \
    array& array::name(const T& value) { return update(__func__, *this, binary<op>, toScalar(value)); }
#define UPDATE(name, op)                                                                          \
    array& array::name(const array& value) { return update(__func__, *this, binary<op>, value); } \
    KILN_SCALARS(UPDATE_BY_SCALAR, name, op)
UPDATE(operator+=, Op::add)
UPDATE(operator-=, Op::sub)
UPDATE(operator*=, Op::mul)
UPDATE(operator/=, Op::div)

}  // namespace af
