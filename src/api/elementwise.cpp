#include "api/elementwise.hpp"

#include "ops/sparse_arith.hpp"

namespace kiln::api {

using core::Op;

Handle applyToSparse(Binary function, const Handle& lhs, const Handle& rhs) {
    const Op op = function == binary<Op::add>   ? Op::add
                  : function == binary<Op::sub> ? Op::sub
                  : function == binary<Op::mul> ? Op::mul
                                                : Op::div;
    if (op == Op::div && function != binary<Op::div>) {
        core::fail(core::Status::argument, lhs.isSparse() ? "lhs" : "rhs",
                   " is sparse, and so takes only + - * and /");
    }
    if (op == Op::div && rhs.isSparse())
        core::fail(core::Status::notSupported, "division by a sparse array is not supported");
    if (lhs.isSparse() && rhs.isSparse()) return ops::combine(op, lhs.sparse("lhs"), rhs.sparse("rhs"));
    if (op == Op::mul && rhs.isSparse()) return ops::scale(op, rhs.sparse("rhs"), lhs.values());
    if (op == Op::mul || op == Op::div) return ops::scale(op, lhs.sparse("lhs"), rhs.values());

    const auto dense = [](const Handle& in) {
        return in.isSparse() ? ops::toDense(in.sparse("in")) : in.values();
    };
    return ops::binary(op, dense(lhs), dense(rhs));
}

}  // namespace kiln::api
