// af/random.h
#include <utility>

#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {

randomEngine::randomEngine(randomEngineType typeIn, unsigned long long seedIn)
    : handle_(QUERY(af_create_random_engine, typeIn, seedIn)) {}

randomEngine::randomEngine(af_random_engine engine) : handle_(engine) {}

randomEngine::randomEngine(const randomEngine& other)
    : handle_(QUERY(af_retain_random_engine, other.handle_)) {}

randomEngine& randomEngine::operator=(const randomEngine& other) {
    randomEngine copy(other);
    std::swap(handle_, copy.handle_);
    return *this;
}

randomEngine::~randomEngine() {
    if (handle_) af_release_random_engine(handle_);
}

void randomEngine::setType(randomEngineType type) { CALL(af_random_engine_set_type(&handle_, type)); }
randomEngineType randomEngine::getType() { return QUERY(af_random_engine_get_type, handle_); }
void randomEngine::setSeed(unsigned long long seed) { CALL(af_random_engine_set_seed(&handle_, seed)); }
unsigned long long randomEngine::getSeed() const { return QUERY(af_random_engine_get_seed, handle_); }
af_random_engine randomEngine::get() const { return handle_; }

GENERATOR(randu)
GENERATOR(randn)

array randu(const dim4& dims, dtype ty, randomEngine& r) {
    return MAKE(af_random_uniform, countToFill(__func__, dims), dims.get(), ty, r.get());
}

array randn(const dim4& dims, dtype ty, randomEngine& r) {
    return MAKE(af_random_normal, countToFill(__func__, dims), dims.get(), ty, r.get());
}

randomEngine getDefaultRandomEngine() {
    return QUERY(af_retain_random_engine, QUERY(af_get_default_random_engine));
}

void setDefaultRandomEngineType(randomEngineType rtype) { CALL(af_set_default_random_engine_type(rtype)); }
void setSeed(unsigned long long seed) { CALL(af_set_seed(seed)); }
unsigned long long getSeed() { return QUERY(af_get_seed); }

}  // namespace af
