// Fourier transforms, convolution, filters and interpolation.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

/// These transform the first one, two or three axes and multiply by `norm_factor`. If all sizes are given,
/// `in` is first cut or padded with zeros to them.
AFAPI af_err af_fft(af_array* out, af_array in, double norm_factor, dim_t odim0);
AFAPI af_err af_fft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
AFAPI af_err af_fft3(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);

// Not built yet: these give AF_ERR_NOT_SUPPORTED.

// Interpolation.
AFAPI af_err af_approx1(af_array* out, af_array in, af_array pos, af_interp_type method, float off_grid);
AFAPI af_err af_approx1_v2(af_array* out, af_array in, af_array pos, af_interp_type method, float off_grid);
AFAPI af_err af_approx2(af_array* out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                        float off_grid);
AFAPI af_err af_approx2_v2(af_array* out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                           float off_grid);
AFAPI af_err af_approx1_uniform(af_array* out, af_array in, af_array pos, int interp_dim, double idx_start,
                                double idx_step, af_interp_type method, float off_grid);
AFAPI af_err af_approx1_uniform_v2(af_array* out, af_array in, af_array pos, int interp_dim, double idx_start,
                                   double idx_step, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_uniform(af_array* out, af_array in, af_array pos0, int interp_dim0,
                                double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1,
                                double idx_start_dim1, double idx_step_dim1, af_interp_type method,
                                float off_grid);
AFAPI af_err af_approx2_uniform_v2(af_array* out, af_array in, af_array pos0, int interp_dim0,
                                   double idx_start_dim0, double idx_step_dim0, af_array pos1,
                                   int interp_dim1, double idx_start_dim1, double idx_step_dim1,
                                   af_interp_type method, float off_grid);

// Convolution.
AFAPI af_err af_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_dims,
                             const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                             unsigned dilation_dims, const dim_t* dilations);
AFAPI af_err af_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve2_sep(af_array* out, af_array col_filter, af_array row_filter, af_array signal,
                              af_conv_mode mode);
AFAPI af_err af_fft_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode);

// Fourier transforms.
AFAPI af_err af_fft_inplace(af_array in, double norm_factor);
AFAPI af_err af_fft2_inplace(af_array in, double norm_factor);
AFAPI af_err af_fft3_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft(af_array* out, af_array in, double norm_factor, dim_t odim0);
AFAPI af_err af_ifft_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
AFAPI af_err af_ifft2_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft3(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);
AFAPI af_err af_ifft3_inplace(af_array in, double norm_factor);
AFAPI af_err af_fft_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0);
AFAPI af_err af_fft2_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1);
AFAPI af_err af_fft3_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2);
AFAPI af_err af_fft_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
AFAPI af_err af_fft2_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
AFAPI af_err af_fft3_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
AFAPI af_err af_set_fft_plan_cache_size(size_t cache_size);

// Filters.
AFAPI af_err af_fir(af_array* y, af_array b, af_array x);
AFAPI af_err af_iir(af_array* y, af_array b, af_array a, af_array x);
AFAPI af_err af_medfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
AFAPI af_err af_medfilt1(af_array* out, af_array in, dim_t wind_width, af_border_type edge_pad);
AFAPI af_err af_medfilt2(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                         af_border_type edge_pad);

KILN_END_C

#ifdef __cplusplus
namespace af {

AFAPI array fft(const array& in, dim_t odim0 = 0);
AFAPI array fft2(const array& in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft3(const array& in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
AFAPI array fftNorm(const array& in, double norm_factor, dim_t odim0 = 0);
AFAPI array fft2Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft3Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);

// Not built yet: these give AF_ERR_NOT_SUPPORTED.

// Interpolation.
AFAPI array approx1(const array& in, const array& pos, interpType method = AF_INTERP_LINEAR,
                    float off_grid = 0.0F);
AFAPI array approx2(const array& in, const array& pos0, const array& pos1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);
AFAPI array approx1(const array& in, const array& pos, int interp_dim, double idx_start, double idx_step,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);
AFAPI array approx2(const array& in, const array& pos0, int interp_dim0, double idx_start_dim0,
                    double idx_step_dim0, const array& pos1, int interp_dim1, double idx_start_dim1,
                    double idx_step_dim1, interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);

// Convolution.
AFAPI array convolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                     convDomain domain = AF_CONV_AUTO);
AFAPI array convolve(const array& col_filter, const array& row_filter, const array& signal,
                     convMode mode = AF_CONV_DEFAULT);
AFAPI array convolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array convolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding, dim4 dilation);
AFAPI array convolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array fftConvolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);

// Fourier transforms.
AFAPI void fftInPlace(array& in, double norm_factor = 1.0);
AFAPI void fft2InPlace(array& in, double norm_factor = 1.0);
AFAPI void fft3InPlace(array& in, double norm_factor = 1.0);
AFAPI array dft(const array& in, double norm_factor, dim4 outDims);
AFAPI array dft(const array& in, dim4 outDims);
AFAPI array dft(const array& in);
AFAPI array ifftNorm(const array& in, double norm_factor, dim_t odim0 = 0);
AFAPI array ifft2Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array ifft3Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
AFAPI void ifftInPlace(array& in, double norm_factor = 1.0);
AFAPI void ifft2InPlace(array& in, double norm_factor = 1.0);
AFAPI void ifft3InPlace(array& in, double norm_factor = 1.0);
AFAPI array ifft(const array& in, dim_t odim0 = 0);
AFAPI array ifft2(const array& in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array ifft3(const array& in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
AFAPI array idft(const array& in, double norm_factor, dim4 outDims);
AFAPI array idft(const array& in, dim4 outDims);
AFAPI array idft(const array& in);
template <int rank>
array fftR2C(const array& in, const dim4& dims, double norm_factor = 1.0);
template <int rank>
array fftR2C(const array& in, double norm_factor = 1.0);
template <int rank>
array fftC2R(const array& in, bool is_odd = false, double norm_factor = 1.0);
AFAPI void setFFTPlanCacheSize(size_t cacheSize);

// Filters.
AFAPI array fir(const array& b, const array& x);
AFAPI array iir(const array& b, const array& a, const array& x);
AFAPI array medfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
AFAPI array medfilt1(const array& in, dim_t wind_width = 3, borderType edge_pad = AF_PAD_ZERO);
AFAPI array medfilt2(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                     borderType edge_pad = AF_PAD_ZERO);

}  // namespace af
#endif
