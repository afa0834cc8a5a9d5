// Image processing. Not built yet: each function gives AF_ERR_NOT_SUPPORTED, but for the query whether image
// files are available, which says no.
#pragma once

#include <af/defines.h>
#include <af/features.h>

KILN_BEGIN_C

// Files.
AFAPI af_err af_load_image(af_array* out, const char* filename, bool isColor);
AFAPI af_err af_save_image(const char* filename, af_array in);
AFAPI af_err af_load_image_memory(af_array* out, const void* ptr);
AFAPI af_err af_save_image_memory(void** ptr, af_array in, af_image_format format);
AFAPI af_err af_delete_image_memory(void* ptr);
AFAPI af_err af_load_image_native(af_array* out, const char* filename);
AFAPI af_err af_save_image_native(const char* filename, af_array in);
AFAPI af_err af_is_image_io_available(bool* out);

// Geometry.
AFAPI af_err af_resize(af_array* out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method);
AFAPI af_err af_transform(af_array* out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                          af_interp_type method, bool inverse);
AFAPI af_err af_transform_v2(af_array* out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                             af_interp_type method, bool inverse);
AFAPI af_err af_transform_coordinates(af_array* out, af_array tf, float d0, float d1);
AFAPI af_err af_rotate(af_array* out, af_array in, float theta, bool crop, af_interp_type method);
AFAPI af_err af_translate(af_array* out, af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1,
                          af_interp_type method);
AFAPI af_err af_scale(af_array* out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                      af_interp_type method);
AFAPI af_err af_skew(af_array* out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
                     af_interp_type method, bool inverse);
AFAPI af_err af_unwrap(af_array* out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
                       bool is_column);
AFAPI af_err af_wrap(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                     dim_t px, dim_t py, bool is_column);
AFAPI af_err af_wrap_v2(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                        dim_t sy, dim_t px, dim_t py, bool is_column);

// Colour.
AFAPI af_err af_rgb2gray(af_array* out, af_array in, float rPercent, float gPercent, float bPercent);
AFAPI af_err af_gray2rgb(af_array* out, af_array in, float rFactor, float gFactor, float bFactor);
AFAPI af_err af_hsv2rgb(af_array* out, af_array in);
AFAPI af_err af_rgb2hsv(af_array* out, af_array in);
AFAPI af_err af_color_space(af_array* out, af_array image, af_cspace_t to, af_cspace_t from);
AFAPI af_err af_ycbcr2rgb(af_array* out, af_array in, af_ycc_std standard);
AFAPI af_err af_rgb2ycbcr(af_array* out, af_array in, af_ycc_std standard);

// Histograms, sums and regions.
AFAPI af_err af_histogram(af_array* out, af_array in, unsigned nbins, double minval, double maxval);
AFAPI af_err af_regions(af_array* out, af_array in, af_connectivity connectivity, af_dtype ty);
AFAPI af_err af_hist_equal(af_array* out, af_array in, af_array hist);
AFAPI af_err af_sat(af_array* out, af_array in);
AFAPI af_err af_moments(af_array* out, af_array in, af_moment_type moment);
AFAPI af_err af_moments_all(double* out, af_array in, af_moment_type moment);
AFAPI af_err af_confidence_cc(af_array* out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                              unsigned multiplier, int iter, double segmented_value);

// Filters.
AFAPI af_err af_gradient(af_array* dx, af_array* dy, af_array in);
AFAPI af_err af_dilate(af_array* out, af_array in, af_array mask);
AFAPI af_err af_dilate3(af_array* out, af_array in, af_array mask);
AFAPI af_err af_erode(af_array* out, af_array in, af_array mask);
AFAPI af_err af_erode3(af_array* out, af_array in, af_array mask);
AFAPI af_err af_bilateral(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                          bool isColor);
AFAPI af_err af_mean_shift(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                           unsigned iter, bool is_color);
AFAPI af_err af_minfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
AFAPI af_err af_maxfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
AFAPI af_err af_sobel_operator(af_array* dx, af_array* dy, af_array img, unsigned ker_size);
AFAPI af_err af_gaussian_kernel(af_array* out, int rows, int cols, double sigma_r, double sigma_c);
AFAPI af_err af_canny(af_array* out, af_array in, af_canny_threshold threshold_type,
                      float low_threshold_ratio, float high_threshold_ratio, unsigned sobel_window,
                      bool is_fast);
AFAPI af_err af_anisotropic_diffusion(af_array* out, af_array in, float timestep, float conductance,
                                      unsigned iterations, af_flux_function fftype,
                                      af_diffusion_eq diffusion_kind);
AFAPI af_err af_iterative_deconv(af_array* out, af_array in, af_array ker, unsigned iterations,
                                 float relax_factor, af_iterative_deconv_algo algo);
AFAPI af_err af_inverse_deconv(af_array* out, af_array in, af_array psf, float gamma,
                               af_inverse_deconv_algo algo);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Files.
