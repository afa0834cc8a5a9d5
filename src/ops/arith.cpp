#include "ops/arith.hpp"

#include <algorithm>

#include "core/graph.hpp"
#include "ops/complex_maths.hpp"
#include "ops/operators.hpp"

namespace kiln::ops {
namespace {

namespace graph = core::graph;

/// A cast with no questions asked.
Array convert(const Array& in, Type type) {
    if (in.type() == type) return in;
    return in.isEmpty() ? Array::empty(type, in.dims()) : graph::cast(in, type);
}

Array apply(Op op, const Array& in) {
    return in.isEmpty() ? Array::empty(resultType(op, in.type()), in.dims()) : graph::apply(op, in);
}

Array toFloating(const Array& in) { return isFloating(in.type()) ? in : convert(in, Type::f32); }

bool alwaysBroadcasts(Op op) {
    return op == Op::add || op == Op::sub || op == Op::mul || op == Op::div || op == Op::min || op == Op::max;
}

struct NamedDims {
    const char* name;
    Dims dims;
};

Dims commonDims(const NamedDims& a, const NamedDims& b, Broadcast broadcast) {
    if (a.dims == b.dims) return a.dims;
    if (a.dims.elements() == 0 && b.dims.elements() == 0) return a.dims;
    Dims dims;
    for (int axis = 0; axis < maxDims; ++axis) {
        if (a.dims[axis] != b.dims[axis] && a.dims[axis] != 1 && b.dims[axis] != 1) {
            fail(Status::size, "shapes differ along axis ", axis, ": ", a.name, " is ", a.dims, ", ", b.name,
                 " is ", b.dims);
        }
        dims[axis] = a.dims[axis] == 1 ? b.dims[axis] : a.dims[axis];
    }
    if (broadcast == Broadcast::no) {
        fail(Status::size, "shapes differ: ", a.name, " is ", a.dims, ", ", b.name, " is ", b.dims,
             "; this call does not stretch extents of 1, so tile the operands to one shape");
    }
    checkDims(dims, "the broadcast shape");
    return dims;
}

const char* describe(core::Domain domain) {
    switch (domain) {
        case core::Domain::integer: return "integer or b8";
        case core::Domain::real: return "real floating-point";
        default: return "real";
    }
}

/// Checks under the interface's names for the operands, and then may swap them.
Array binary(Op op, Array lhs, Array rhs, Broadcast broadcast, bool swap) {
    Type type = promote(lhs.type(), rhs.type());
    if (op == Op::makeComplex) {
        if (isComplex(type))
            fail(Status::argument, "the parts must be real: real is ", lhs.type(), ", imag is ", rhs.type());
        if (type != Type::f64) type = Type::f32;
    }
    if (!accepts(op, type) && !(lhs.isEmpty() && rhs.isEmpty())) {
        fail(Status::type, "the operands must be ", describe(info(op).domain), ": lhs is ", lhs.type(),
             ", rhs is ", rhs.type());
    }
    const Dims dims = commonDims({"lhs", lhs.dims()}, {"rhs", rhs.dims()},
                                 alwaysBroadcasts(op) ? Broadcast::yes : broadcast);
    colocate({&lhs, &rhs});
    if (dims.elements() == 0) return Array::empty(resultType(op, type), dims);
    if (swap) std::swap(lhs, rhs);
    const Type working = typeBeside(type);
    return convert(graph::apply(op, convert(lhs, working), convert(rhs, working), dims),
                   resultType(op, type));
}

/// What `rounded` lacks of 1 / n, in f64. Each product has a factor of 24 bits, and so is exact.
Array errorOfReciprocal(const Array& n, const Array& rounded) {
    const auto leadingBits = [](const Array& in) { return convert(convert(in, Type::f32), Type::f64); };
    const Array rough = leadingBits(rounded);
    const Array high = leadingBits(n);
    return (rough - rounded) + (1 - rough * high - rough * (n - high)) / n;
}

}  // namespace

Array unary(Op op, const Array& in) {
    const core::Domain domain = info(op).domain;
    if (domain == core::Domain::complex && !isComplex(in.type())) {
        return op == Op::real || op == Op::conj ? in : filledLike(in, 0);
    }
    if (domain == core::Domain::real && isComplex(in.type())) {
        const ComplexFormula formula = continuationOf(op);
        if (formula == nullptr)
            fail(Status::argument, "in is ", in.type(), ", but ", info(op).name, " takes only real numbers");
        return in.isEmpty() ? in : convert(formula(convert(in, Type::c64)), in.type());
    }
    if (domain == core::Domain::integer && isFloating(in.type()) && !in.isEmpty()) {
        fail(Status::type, "in is ", in.type(), ", but must be ", describe(domain));
    }
    return apply(op, accepts(op, in.type()) ? in : toFloating(in));
}

Array binary(Op op, Array lhs, Array rhs, Broadcast broadcast) {
    return binary(op, std::move(lhs), std::move(rhs), broadcast, false);
}

Array cast(const Array& in, Type type) {
    if (isComplex(in.type()) && info(type).kind == core::Kind::real) {
        fail(Status::type, "cannot cast in from ", in.type(), " to ", type, "; take its real, imag or abs");
    }
    return convert(in, type);
}

Parts::Parts(const Array& in) : high(cast(in, Type::f64)), low(filledLike(high, 0)) {
    if (!hasLowPart(in.type())) return;
    const Array remainder = binary(Op::mod, in, filledLike(in, 1 << 11));
    high = cast(binary(Op::sub, in, remainder), Type::f64);
    low = cast(remainder, Type::f64);
}

Array greater(const Array& lhs, const Array& rhs, Broadcast broadcast) {
    return binary(Op::less, lhs, rhs, broadcast, true);
}

Array greaterEqual(const Array& lhs, const Array& rhs, Broadcast broadcast) {
    return binary(Op::lessEqual, lhs, rhs, broadcast, true);
}

Array logicalAnd(const Array& lhs, const Array& rhs, Broadcast broadcast) {
    return binary(Op::bitAnd, isNonzero(lhs), isNonzero(rhs), broadcast);
}

Array logicalOr(const Array& lhs, const Array& rhs, Broadcast broadcast) {
    return binary(Op::bitOr, isNonzero(lhs), isNonzero(rhs), broadcast);
}

Array root(const Array& degree, const Array& value, Broadcast broadcast) {
    commonDims({"nth_root", degree.dims()}, {"value", value.dims()}, broadcast);
    const Type type = promote(degree.type(), value.type());
    // The rounding error of 1 / n is multiplied by log(x), so f32 is computed in f64, and f64 is corrected.
    const Type working = isComplex(type) ? type : Type::f64;
    const Array n = convert(degree, working);
    const Array x = convert(value, working);
    const Array exponent = 1 / n;
    const Array estimate = binary(Op::pow, x, exponent);
    if (type == Type::f64 && !estimate.isEmpty()) {
        const Array corrected = estimate + estimate * (errorOfReciprocal(n, exponent) * apply(Op::log, x));
        return select(apply(Op::isNan, corrected), estimate, corrected);
    }
    if (isFloating(type)) return convert(estimate, type);
    // The integer root rounds down, and the estimate of an exact one may lie just below it.
    const Array nearest = apply(Op::round, estimate);
    const Array power = apply(Op::round, binary(Op::pow, nearest, n));
    const Array overshoots = select(n < 0, estimate < nearest, x < power);
    if (sizeOf(type) < sizeOf(working)) return convert(nearest - overshoots, type);

    // f64 cannot tell close numbers of 64 bits apart. Their difference is small, so it is right even if the
    // power wraps.
    const Array whole = convert(value, type);
    const Array excess = binary(Op::pow, convert(nearest, type), convert(degree, type)) - whole;
    const Array isClose = unary(Op::abs, power - x) < x * 0x1p-20;
    const Array rounded = nearest - select(isClose, convert(excess, Type::s64) > 0, overshoots);
    return select(!(n - 1), whole, convert(rounded, type));
}

Array clamp(const Array& in, const Array& low, const Array& high, Broadcast broadcast) {
    commonDims({"lo", low.dims()}, {"hi", high.dims()}, broadcast);
    commonDims({"in", in.dims()}, {"lo", low.dims()}, broadcast);
    commonDims({"in", in.dims()}, {"hi", high.dims()}, broadcast);
    return binary(Op::min, binary(Op::max, in, low), high);
}

Array pow2(const Array& in) {
    const Array two = constantLike(in, Scalar(2).as(promote(in.type(), Type::s8)));  // As b8, 2 would be 1.
    return convert(binary(Op::pow, two, in), in.type());
}

Array factorial(const Array& in) {
    const Array x = toFloating(in);
    const Array wide = convert(x, computedIn(x.type()));
    const Array one = filledLike(wide, 1);
    const Array next = wide + one;
    if (x.isEmpty() || isComplex(x.type())) return convert(unary(Op::tgamma, next), x.type());
    // Where x + 1 is rounded and the function is steep, x! is taken as x times gamma(x).
    const Array isRounded = (wide > 1) & binary(Op::notEqual, next - one, wide);
    return convert(select(isRounded, wide, one) * unary(Op::tgamma, select(isRounded, wide, next)), x.type());
}

Array toComplex(const Array& in) { return convert(in, promote(in.type(), Type::c32)); }

Array isNonzero(const Array& in) {
    return in.isEmpty() ? Array::empty(Type::b8, in.dims()) : graph::cast(in, Type::b8);
}

Array select(Array condition, Array whereTrue, Array whereFalse) {
    if (condition.isEmpty() && whereTrue.isEmpty() && whereFalse.isEmpty()) return whereTrue;
    if (condition.type() != Type::b8)
        fail(Status::argument, "cond is ", condition.type(), ", but must be b8");
    if (whereTrue.type() != whereFalse.type()) {
        fail(Status::argument, "types differ: a is ", whereTrue.type(), ", b is ", whereFalse.type());
    }
    const Dims values = commonDims({"a", whereTrue.dims()}, {"b", whereFalse.dims()}, Broadcast::yes);
    const Dims dims = commonDims({"cond", condition.dims()}, {"a with b", values}, Broadcast::yes);
    colocate({&condition, &whereTrue, &whereFalse});
    if (dims.elements() == 0) return Array::empty(whereTrue.type(), dims);
    return graph::select(condition, whereTrue, whereFalse, dims);
}

}  // namespace kiln::ops
