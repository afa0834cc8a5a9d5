// The scans and differences of af/algorithm.h
#include "ops/scan.hpp"

#include "api/c/call.hpp"
#include "ops/diff.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Inclusive;
using ops::Reduction;

namespace {

Reduction reductionOf(af_binary_op op) {
    switch (op) {
        case AF_BINARY_ADD: return Reduction::sum;
        case AF_BINARY_MUL: return Reduction::product;
        case AF_BINARY_MIN: return Reduction::min;
        case AF_BINARY_MAX: return Reduction::max;
    }
    fail(Status::argument, "op is ", static_cast<int>(op), ", but must be AF_BINARY_ADD, _MUL, _MIN or _MAX");
}

}  // namespace

af_err af_accum(af_array* out, af_array in, int dim) {
    return PRODUCE(out, ops::scan(Reduction::sum, ARRAY(in), dim));
}

af_err af_scan(af_array* out, af_array in, int dim, af_binary_op op, bool inclusive_scan) {
    return PRODUCE(out, ops::scan(reductionOf(op), ARRAY(in), dim, Inclusive{inclusive_scan}));
}

af_err af_scan_by_key(af_array* out, af_array key, af_array in, int dim, af_binary_op op,
                      bool inclusive_scan) {
    return PRODUCE(out,
                   ops::scanByKey(reductionOf(op), ARRAY(key), ARRAY(in), dim, Inclusive{inclusive_scan}));
}

af_err af_where(af_array* idx, af_array in) { return PRODUCE(idx, ops::where(ARRAY(in))); }

af_err af_diff1(af_array* out, af_array in, int dim) {
    return PRODUCE(out, ops::firstDifference(ARRAY(in), dim));
}

af_err af_diff2(af_array* out, af_array in, int dim) {
    return PRODUCE(out, ops::secondDifference(ARRAY(in), dim));
}