AFAPI array loadImage(const char* filename, bool is_color = false);
AFAPI void saveImage(const char* filename, const array& in);
AFAPI array loadImageMem(const void* ptr);
AFAPI void* saveImageMem(const array& in, imageFormat format = AF_FIF_PNG);
AFAPI void deleteImageMem(void* ptr);
AFAPI array loadImageNative(const char* filename);
AFAPI void saveImageNative(const char* filename, const array& in);
AFAPI bool isImageIOAvailable();

// Geometry.
AFAPI array resize(const array& in, dim_t odim0, dim_t odim1, interpType method = AF_INTERP_NEAREST);
AFAPI array resize(float scale0, float scale1, const array& in, interpType method = AF_INTERP_NEAREST);
AFAPI array resize(float scale, const array& in, interpType method = AF_INTERP_NEAREST);
AFAPI array rotate(const array& in, float theta, bool crop = true, interpType method = AF_INTERP_NEAREST);
AFAPI array transform(const array& in, const array& transform, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST, bool inverse = true);
AFAPI array transformCoordinates(const array& tf, float d0, float d1);
AFAPI array translate(const array& in, float trans0, float trans1, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST);
AFAPI array scale(const array& in, float scale0, float scale1, dim_t odim0 = 0, dim_t odim1 = 0,
                  interpType method = AF_INTERP_NEAREST);
AFAPI array skew(const array& in, float skew0, float skew1, dim_t odim0 = 0, dim_t odim1 = 0,
                 bool inverse = true, interpType method = AF_INTERP_NEAREST);
AFAPI array unwrap(const array& in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0, dim_t py = 0,
                   bool is_column = true);
AFAPI array wrap(const array& in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0,
                 dim_t py = 0, bool is_column = true);

// Colour.
AFAPI array rgb2gray(const array& in, float rPercent = 0.2126F, float gPercent = 0.7152F,
                     float bPercent = 0.0722F);
AFAPI array gray2rgb(const array& in, float rFactor = 1.0, float gFactor = 1.0, float bFactor = 1.0);
AFAPI array hsv2rgb(const array& in);
AFAPI array rgb2hsv(const array& in);
AFAPI array colorSpace(const array& image, CSpace to, CSpace from);
AFAPI array ycbcr2rgb(const array& in, YCCStd standard = AF_YCC_601);
AFAPI array rgb2ycbcr(const array& in, YCCStd standard = AF_YCC_601);

// Histograms, sums and regions.
AFAPI array histogram(const array& in, unsigned nbins, double minval, double maxval);
AFAPI array histogram(const array& in, unsigned nbins);
AFAPI array regions(const array& in, connectivity neighbours = AF_CONNECTIVITY_4, dtype type = f32);
AFAPI array histEqual(const array& in, const array& hist);
AFAPI array sat(const array& in);
AFAPI void moments(double* out, const array& in, momentType moment = AF_MOMENT_FIRST_ORDER);
AFAPI array moments(const array& in, momentType moment = AF_MOMENT_FIRST_ORDER);
AFAPI array confidenceCC(const array& in, const array& seeds, unsigned radius, unsigned multiplier, int iter,
                         double segmentedValue);
AFAPI array confidenceCC(const array& in, const array& seedx, const array& seedy, unsigned radius,
                         unsigned multiplier, int iter, double segmentedValue);
AFAPI array confidenceCC(const array& in, size_t num_seeds, const unsigned* seedx, const unsigned* seedy,
                         unsigned radius, unsigned multiplier, int iter, double segmentedValue);

// Filters.
AFAPI void grad(array& dx, array& dy, const array& in);
AFAPI array bilateral(const array& in, float spatial_sigma, float chromatic_sigma, bool is_color = false);
AFAPI array meanShift(const array& in, float spatial_sigma, float chromatic_sigma, unsigned iter,
                      bool is_color = false);
AFAPI array minfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
AFAPI array maxfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
AFAPI array dilate(const array& in, const array& mask);
AFAPI array dilate3(const array& in, const array& mask);
AFAPI array erode(const array& in, const array& mask);
AFAPI array erode3(const array& in, const array& mask);
AFAPI void sobel(array& dx, array& dy, const array& img, unsigned ker_size = 3);
AFAPI array sobel(const array& img, unsigned ker_size = 3, bool isFast = false);
AFAPI array gaussianKernel(int rows, int cols, double sig_r = 0, double sig_c = 0);
AFAPI array canny(const array& in, cannyThreshold thresholdType, float lowThresholdRatio,
                  float highThresholdRatio, unsigned sobelWindow = 3, bool isFast = false);
AFAPI array anisotropicDiffusion(const array& in, float timestep, float conductance, unsigned iterations,
                                 fluxFunction fftype = AF_FLUX_EXPONENTIAL,
                                 diffusionEq diffusionKind = AF_DIFFUSION_GRAD);
AFAPI array iterativeDeconv(const array& in, const array& ker, unsigned iterations, float relaxFactor,
                            iterativeDeconvAlgo algo);
AFAPI array inverseDeconv(const array& in, const array& psf, float gamma, inverseDeconvAlgo algo);

}  // namespace af
#endif
