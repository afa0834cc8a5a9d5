#include <af/array.h>
#include <af/signal.h>
#include <af/dim4.hpp>

#include "api/unbuilt/unbuilt.hpp"

af_err af_approx1(af_array*, af_array, af_array, af_interp_type, float) { return UNBUILT_ERROR; }
af_err af_approx1_v2(af_array*, af_array, af_array, af_interp_type, float) { return UNBUILT_ERROR; }
af_err af_approx2(af_array*, af_array, af_array, af_array, af_interp_type, float) { return UNBUILT_ERROR; }
af_err af_approx2_v2(af_array*, af_array, af_array, af_array, af_interp_type, float) { return UNBUILT_ERROR; }
af_err af_approx1_uniform(af_array*, af_array, af_array, int, double, double, af_interp_type, float) {
    return UNBUILT_ERROR;
}
af_err af_approx1_uniform_v2(af_array*, af_array, af_array, int, double, double, af_interp_type, float) {
    return UNBUILT_ERROR;
}
af_err af_approx2_uniform(af_array*, af_array, af_array, int, double, double, af_array, int, double, double,
                          af_interp_type, float) {
    return UNBUILT_ERROR;
}
af_err af_approx2_uniform_v2(af_array*, af_array, af_array, int, double, double, af_array, int, double,
                             double, af_interp_type, float) {
    return UNBUILT_ERROR;
}
af_err af_fft_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_fft2_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_fft3_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_ifft(af_array*, af_array, double, dim_t) { return UNBUILT_ERROR; }
af_err af_ifft_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_ifft2(af_array*, af_array, double, dim_t, dim_t) { return UNBUILT_ERROR; }
af_err af_ifft2_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_ifft3(af_array*, af_array, double, dim_t, dim_t, dim_t) { return UNBUILT_ERROR; }
af_err af_ifft3_inplace(af_array, double) { return UNBUILT_ERROR; }
af_err af_fft_r2c(af_array*, af_array, double, dim_t) { return UNBUILT_ERROR; }
af_err af_fft2_r2c(af_array*, af_array, double, dim_t, dim_t) { return UNBUILT_ERROR; }
af_err af_fft3_r2c(af_array*, af_array, double, dim_t, dim_t, dim_t) { return UNBUILT_ERROR; }
af_err af_fft_c2r(af_array*, af_array, double, bool) { return UNBUILT_ERROR; }
af_err af_fft2_c2r(af_array*, af_array, double, bool) { return UNBUILT_ERROR; }
af_err af_fft3_c2r(af_array*, af_array, double, bool) { return UNBUILT_ERROR; }
af_err af_convolve1(af_array*, af_array, af_array, af_conv_mode, af_conv_domain) { return UNBUILT_ERROR; }
af_err af_convolve2(af_array*, af_array, af_array, af_conv_mode, af_conv_domain) { return UNBUILT_ERROR; }
af_err af_convolve2_nn(af_array*, af_array, af_array, unsigned, const dim_t*, unsigned, const dim_t*,
                       unsigned, const dim_t*) {
    return UNBUILT_ERROR;
}
af_err af_convolve3(af_array*, af_array, af_array, af_conv_mode, af_conv_domain) { return UNBUILT_ERROR; }
af_err af_convolve2_sep(af_array*, af_array, af_array, af_array, af_conv_mode) { return UNBUILT_ERROR; }
af_err af_fft_convolve1(af_array*, af_array, af_array, af_conv_mode) { return UNBUILT_ERROR; }
af_err af_fft_convolve2(af_array*, af_array, af_array, af_conv_mode) { return UNBUILT_ERROR; }
af_err af_fft_convolve3(af_array*, af_array, af_array, af_conv_mode) { return UNBUILT_ERROR; }
af_err af_fir(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_iir(af_array*, af_array, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_medfilt(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
af_err af_medfilt1(af_array*, af_array, dim_t, af_border_type) { return UNBUILT_ERROR; }
af_err af_medfilt2(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
af_err af_set_fft_plan_cache_size(size_t) { return UNBUILT_ERROR; }

namespace af {

array approx1(const array&, const array&, interpType, float) { THROW_UNBUILT; }
array approx2(const array&, const array&, const array&, interpType, float) { THROW_UNBUILT; }
array approx1(const array&, const array&, int, double, double, interpType, float) { THROW_UNBUILT; }
array approx2(const array&, const array&, int, double, double, const array&, int, double, double, interpType,
              float) {
    THROW_UNBUILT;
}
void fftInPlace(array&, double) { THROW_UNBUILT; }
void fft2InPlace(array&, double) { THROW_UNBUILT; }
void fft3InPlace(array&, double) { THROW_UNBUILT; }
array dft(const array&, double, dim4) { THROW_UNBUILT; }
array dft(const array&, dim4) { THROW_UNBUILT; }
array dft(const array&) { THROW_UNBUILT; }
array ifftNorm(const array&, double, dim_t) { THROW_UNBUILT; }
array ifft2Norm(const array&, double, dim_t, dim_t) { THROW_UNBUILT; }
array ifft3Norm(const array&, double, dim_t, dim_t, dim_t) { THROW_UNBUILT; }
void ifftInPlace(array&, double) { THROW_UNBUILT; }
void ifft2InPlace(array&, double) { THROW_UNBUILT; }
void ifft3InPlace(array&, double) { THROW_UNBUILT; }
array ifft(const array&, dim_t) { THROW_UNBUILT; }
array ifft2(const array&, dim_t, dim_t) { THROW_UNBUILT; }
array ifft3(const array&, dim_t, dim_t, dim_t) { THROW_UNBUILT; }
array idft(const array&, double, dim4) { THROW_UNBUILT; }
array idft(const array&, dim4) { THROW_UNBUILT; }
array idft(const array&) { THROW_UNBUILT; }
template <int rank>
array fftR2C(const array&, const dim4&, double) {
    THROW_UNBUILT;
}
template <int rank>
array fftR2C(const array&, double) {
    THROW_UNBUILT;
}
template <int rank>
array fftC2R(const array&, bool, double) {
    THROW_UNBUILT;
}
array convolve(const array&, const array&, convMode, convDomain) { THROW_UNBUILT; }
array convolve(const array&, const array&, const array&, convMode) { THROW_UNBUILT; }
array convolve1(const array&, const array&, convMode, convDomain) { THROW_UNBUILT; }
array convolve2(const array&, const array&, convMode, convDomain) { THROW_UNBUILT; }
array convolve2NN(const array&, const array&, dim4, dim4, dim4) { THROW_UNBUILT; }
array convolve3(const array&, const array&, convMode, convDomain) { THROW_UNBUILT; }
array fftConvolve(const array&, const array&, convMode) { THROW_UNBUILT; }
array fftConvolve1(const array&, const array&, convMode) { THROW_UNBUILT; }
array fftConvolve2(const array&, const array&, convMode) { THROW_UNBUILT; }
array fftConvolve3(const array&, const array&, convMode) { THROW_UNBUILT; }
array fir(const array&, const array&) { THROW_UNBUILT; }
array iir(const array&, const array&, const array&) { THROW_UNBUILT; }
array medfilt(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
array medfilt1(const array&, dim_t, borderType) { THROW_UNBUILT; }
array medfilt2(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
void setFFTPlanCacheSize(size_t) { THROW_UNBUILT; }

#define INSTANTIATE(rank)                                                 \
    template AFAPI array fftR2C<rank>(const array&, const dim4&, double); \
    template AFAPI array fftR2C<rank>(const array&, double);              \
    template AFAPI array fftC2R<rank>(const array&, bool, double);
INSTANTIATE(1)
INSTANTIATE(2)
INSTANTIATE(3)

}  // namespace af
