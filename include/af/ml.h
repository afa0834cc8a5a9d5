// Gradients for machine learning.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// Given the gradient with respect to the result of af_convolve2_nn, that with respect to its filter, its
/// signal (AF_CONV_GRADIENT_DATA or DEFAULT), or a bias for each feature, which is 1 x 1 x features.
AFAPI af_err af_convolve2_gradient_nn(af_array* out, af_array incoming_gradient, af_array original_signal,
                                      af_array original_filter, af_array convolved_output,
                                      unsigned stride_dims, const dim_t* strides, unsigned padding_dims,
                                      const dim_t* paddings, unsigned dilation_dims, const dim_t* dilations,
                                      af_conv_gradient_type grad_type);

KILN_END_C

#ifdef __cplusplus
namespace af {

/// Given the gradient with respect to the result of af::convolve2NN, that with respect to its filter, its
/// signal or a bias. See af_convolve2_gradient_nn.
AFAPI array convolve2GradientNN(const array& incoming_gradient, const array& original_signal,
                                const array& original_filter, const array& convolved_output, dim4 stride,
                                dim4 padding, dim4 dilation, convGradientType grad_type);

}  // namespace af
#endif
