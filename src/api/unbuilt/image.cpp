#include <af/array.h>
#include <af/image.h>

#include "api/arguments.hpp"
#include "api/unbuilt/unbuilt.hpp"

af_err af_gradient(af_array*, af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_load_image(af_array*, const char*, bool) { return UNBUILT_ERROR; }
af_err af_save_image(const char*, af_array) { return UNBUILT_ERROR; }
af_err af_load_image_memory(af_array*, const void*) { return UNBUILT_ERROR; }
af_err af_save_image_memory(void**, af_array, af_image_format) { return UNBUILT_ERROR; }
af_err af_delete_image_memory(void*) { return UNBUILT_ERROR; }
af_err af_load_image_native(af_array*, const char*) { return UNBUILT_ERROR; }
af_err af_save_image_native(const char*, af_array) { return UNBUILT_ERROR; }
af_err af_resize(af_array*, af_array, dim_t, dim_t, af_interp_type) { return UNBUILT_ERROR; }
af_err af_transform(af_array*, af_array, af_array, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
af_err af_transform_v2(af_array*, af_array, af_array, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
af_err af_transform_coordinates(af_array*, af_array, float, float) { return UNBUILT_ERROR; }
af_err af_rotate(af_array*, af_array, float, bool, af_interp_type) { return UNBUILT_ERROR; }
af_err af_translate(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type) { return UNBUILT_ERROR; }
af_err af_scale(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type) { return UNBUILT_ERROR; }
af_err af_skew(af_array*, af_array, float, float, dim_t, dim_t, af_interp_type, bool) {
    return UNBUILT_ERROR;
}
af_err af_histogram(af_array*, af_array, unsigned, double, double) { return UNBUILT_ERROR; }
af_err af_dilate(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_dilate3(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_erode(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_erode3(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_bilateral(af_array*, af_array, float, float, bool) { return UNBUILT_ERROR; }
af_err af_mean_shift(af_array*, af_array, float, float, unsigned, bool) { return UNBUILT_ERROR; }
af_err af_minfilt(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
af_err af_maxfilt(af_array*, af_array, dim_t, dim_t, af_border_type) { return UNBUILT_ERROR; }
af_err af_regions(af_array*, af_array, af_connectivity, af_dtype) { return UNBUILT_ERROR; }
af_err af_sobel_operator(af_array*, af_array*, af_array, unsigned) { return UNBUILT_ERROR; }
af_err af_rgb2gray(af_array*, af_array, float, float, float) { return UNBUILT_ERROR; }
af_err af_gray2rgb(af_array*, af_array, float, float, float) { return UNBUILT_ERROR; }
af_err af_hist_equal(af_array*, af_array, af_array) { return UNBUILT_ERROR; }
af_err af_gaussian_kernel(af_array*, int, int, double, double) { return UNBUILT_ERROR; }
af_err af_hsv2rgb(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_rgb2hsv(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_color_space(af_array*, af_array, af_cspace_t, af_cspace_t) { return UNBUILT_ERROR; }
af_err af_unwrap(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) {
    return UNBUILT_ERROR;
}
af_err af_wrap(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) {
    return UNBUILT_ERROR;
}
af_err af_wrap_v2(af_array*, af_array, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) {
    return UNBUILT_ERROR;
}
af_err af_sat(af_array*, af_array) { return UNBUILT_ERROR; }
af_err af_ycbcr2rgb(af_array*, af_array, af_ycc_std) { return UNBUILT_ERROR; }
af_err af_rgb2ycbcr(af_array*, af_array, af_ycc_std) { return UNBUILT_ERROR; }
af_err af_moments(af_array*, af_array, af_moment_type) { return UNBUILT_ERROR; }
af_err af_moments_all(double*, af_array, af_moment_type) { return UNBUILT_ERROR; }
af_err af_canny(af_array*, af_array, af_canny_threshold, float, float, unsigned, bool) {
    return UNBUILT_ERROR;
}
af_err af_anisotropic_diffusion(af_array*, af_array, float, float, unsigned, af_flux_function,
                                af_diffusion_eq) {
    return UNBUILT_ERROR;
}
af_err af_iterative_deconv(af_array*, af_array, af_array, unsigned, float, af_iterative_deconv_algo) {
    return UNBUILT_ERROR;
}
af_err af_inverse_deconv(af_array*, af_array, af_array, float, af_inverse_deconv_algo) {
    return UNBUILT_ERROR;
}
af_err af_confidence_cc(af_array*, af_array, af_array, af_array, unsigned, unsigned, int, double) {
    return UNBUILT_ERROR;
}

af_err af_is_image_io_available(bool* out) {
    return kiln::api::guard(__func__, [&] { *kiln::api::required(out, "out") = false; });
}

namespace af {

void grad(array&, array&, const array&) { THROW_UNBUILT; }
array loadImage(const char*, bool) { THROW_UNBUILT; }
void saveImage(const char*, const array&) { THROW_UNBUILT; }
array loadImageMem(const void*) { THROW_UNBUILT; }
void* saveImageMem(const array&, imageFormat) { THROW_UNBUILT; }
void deleteImageMem(void*) { THROW_UNBUILT; }
array loadImageNative(const char*) { THROW_UNBUILT; }
void saveImageNative(const char*, const array&) { THROW_UNBUILT; }
array resize(const array&, dim_t, dim_t, interpType) { THROW_UNBUILT; }
array resize(float, float, const array&, interpType) { THROW_UNBUILT; }
array resize(float, const array&, interpType) { THROW_UNBUILT; }
array rotate(const array&, float, bool, interpType) { THROW_UNBUILT; }
array transform(const array&, const array&, dim_t, dim_t, interpType, bool) { THROW_UNBUILT; }
array transformCoordinates(const array&, float, float) { THROW_UNBUILT; }
array translate(const array&, float, float, dim_t, dim_t, interpType) { THROW_UNBUILT; }
array scale(const array&, float, float, dim_t, dim_t, interpType) { THROW_UNBUILT; }
array skew(const array&, float, float, dim_t, dim_t, bool, interpType) { THROW_UNBUILT; }
array bilateral(const array&, float, float, bool) { THROW_UNBUILT; }
array histogram(const array&, unsigned, double, double) { THROW_UNBUILT; }
array histogram(const array&, unsigned) { THROW_UNBUILT; }
array meanShift(const array&, float, float, unsigned, bool) { THROW_UNBUILT; }
array minfilt(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
array maxfilt(const array&, dim_t, dim_t, borderType) { THROW_UNBUILT; }
array dilate(const array&, const array&) { THROW_UNBUILT; }
array dilate3(const array&, const array&) { THROW_UNBUILT; }
array erode(const array&, const array&) { THROW_UNBUILT; }
array erode3(const array&, const array&) { THROW_UNBUILT; }
array regions(const array&, connectivity, dtype) { THROW_UNBUILT; }
void sobel(array&, array&, const array&, unsigned) { THROW_UNBUILT; }
array sobel(const array&, unsigned, bool) { THROW_UNBUILT; }
array rgb2gray(const array&, float, float, float) { THROW_UNBUILT; }
array gray2rgb(const array&, float, float, float) { THROW_UNBUILT; }
array histEqual(const array&, const array&) { THROW_UNBUILT; }
array gaussianKernel(int, int, double, double) { THROW_UNBUILT; }
array hsv2rgb(const array&) { THROW_UNBUILT; }
array rgb2hsv(const array&) { THROW_UNBUILT; }
array colorSpace(const array&, CSpace, CSpace) { THROW_UNBUILT; }
array unwrap(const array&, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) { THROW_UNBUILT; }
array wrap(const array&, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, dim_t, bool) { THROW_UNBUILT; }
array sat(const array&) { THROW_UNBUILT; }
array ycbcr2rgb(const array&, YCCStd) { THROW_UNBUILT; }
array rgb2ycbcr(const array&, YCCStd) { THROW_UNBUILT; }
void moments(double*, const array&, momentType) { THROW_UNBUILT; }
array moments(const array&, momentType) { THROW_UNBUILT; }
array canny(const array&, cannyThreshold, float, float, unsigned, bool) { THROW_UNBUILT; }
array anisotropicDiffusion(const array&, float, float, unsigned, fluxFunction, diffusionEq) { THROW_UNBUILT; }
array iterativeDeconv(const array&, const array&, unsigned, float, iterativeDeconvAlgo) { THROW_UNBUILT; }
array inverseDeconv(const array&, const array&, float, inverseDeconvAlgo) { THROW_UNBUILT; }
array confidenceCC(const array&, const array&, unsigned, unsigned, int, double) { THROW_UNBUILT; }
array confidenceCC(const array&, const array&, const array&, unsigned, unsigned, int, double) {
    THROW_UNBUILT;
}
array confidenceCC(const array&, size_t, const unsigned*, const unsigned*, unsigned, unsigned, int, double) {
    THROW_UNBUILT;
}

bool isImageIOAvailable() { return false; }

}  // namespace af
