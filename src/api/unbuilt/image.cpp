#include <af/array.h>
#include <af/image.h>

#include "api/arguments.hpp"
#include "api/unbuilt/unbuilt.hpp"

[[gnu::weak]] af_err af_gradient(af_array*, af_array*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_load_image(af_array*, const char*, bool) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_save_image(const char*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_load_image_memory(af_array*, const void*) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_save_image_memory(void**, af_array, af_image_format) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_delete_image_memory(void*) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_load_image_native(af_array*, const char*) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_save_image_native(const char*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_resize(af_array*, af_array, dim_t, dim_t, af_interp_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_transform(af_array*, af_array, af_array, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_transform_v2(af_array*, af_array, af_array, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_transform_coordinates(af_array*, af_array, float, float) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_rotate(af_array*, af_array, float, bool, af_interp_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_translate(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_scale(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_skew(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_histogram(af_array*, af_array, unsigned, double, double) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_dilate(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_dilate3(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_erode(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_erode3(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_bilateral(af_array*, af_array, float, float, bool) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_mean_shift(af_array*, af_array, float, float, unsigned, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_minfilt(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_maxfilt(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_regions(af_array*, af_array, af_connectivity, af_dtype) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_sobel_operator(af_array*, af_array*, af_array, unsigned) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_rgb2gray(af_array*, af_array, float, float, float) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_gray2rgb(af_array*, af_array, float, float, float) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_hist_equal(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_gaussian_kernel(af_array*, int, int, double, double) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_hsv2rgb(af_array*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_rgb2hsv(af_array*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_color_space(af_array*, af_array, af_cspace_t, af_cspace_t) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_unwrap(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_wrap(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t,
                             bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_wrap_v2(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t,
                                bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_sat(af_array*, af_array) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_ycbcr2rgb(af_array*, af_array, af_ycc_std) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_rgb2ycbcr(af_array*, af_array, af_ycc_std) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_moments(af_array*, af_array, af_moment_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_moments_all(double*, af_array, af_moment_type) { return UNBUILT_ERROR; }
[[gnu::weak]] af_err af_canny(af_array*, af_array, af_canny_threshold, float, float, unsigned, bool) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_anisotropic_diffusion(af_array*, af_array, float, float, unsigned, af_flux_function,
                                              af_diffusion_eq) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_iterative_deconv(af_array*, af_array, af_array, unsigned, float,
                                         af_iterative_deconv_algo) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_inverse_deconv(af_array*, af_array, af_array, float, af_inverse_deconv_algo) {
    return UNBUILT_ERROR;
}
[[gnu::weak]] af_err af_confidence_cc(af_array*, af_array, af_array, af_array, unsigned, unsigned, int,
                                      double) {
    return UNBUILT_ERROR;
}

[[gnu::weak]] af_err af_is_image_io_available(bool* out) {
    return kiln::api::guard(__func__, [&] { *kiln::api::required(out, "out") = false; });
}

namespace af {

[[gnu::weak]] void grad(array&, array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array loadImage(const char*, bool) { THROW_UNBUILT; }
[[gnu::weak]] void saveImage(const char*, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array loadImageMem(const void*) { THROW_UNBUILT; }
[[gnu::weak]] void* saveImageMem(const array&, imageFormat) { THROW_UNBUILT; }
[[gnu::weak]] void deleteImageMem(void*) { THROW_UNBUILT; }
[[gnu::weak]] array loadImageNative(const char*) { THROW_UNBUILT; }
[[gnu::weak]] void saveImageNative(const char*, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array resize(const array&, dim_t, dim_t, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array resize(float, float, const array&, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array resize(float, const array&, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array rotate(const array&, float, bool, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array transform(const array&, const array&, dim_t, dim_t, interpType, bool) { THROW_UNBUILT; }
[[gnu::weak]] array transformCoordinates(const array&, float, float) { THROW_UNBUILT; }
[[gnu::weak]] array translate(const array&, float, float, dim_t, dim_t, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array scale(const array&, float, float, dim_t, dim_t, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array skew(const array&, float, float, dim_t, dim_t, bool, interpType) { THROW_UNBUILT; }
[[gnu::weak]] array bilateral(const array&, float, float, bool) { THROW_UNBUILT; }
[[gnu::weak]] array histogram(const array&, unsigned, double, double) { THROW_UNBUILT; }
[[gnu::weak]] array histogram(const array&, unsigned) { THROW_UNBUILT; }
[[gnu::weak]] array meanShift(const array&, float, float, unsigned, bool) { THROW_UNBUILT; }
[[gnu::weak]] array minfilt(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
[[gnu::weak]] array maxfilt(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
[[gnu::weak]] array dilate(const array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array dilate3(const array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array erode(const array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array erode3(const array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array regions(const array&, connectivity, dtype) { THROW_UNBUILT; }
[[gnu::weak]] void sobel(array&, array&, const array&, unsigned) { THROW_UNBUILT; }
[[gnu::weak]] array sobel(const array&, unsigned, bool) { THROW_UNBUILT; }
[[gnu::weak]] array rgb2gray(const array&, float, float, float) { THROW_UNBUILT; }
[[gnu::weak]] array gray2rgb(const array&, float, float, float) { THROW_UNBUILT; }
[[gnu::weak]] array histEqual(const array&, const array&) { THROW_UNBUILT; }
[[gnu::weak]] array gaussianKernel(int, int, double, double) { THROW_UNBUILT; }
[[gnu::weak]] array hsv2rgb(const array&) { THROW_UNBUILT; }
[[gnu::weak]] array rgb2hsv(const array&) { THROW_UNBUILT; }
[[gnu::weak]] array colorSpace(const array&, CSpace, CSpace) { THROW_UNBUILT; }
[[gnu::weak]] array unwrap(const array&, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) { THROW_UNBUILT; }
[[gnu::weak]] array wrap(const array&, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) {
    THROW_UNBUILT;
}
[[gnu::weak]] array sat(const array&) { THROW_UNBUILT; }
[[gnu::weak]] array ycbcr2rgb(const array&, YCCStd) { THROW_UNBUILT; }
[[gnu::weak]] array rgb2ycbcr(const array&, YCCStd) { THROW_UNBUILT; }
[[gnu::weak]] void moments(double*, const array&, momentType) { THROW_UNBUILT; }
[[gnu::weak]] array moments(const array&, momentType) { THROW_UNBUILT; }
[[gnu::weak]] array canny(const array&, cannyThreshold, float, float, unsigned, bool) { THROW_UNBUILT; }
[[gnu::weak]] array anisotropicDiffusion(const array&, float, float, unsigned, fluxFunction, diffusionEq) {
    THROW_UNBUILT;
}
[[gnu::weak]] array iterativeDeconv(const array&, const array&, unsigned, float, iterativeDeconvAlgo) {
    THROW_UNBUILT;
}
[[gnu::weak]] array inverseDeconv(const array&, const array&, float, inverseDeconvAlgo) { THROW_UNBUILT; }
[[gnu::weak]] array confidenceCC(const array&, const array&, unsigned, unsigned, int, double) {
    THROW_UNBUILT;
}
[[gnu::weak]] array confidenceCC(const array&, const array&, const array&, unsigned, unsigned, int, double) {
    THROW_UNBUILT;
}
[[gnu::weak]] array confidenceCC(const array&, size_t, const unsigned*, const unsigned*, unsigned, unsigned,
                                 int, double) {
    THROW_UNBUILT;
}

[[gnu::weak]] bool isImageIOAvailable() { return false; }

}  // namespace af
