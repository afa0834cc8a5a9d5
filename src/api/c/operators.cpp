#include <kiln/operators.h>

#include <utility>

#include "api/c/call.hpp"
#include "api/callback.hpp"
#include "ops/user_operator.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

ops::Tuple tupleOf(const af_array* handles, unsigned count, const char* name) {
    ops::Tuple members;
    for (af_array handle : std::span(required(handles, name), count))
        members.push_back(arrayOf(handle, name));
    return members;
}

/// Handles that are released with it.
struct Handles {
    explicit Handles(std::size_t count) : all(count) {}
    explicit Handles(const ops::Tuple& members) : Handles(members.size()) {
        for (std::size_t i = 0; i < all.size(); ++i) all[i] = newHandle(members[i]);
    }
    Handles(const Handles&) = delete;
    Handles& operator=(const Handles&) = delete;
    ~Handles() {
        for (af_array handle : all) delete static_cast<Handle*>(handle);
    }

    void giveTo(af_array* out) { std::ranges::copy(std::exchange(all, {}), out); }

    std::vector<af_array> all;
};

ops::UserOperator operatorOf(kiln_operator op, void* context) {
    return [op = REQUIRED(op), context](const ops::Tuple& left, const ops::Tuple& right) {
        Handles results(left.size());
        checkCallback(op(results.all.data(), Handles(left).all.data(), Handles(right).all.data(), context),
                      "op");
        return tupleOf(results.all.data(), left.size(), "a result of op");
    };
}

}  // namespace

af_err kiln_scan(af_array* out, const af_array* in, unsigned count, kiln_operator op, void* context,
                 int dim) {
    return GUARD(REQUIRED(out);
                 Handles(ops::scanWith(operatorOf(op, context), tupleOf(in, count, "in"), dim)).giveTo(out));
}

af_err kiln_reduce(af_array* out, const af_array* in, unsigned count, kiln_operator op, void* context,
                   int dim) {
    return GUARD(
        REQUIRED(out);
        Handles(ops::reduceWith(operatorOf(op, context), tupleOf(in, count, "in"), dim)).giveTo(out));
}

af_err kiln_reduce_by_key(af_array* keys_out, af_array* vals_out, af_array keys, const af_array* vals,
                          unsigned count, kiln_operator op, void* context, int dim) {
    return guard(__func__, [&] {
        Output keysOut(keys_out, "keys_out");
        REQUIRED(vals_out);
        const ops::TupleGroups groups =
            ops::reduceByKeyWith(operatorOf(op, context), ARRAY(keys), tupleOf(vals, count, "vals"), dim);
        Handles(groups.values).giveTo(vals_out);
        keysOut.set(groups.keys);
    });
}
