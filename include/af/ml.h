// Gradients for machine learning. Not built yet: each function gives AF_ERR_NOT_SUPPORTED.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

AFAPI af_err af_convolve2_gradient_nn(af_array* out, af_array incoming_gradient, af_array original_signal,
                                      af_array original_filter, af_array convolved_output,
                                      unsigned stride_dims, const dim_t* strides, unsigned padding_dims,
                                      const dim_t* paddings, unsigned dilation_dims, const dim_t* dilations,
                                      af_conv_gradient_type grad_type);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI array convolve2GradientNN(const array& incoming_gradient, const array& original_signal,
                                const array& original_filter, const array& convolved_output, dim4 stride,
                                dim4 padding, dim4 dilation, convGradientType grad_type);

}  // namespace af
#endif
