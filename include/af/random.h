// Random arrays, and the engines that they come from.
#pragma once

#include <af/defines.h>

/// A generator and a place in its stream. It belongs to no device, and several threads may use it at once.
typedef void* af_random_engine;

KILN_BEGIN_C

/// Uniform: in [0, 1) for floating types, and over all values for the others.
AFAPI af_err af_randu(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
/// Standard normal, for floating types.
AFAPI af_err af_randn(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type);
/// Restarts the default engine's stream.
AFAPI af_err af_set_seed(unsigned long long seed);

AFAPI af_err af_get_seed(unsigned long long* seed);

/// Lends the engine that af_randu and af_randn use. Release it only after retaining it.
AFAPI af_err af_get_default_random_engine(af_random_engine* engine);

AFAPI af_err af_set_default_random_engine_type(af_random_engine_type rtype);

AFAPI af_err af_create_random_engine(af_random_engine* engine, af_random_engine_type rtype,
                                     unsigned long long seed);
/// A new handle, which shares the seed and the place in the stream but has a type of its own.
AFAPI af_err af_retain_random_engine(af_random_engine* out, af_random_engine engine);

AFAPI af_err af_release_random_engine(af_random_engine engine);

AFAPI af_err af_random_engine_set_type(af_random_engine* engine, af_random_engine_type rtype);
AFAPI af_err af_random_engine_get_type(af_random_engine_type* rtype, af_random_engine engine);
/// Restarts the stream.
AFAPI af_err af_random_engine_set_seed(af_random_engine* engine, unsigned long long seed);

AFAPI af_err af_random_engine_get_seed(unsigned long long* seed, af_random_engine engine);

/// As af_randu and af_randn, from that engine.
AFAPI af_err af_random_uniform(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                               af_random_engine engine);
AFAPI af_err af_random_normal(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type,
                              af_random_engine engine);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// A stream of random numbers of your own. Copies share the seed and the place in the stream, so they never
/// repeat each other. Each has its own type.
class AFAPI randomEngine {
public:
    explicit randomEngine(randomEngineType typeIn = AF_RANDOM_ENGINE_DEFAULT, unsigned long long seedIn = 0);
    /// Takes over the handle.
    randomEngine(af_random_engine engine);

    randomEngine(const randomEngine& other);
    randomEngine& operator=(const randomEngine& other);
    ~randomEngine();

    void setType(randomEngineType type);
    randomEngineType getType();
    /// Restarts the stream.
    void setSeed(unsigned long long seed);

    unsigned long long getSeed() const;

    /// Lends the handle.
    af_random_engine get() const;

private:
    af_random_engine handle_;
};

/// Uniform: in [0, 1) for floating types, and over all values for the others.
AFAPI array randu(const dim4& dims, dtype ty, randomEngine& r);
AFAPI array randu(const dim4& dims, dtype ty = f32);
AFAPI array randu(dim_t d0, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

/// Standard normal, for floating types.
AFAPI array randn(const dim4& dims, dtype ty, randomEngine& r);
AFAPI array randn(const dim4& dims, dtype ty = f32);
AFAPI array randn(dim_t d0, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

/// A copy of the engine that the forms without one use.
AFAPI randomEngine getDefaultRandomEngine();
/// Chooses that engine's generator.
AFAPI void setDefaultRandomEngineType(randomEngineType rtype);
/// Restarts that engine's stream.
AFAPI void setSeed(unsigned long long seed);

AFAPI unsigned long long getSeed();

}  // namespace af
#endif
