// kiln_scatter
#include "ops/scatter.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace {

core::Combiner combinerOf(af_binary_op op) {
    if (op == AF_BINARY_ADD) return core::Combiner::Sum;
    if (op == AF_BINARY_MIN) return core::Combiner::Min;
    if (op == AF_BINARY_MAX) return core::Combiner::Max;
    fail(op == AF_BINARY_MUL ? Status::notSupported : Status::argument, "op is ", static_cast<int>(op),
         "; it must be AF_BINARY_ADD, AF_BINARY_MIN or AF_BINARY_MAX");
}

}  // namespace

af_err kiln_scatter(af_array* out, af_array in, af_array indices, af_array values, af_binary_op op, int dim) {
    return PRODUCE(out, ops::scatter(ARRAY(in), ARRAY(indices), ARRAY(values), combinerOf(op), dim));
}
