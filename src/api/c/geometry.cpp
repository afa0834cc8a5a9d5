// The functions of af/image.h that move pixels
#include "api/c/resample.hpp"
#include "ops/image/resize.hpp"

using namespace kiln;
using namespace kiln::api;

#define METHOD interpolationOf(method, Methods::ofImages)

af_err af_resize(af_array* out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method) {
    return PRODUCE(out, ops::resize(ARRAY(in), odim0, odim1, METHOD));
}
