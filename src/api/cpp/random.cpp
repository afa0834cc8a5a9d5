// af/random.h
#include "api/cpp/call.hpp"

using namespace kiln;
using namespace kiln::api;

namespace af {

GENERATOR(randu)
GENERATOR(randn)

void setSeed(unsigned long long seed) { CALL(af_set_seed(seed)); }
unsigned long long getSeed() { return QUERY(af_get_seed); }

}  // namespace af
