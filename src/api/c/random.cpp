// af/random.h
#include "ops/random.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;

af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(out, ops::randomUniform(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(out, ops::randomNormal(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_set_seed(unsigned long long seed) { return GUARD(ops::setSeed(seed)); }
af_err af_get_seed(unsigned long long* seed) { return PRODUCE(seed, ops::seed()); }
