// The example function of af/util.h
#include "api/c/call.hpp"
#include "api/cpp/call.hpp"

af_err af_example_function(af_array* out, af_array in, af_someenum_t /*param*/) {
    return PRODUCE(out, kiln::core::Array::empty(ARRAY(in).type()));
}

af::array af::exampleFunction(const array& in, af_someenum_t param) {
    return MAKE(af_example_function, in, param);
}
