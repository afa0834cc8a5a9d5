// Fourier transforms, convolution, filters and interpolation.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

// Fourier transforms, in f32, f64, c32 and c64.

/// These transform the first one, two or three axes and multiply by `norm_factor`. If all sizes are given,
/// `in` is first cut or padded with zeros to them.
AFAPI af_err af_fft(af_array* out, af_array in, double norm_factor, dim_t odim0);
AFAPI af_err af_fft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
AFAPI af_err af_fft3(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);
AFAPI af_err af_ifft(af_array* out, af_array in, double norm_factor, dim_t odim0);
AFAPI af_err af_ifft2(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1);
AFAPI af_err af_ifft3(af_array* out, af_array in, double norm_factor, dim_t odim0, dim_t odim1, dim_t odim2);
/// For c32 and c64.
AFAPI af_err af_fft_inplace(af_array in, double norm_factor);
AFAPI af_err af_fft2_inplace(af_array in, double norm_factor);
AFAPI af_err af_fft3_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft2_inplace(af_array in, double norm_factor);
AFAPI af_err af_ifft3_inplace(af_array in, double norm_factor);
/// The first n / 2 + 1 rows of the transform of a real array of n rows.
AFAPI af_err af_fft_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0);
AFAPI af_err af_fft2_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1);
AFAPI af_err af_fft3_r2c(af_array* out, af_array in, double norm_factor, dim_t pad0, dim_t pad1, dim_t pad2);
/// The inverse, which gives 2 (rows - 1) real rows, or one more. If the spectrum lacks the symmetry of a real
/// array's, the result is the real part of its inverse.
AFAPI af_err af_fft_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
AFAPI af_err af_fft2_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
AFAPI af_err af_fft3_c2r(af_array* out, af_array in, double norm_factor, bool is_odd);
/// How many plans the active device keeps: 16 at first, and never fewer than 1.
AFAPI af_err af_set_fft_plan_cache_size(size_t cache_size);

// Convolution.

/// Along the first one, two or three axes, with zeros beyond the edges. The other axes are a batch, and their
/// extents of 1 stretch. If either operand has fewer axes, so has the convolution. AF_CONV_EXPAND gives all
/// s + f - 1 values along an axis, and AF_CONV_DEFAULT s of them, from number f / 2.
///
/// The result has the signal's type, or the complex type of its precision if the filter is complex. An
/// integer result is truncated in the spatial domain and rounded in the frequency domain, which AF_CONV_AUTO
/// takes for a filter of more than 320 elements. There one NaN or infinity spoils the whole result. In the
/// spatial domain, one in the filter may spoil the outputs for which it lies beyond an edge.
AFAPI af_err af_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
AFAPI af_err af_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode,
                          af_conv_domain domain);
