#include <af/array.h>
#include <af/util.h>

#include "api/unbuilt/unbuilt.hpp"

af_err af_example_function(af_array*, af_array, af_someenum_t) { return UNBUILT_ERROR; }
af::array af::exampleFunction(const array&, af_someenum_t) { THROW_UNBUILT; }
