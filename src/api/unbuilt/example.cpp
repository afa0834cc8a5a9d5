#include <af/array.h>
#include <af/util.h>

#include "api/unbuilt/unbuilt.hpp"

[[gnu::weak]] af_err af_example_function(af_array*, af_array, af_someenum_t) { return UNBUILT_ERROR; }
[[gnu::weak]] af::array af::exampleFunction(const array&, af_someenum_t) { THROW_UNBUILT; }