/// In the frequency domain. These have fewer axes only if both operands have.
AFAPI af_err af_fft_convolve1(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve2(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
AFAPI af_err af_fft_convolve3(af_array* out, af_array signal, af_array filter, af_conv_mode mode);
/// The filters are vectors, for axes 0 and 1. The signal has at least two axes.
AFAPI af_err af_convolve2_sep(af_array* out, af_array col_filter, af_array row_filter, af_array signal,
                              af_conv_mode mode);
/// A layer of a network, in f16, f32 or f64. `signal` is X x Y x channels x images, `filter` is x x y x
/// channels x features, and the result has a plane for each feature and image. The filter is flipped, as in
/// any convolution.
AFAPI af_err af_convolve2_nn(af_array* out, af_array signal, af_array filter, unsigned stride_dims,
                             const dim_t* strides, unsigned padding_dims, const dim_t* paddings,
                             unsigned dilation_dims, const dim_t* dilations);

// Filters.

/// Along axis 0, from rest: a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ... The other axes
/// are a batch, and their extents of 1 stretch. The three have one type: f32, f64, c32 or c64.
AFAPI af_err af_iir(af_array* y, af_array b, af_array a, af_array x);
/// The first values of af_convolve1's expanded result, as many as `x` has rows.
AFAPI af_err af_fir(af_array* y, af_array b, af_array x);
/// The median of a window of `wind_length` rows and `wind_width` columns, in any real type; of a column, as
/// af_medfilt1. The window begins half its size, rounded down, before each element. An even count gives the
/// mean of the middle two, truncated if they are integers. NaN counts as the largest value. `edge_pad` is
/// AF_PAD_ZERO, or AF_PAD_SYM, which here mirrors about the last element without repeating it.
AFAPI af_err af_medfilt2(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                         af_border_type edge_pad);
AFAPI af_err af_medfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
/// Along axis 0.
AFAPI af_err af_medfilt1(af_array* out, af_array in, dim_t wind_width, af_border_type edge_pad);

// Interpolation.

/// The values of `in` at the positions `pos` along axis 0, or `off_grid` before the first sample and after
/// the last. A position that is NaN gives NaN. `in` is f32, f64, c32 or c64, and `pos` is real of the same
/// precision: a vector along that axis, or an array with the other extents of `in`.
///
/// The methods are AF_INTERP_NEAREST, LOWER, LINEAR, LINEAR_COSINE, CUBIC and CUBIC_SPLINE (Catmull-Rom,
/// whose slope at a sample is half the difference of its neighbours; that of CUBIC is the whole). The cubics
/// repeat the samples at the ends. In two dimensions the BILINEAR and BICUBIC names mean the same.
AFAPI af_err af_approx1(af_array* out, af_array in, af_array pos, af_interp_type method, float off_grid);
AFAPI af_err af_approx2(af_array* out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                        float off_grid);
/// Along any axes, where sample i stands at `idx_start` + i `idx_step`.
AFAPI af_err af_approx1_uniform(af_array* out, af_array in, af_array pos, int interp_dim, double idx_start,
                                double idx_step, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_uniform(af_array* out, af_array in, af_array pos0, int interp_dim0,
                                double idx_start_dim0, double idx_step_dim0, af_array pos1, int interp_dim1,
                                double idx_start_dim1, double idx_step_dim1, af_interp_type method,
                                float off_grid);
/// Unless `*out` is null, these write into that array, as af_gemm does.
AFAPI af_err af_approx1_v2(af_array* out, af_array in, af_array pos, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_v2(af_array* out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                           float off_grid);
AFAPI af_err af_approx1_uniform_v2(af_array* out, af_array in, af_array pos, int interp_dim, double idx_start,
                                   double idx_step, af_interp_type method, float off_grid);
AFAPI af_err af_approx2_uniform_v2(af_array* out, af_array in, af_array pos0, int interp_dim0,
                                   double idx_start_dim0, double idx_step_dim0, af_array pos1,
                                   int interp_dim1, double idx_start_dim1, double idx_step_dim1,
                                   af_interp_type method, float off_grid);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Interpolation in C++.
/// The values of `in` at fractional positions along axis 0, or axes 0 and 1; `off_grid` outside. See
/// af_approx1.
AFAPI array approx1(const array& in, const array& pos, interpType method = AF_INTERP_LINEAR,
                    float off_grid = 0.0F);
AFAPI array approx2(const array& in, const array& pos0, const array& pos1,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);
/// The same along any axes, where sample i stands at `idx_start` + i `idx_step`.
AFAPI array approx1(const array& in, const array& pos, int interp_dim, double idx_start, double idx_step,
                    interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);
AFAPI array approx2(const array& in, const array& pos0, int interp_dim0, double idx_start_dim0,
                    double idx_step_dim0, const array& pos1, int interp_dim1, double idx_start_dim1,
                    double idx_step_dim1, interpType method = AF_INTERP_LINEAR, float off_grid = 0.0F);

// Convolution in C++. Zeros lie beyond the edges, and the axes that are left are a batch. See af_convolve1.
/// Along as many axes as both operands have, up to 3.
AFAPI array convolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                     convDomain domain = AF_CONV_AUTO);
/// By a vector along axis 0 and another along axis 1.
AFAPI array convolve(const array& col_filter, const array& row_filter, const array& signal,
                     convMode mode = AF_CONV_DEFAULT);
/// Along the first one or two axes.
AFAPI array convolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
AFAPI array convolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
/// A layer of a network, over channels and images. See af_convolve2_nn.
AFAPI array convolve2NN(const array& signal, const array& filter, dim4 stride, dim4 padding, dim4 dilation);
/// Along the first three axes.
AFAPI array convolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT,
                      convDomain domain = AF_CONV_AUTO);
/// By FFT, along as many axes as both operands have, up to 3.
AFAPI array fftConvolve(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
/// By FFT, along the first one, two or three axes.
AFAPI array fftConvolve1(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve2(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);
AFAPI array fftConvolve3(const array& signal, const array& filter, convMode mode = AF_CONV_DEFAULT);

// Fourier transforms in C++. They work along the first one, two or three axes, and the others are a batch. If
// all sizes are given, `in` is first cut or padded with zeros to them.
/// The forward transform, not scaled.
AFAPI array fft(const array& in, dim_t odim0 = 0);
AFAPI array fft2(const array& in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft3(const array& in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
/// The forward transform times `norm_factor`.
AFAPI array fftNorm(const array& in, double norm_factor, dim_t odim0 = 0);
AFAPI array fft2Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array fft3Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
/// The same in place, for c32 and c64.
AFAPI void fftInPlace(array& in, double norm_factor = 1.0);
AFAPI void fft2InPlace(array& in, double norm_factor = 1.0);
AFAPI void fft3InPlace(array& in, double norm_factor = 1.0);
/// The forward transform along as many axes as `in` has, up to 3, times any `norm_factor`.
AFAPI array dft(const array& in, double norm_factor, dim4 outDims);
AFAPI array dft(const array& in, dim4 outDims);
AFAPI array dft(const array& in);
/// The inverse transform times `norm_factor` alone: it does not divide by the number of points.
AFAPI array ifftNorm(const array& in, double norm_factor, dim_t odim0 = 0);
AFAPI array ifft2Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array ifft3Norm(const array& in, double norm_factor, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
/// The inverse transform in place, times `norm_factor` and divided by the number of points.
AFAPI void ifftInPlace(array& in, double norm_factor = 1.0);
AFAPI void ifft2InPlace(array& in, double norm_factor = 1.0);
AFAPI void ifft3InPlace(array& in, double norm_factor = 1.0);
/// The inverse transform, divided by the number of points.
AFAPI array ifft(const array& in, dim_t odim0 = 0);
AFAPI array ifft2(const array& in, dim_t odim0 = 0, dim_t odim1 = 0);
AFAPI array ifft3(const array& in, dim_t odim0 = 0, dim_t odim1 = 0, dim_t odim2 = 0);
/// The inverse transform along as many axes as `in` has, up to 3, times any `norm_factor`. It does not divide
/// by the number of points.
AFAPI array idft(const array& in, double norm_factor, dim4 outDims);
AFAPI array idft(const array& in, dim4 outDims);
AFAPI array idft(const array& in);
/// The first n / 2 + 1 rows of the transform, along `rank` axes, of a real array of n rows. A factor of 0
/// means 1.
template <int rank>
array fftR2C(const array& in, const dim4& dims, double norm_factor = 1.0);
template <int rank>
array fftR2C(const array& in, double norm_factor = 1.0);
/// Its inverse, which gives 2 (rows - 1) real rows, or one more. Only a factor of 0 divides by the number of
/// points.
template <int rank>
array fftC2R(const array& in, bool is_odd = false, double norm_factor = 1.0);
/// How many plans the active device keeps: 16 at first.
AFAPI void setFFTPlanCacheSize(size_t cacheSize);

// Filters in C++.
/// y[n] = b[0] x[n] + b[1] x[n - 1] + ..., along axis 0 and from rest.
AFAPI array fir(const array& b, const array& x);
/// a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ..., along axis 0 and from rest.
AFAPI array iir(const array& b, const array& a, const array& x);
/// The median of a window around each element; for `medfilt1`, along axis 0 alone. See af_medfilt2.
AFAPI array medfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
AFAPI array medfilt1(const array& in, dim_t wind_width = 3, borderType edge_pad = AF_PAD_ZERO);
AFAPI array medfilt2(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                     borderType edge_pad = AF_PAD_ZERO);

}  // namespace af
#endif
