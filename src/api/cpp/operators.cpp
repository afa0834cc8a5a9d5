#include <kiln/operators.h>

#include "api/callback.hpp"
#include "api/cpp/call.hpp"
#include "ops/user_operator.hpp"

namespace kiln {
namespace {

ops::Tuple inside(const Tuple& arrays) {
    ops::Tuple members;
    for (const af::array& array : arrays) members.push_back(api::valueOf(array));
    return members;
}

Tuple outside(const ops::Tuple& members) {
    Tuple arrays;
    for (const core::Array& member : members) arrays.emplace_back(api::newHandle(member));
    return arrays;
}

/// Calls `work` with the operator as the library takes it.
template <class Work>
auto withOperator(const char* name, const TupleOperator& op, const Work& work) {
    api::Callbacks callbacks;
    return callbacks.checked(name, [&] {
        if (!op) core::fail(core::Status::argument, "op is null");
        return work([&](const ops::Tuple& left, const ops::Tuple& right) {
            return inside(callbacks.call([&] { return op(outside(left), outside(right)); }));
        });
    });
}

TupleOperator onTuples(const Operator& op) {
    if (!op) return {};
    return [&op](const Tuple& left, const Tuple& right) { return Tuple{op(left[0], right[0])}; };
}

}  // namespace

Tuple scan(const Tuple& in, const TupleOperator& op, int dim) {
    return withOperator("kiln::scan", op, [&](const ops::UserOperator& combine) {
        return outside(ops::scanWith(combine, inside(in), dim));
    });
}

Tuple reduce(const Tuple& in, const TupleOperator& op, int dim) {
    return withOperator("kiln::reduce", op, [&](const ops::UserOperator& combine) {
        return outside(ops::reduceWith(combine, inside(in), dim));
    });
}

void reduceByKey(af::array& keys_out, Tuple& vals_out, const af::array& keys, const Tuple& vals,
                 const TupleOperator& op, int dim) {
    withOperator("kiln::reduceByKey", op, [&](const ops::UserOperator& combine) {
        const ops::TupleGroups groups = ops::reduceByKeyWith(combine, api::valueOf(keys), inside(vals), dim);
        vals_out = outside(groups.values);
        api::handleOf(keys_out) = groups.keys;
    });
}

af::array scan(const af::array& in, const Operator& op, int dim) {
    return scan(Tuple{in}, onTuples(op), dim)[0];
}
af::array reduce(const af::array& in, const Operator& op, int dim) {
    return reduce(Tuple{in}, onTuples(op), dim)[0];
}

void reduceByKey(af::array& keys_out, af::array& vals_out, const af::array& keys, const af::array& vals,
                 const Operator& op, int dim) {
    Tuple results;
    reduceByKey(keys_out, results, keys, Tuple{vals}, onTuples(op), dim);
    vals_out = results[0];
}

}  // namespace kiln
