#include <af/array.h>
#include <af/ml.h>
#include <af/dim4.hpp>

#include "api/unbuilt/unbuilt.hpp"

af_err af_convolve2_gradient_nn(af_array*, af_array, af_array, af_array, af_array, unsigned, const dim_t*,
                                unsigned, const dim_t*, unsigned, const dim_t*, af_conv_gradient_type) {
    return UNBUILT_ERROR;
}

namespace af {

array convolve2GradientNN(const array&, const array&, const array&, const array&, dim4, dim4, dim4,
                          convGradientType) {
    THROW_UNBUILT;
}

}  // namespace af
