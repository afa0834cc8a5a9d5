// The reductions of af/algorithm.h
#include "api/c/call.hpp"
#include "ops/reduce.hpp"
#include "ops/reduce_by_key.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::Reduction;

namespace {

af_err reduceByKey(const char* function, Reduction reduction, af_array* keys_out, af_array* vals_out,
                   af_array keys, af_array vals, int dim, ops::NanValue nanValue = {}) {
    return guard(function, [&] {
        setBoth({keys_out, "keys_out"}, {vals_out, "vals_out"},
                [&] { return ops::reduceByKey(reduction, ARRAY(keys), ARRAY(vals), dim, nanValue); });
    });
}

af_err findExtremum(const char* function, Reduction reduction, af_array* out, af_array* idx, af_array in,
                    int dim) {
    return guard(function, [&] {
        setBoth({out, "out"}, {idx, "idx"}, [&] { return ops::findExtremum(reduction, ARRAY(in), dim); });
    });
}

af_err findExtremumOfAll(const char* function, Reduction reduction, double* real, double* imag, unsigned* idx,
                         af_array in) {
    unsigned position = 0;
    const af_err code = produceNumber(function, real, imag, [&] {
        REQUIRED(idx);
        const ops::Extremum found = ops::findExtremumOfAll(reduction, ARRAY(in));
        position = ops::firstElement(found.position).as<unsigned>();
        return ops::firstElement(found.value);
    });
    if (code == AF_SUCCESS) *idx = position;
    return code;
}

}  // namespace

#define REDUCTION(name, kind)                                                                       \
    af_err af_##name(af_array* out, af_array in, int dim) {                                         \
        return PRODUCE(out, ops::reduce(Reduction::kind, ARRAY(in), dim));                          \
    }                                                                                               \
    af_err af_##name##_all(double* real, double* imag, af_array in) {                               \
        return PRODUCE_NUMBER(ops::reduceToScalar(Reduction::kind, ARRAY(in)));                     \
    }                                                                                               \
    af_err af_##name##_all_array(af_array* out, af_array in) {                                      \
        return PRODUCE(out, ops::reduceAll(Reduction::kind, ARRAY(in)));                            \
    }                                                                                               \
    af_err af_##name##_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, \
                              int dim) {                                                            \
        return reduceByKey(__func__, Reduction::kind, keys_out, vals_out, keys, vals, dim);         \
    }
REDUCTION(sum, sum)
REDUCTION(product, product)
REDUCTION(min, min)
REDUCTION(max, max)
REDUCTION(count, count)
REDUCTION(all_true, allTrue)
REDUCTION(any_true, anyTrue)

#define NAN_REDUCTION(name)                                                                             \
    af_err af_##name##_nan(af_array* out, af_array in, int dim, double nanval) {                        \
        return PRODUCE(out, ops::reduce(Reduction::name, ARRAY(in), dim, nanval));                      \
    }                                                                                                   \
    af_err af_##name##_nan_all(double* real, double* imag, af_array in, double nanval) {                \
        return PRODUCE_NUMBER(ops::reduceToScalar(Reduction::name, ARRAY(in), nanval));                 \
    }                                                                                                   \
    af_err af_##name##_nan_all_array(af_array* out, af_array in, double nanval) {                       \
        return PRODUCE(out, ops::reduceAll(Reduction::name, ARRAY(in), nanval));                        \
    }                                                                                                   \
    af_err af_##name##_by_key_nan(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals, \
                                  int dim, double nanval) {                                             \
        return reduceByKey(__func__, Reduction::name, keys_out, vals_out, keys, vals, dim, nanval);     \
    }
NAN_REDUCTION(sum)
NAN_REDUCTION(product)

#define EXTREMUM(name)                                                                \
    af_err af_i##name(af_array* out, af_array* idx, af_array in, int dim) {           \
        return findExtremum(__func__, Reduction::name, out, idx, in, dim);            \
    }                                                                                 \
    af_err af_i##name##_all(double* real, double* imag, unsigned* idx, af_array in) { \
        return findExtremumOfAll(__func__, Reduction::name, real, imag, idx, in);     \
    }
EXTREMUM(min)
EXTREMUM(max)

af_err af_max_ragged(af_array* val, af_array* idx, af_array in, af_array ragged_len, int dim) {
    return PRODUCE_BOTH(val, idx, ops::findRaggedMax(ARRAY(in), ARRAY(ragged_len), dim));
}
