// From a row of the op or combiner table to its scalar code, for backends that run on the host.
#pragma once

#include "core/error.hpp"
#include "core/op.hpp"
#include "core/scalar/combiners.hpp"

namespace kiln::core {

template <Op op>
struct FunctionOf;

#define KILN_ROW(name, ...)                                     \
    template <>                                                 \
    struct FunctionOf<Op::name> {                               \
        static constexpr int arity = info(Op::name).arity;      \
        template <class... Operands>                            \
        KILN_INLINE auto operator()(Operands... values) const { \
            return scalar::name(values...);                     \
        }                                                       \
    };
KILN_OPS(KILN_ROW)
#undef KILN_ROW

namespace detail {

template <Op op, class Result, class Visitor>
Result dispatchOperands(Type type, Visitor& visit) {
    return dispatch(type, [&]<class T>(T value) -> Result {
        if constexpr (accepts(op, typeOf<T>) && !scalar::isNarrow<T>) {
            return visit(FunctionOf<op>{}, value);
        } else {
            fail(Status::internal, "no kernel computes ", info(op).name, " on ", type);
        }
    });
}

template <Combiner combiner, template <class> class Code, class Result, class Visitor>
Result dispatchValues(Type type, Visitor& visit) {
    return dispatch(type, [&]<class T>(T value) -> Result {
        if constexpr (accepts(combiner, typeOf<T>)) {
            return visit(Code<T>{}, value);
        } else {
            fail(Status::internal, "no kernel computes ", nameOf(combiner), " on ", type);
        }
    });
}

}  // namespace detail

/// Calls `visit(function, T{})`, where T is the operands' type.
template <class Result, class Visitor>
Result dispatch(Op op, Type type, Visitor visit) {
#define KILN_ROW(name, ...) \
    case Op::name: return detail::dispatchOperands<Op::name, Result>(type, visit);
    switch (op) { KILN_OPS(KILN_ROW) }
#undef KILN_ROW
    __builtin_unreachable();
}

/// Calls `visit(scalar::Sum<T>{}, T{})` or the like.
template <class Result, class Visitor>
Result dispatch(Combiner combiner, Type type, Visitor visit) {
#define KILN_ROW(name) \
    case Combiner::name: return detail::dispatchValues<Combiner::name, scalar::name, Result>(type, visit);
    switch (combiner) { KILN_COMBINERS(KILN_ROW) }
#undef KILN_ROW
    __builtin_unreachable();
}

}  // namespace kiln::core
