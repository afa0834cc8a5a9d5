// af/random.h
#include "ops/random.hpp"

#include "api/c/call.hpp"

using namespace kiln;
using namespace kiln::api;
using ops::RandomEngine;

namespace {

/// An af_random_engine points to an ops::RandomEngine.
RandomEngine& engineOf(af_random_engine engine) { return *static_cast<RandomEngine*>(REQUIRED(engine)); }

RandomEngine::Kind kindOf(af_random_engine_type rtype) {
    if (rtype != AF_RANDOM_ENGINE_PHILOX && rtype != AF_RANDOM_ENGINE_THREEFRY &&
        rtype != AF_RANDOM_ENGINE_MERSENNE) {
        fail(Status::argument, "rtype is ", static_cast<int>(rtype), ", which is no af_random_engine_type");
    }
    return static_cast<RandomEngine::Kind>(rtype);
}

}  // namespace

af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(out, RandomEngine::byDefault().uniform(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return PRODUCE(out, RandomEngine::byDefault().normal(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_set_seed(unsigned long long seed) { return GUARD(RandomEngine::byDefault().setSeed(seed)); }
af_err af_get_seed(unsigned long long* seed) { return PRODUCE(seed, RandomEngine::byDefault().seed()); }

af_err af_get_default_random_engine(af_random_engine* engine) {
    return PRODUCE(engine, &RandomEngine::byDefault());
}

af_err af_set_default_random_engine_type(af_random_engine_type rtype) {
    return GUARD(RandomEngine::byDefault().setKind(kindOf(rtype)));
}

af_err af_create_random_engine(af_random_engine* engine, af_random_engine_type rtype,
                               unsigned long long seed) {
    return PRODUCE(engine, new RandomEngine(kindOf(rtype), seed));
}

af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine) {
    return PRODUCE(out, new RandomEngine(engineOf(engine)));
}

af_err af_release_random_engine(af_random_engine engine) {
    return GUARD(if (engine != &RandomEngine::byDefault()) delete &engineOf(engine));
}

af_err af_random_engine_set_type(af_random_engine* engine, af_random_engine_type rtype) {
    return GUARD(engineOf(*REQUIRED(engine)).setKind(kindOf(rtype)));
}

af_err af_random_engine_get_type(af_random_engine_type* rtype, af_random_engine engine) {
    return PRODUCE(rtype, engineOf(engine).kind());
}

af_err af_random_engine_set_seed(af_random_engine* engine, unsigned long long seed) {
    return GUARD(engineOf(*REQUIRED(engine)).setSeed(seed));
}

af_err af_random_engine_get_seed(unsigned long long* seed, af_random_engine engine) {
    return PRODUCE(seed, engineOf(engine).seed());
}

af_err af_random_uniform(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                         af_random_engine engine) {
    return PRODUCE(out, engineOf(engine).uniform(shapeToFill(ndims, dims), typeOf(type)));
}

af_err af_random_normal(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                        af_random_engine engine) {
    return PRODUCE(out, engineOf(engine).normal(shapeToFill(ndims, dims), typeOf(type)));
}
