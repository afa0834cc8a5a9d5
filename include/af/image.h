// Image processing. An image has its rows along axis 0 and its columns along axis 1. Each plane of axes 2 and
// 3 is taken by itself, except that the channels of a colour lie along axis 2. Pixels may have any real type;
// a result that weighs them is f32, or f64 for types of 64 bits, unless its function says otherwise.
#pragma once

#include <af/defines.h>
#include <af/features.h>

KILN_BEGIN_C

// Files: PNG, JPEG, BMP, PGM and PPM. An image is turned upright as its Exif block says. A missing or damaged
// file gives AF_ERR_RUNTIME, and another format AF_ERR_NOT_SUPPORTED.

/// f32, in which white is 255, or 65535 if the file has more than 8 bits. One grey channel, or with `isColor`
/// red, green, blue and, if the file has it, alpha.
AFAPI af_err af_load_image(af_array* out, const char* filename, bool isColor);
/// 8 bits of 1, 3 or 4 channels, in the format of the extension. White is 1 if every value is below 2, 255 if
/// below 510, and else 65535. What lies beyond black or white is clipped, and NaN is black; a value of 131070
/// or more is an error.
AFAPI af_err af_save_image(const char* filename, af_array in);
/// f32, with the image's own channels. `ptr` must come from af_save_image_memory.
AFAPI af_err af_load_image_memory(af_array* out, const void* ptr);
/// As af_save_image. Free the result with af_delete_image_memory.
AFAPI af_err af_save_image_memory(void** ptr, af_array in, af_image_format format);

AFAPI af_err af_delete_image_memory(void* ptr);
/// u8 or u16, with the file's own channels: 1, 3 or 4.
AFAPI af_err af_load_image_native(af_array* out, const char* filename);
/// Writes u8, or u16 to PNG, PGM or PPM, without scaling it.
AFAPI af_err af_save_image_native(const char* filename, af_array in);
/// Whether Kiln was built with libpng and libjpeg. If not, these functions give AF_ERR_NOT_CONFIGURED.
AFAPI af_err af_is_image_io_available(bool* out);

// Geometry.
/// Gives each plane `odim0` rows and `odim1` columns. Pixel i is read at exactly i times the old extent over
/// the new one, and the last pixel repeats beyond the edge. Nothing is smoothed before shrinking.
///
/// Here and below, `method` is AF_INTERP_NEAREST, LOWER, BILINEAR, BILINEAR_COSINE, BICUBIC or
/// BICUBIC_SPLINE, as in af_approx2. The result has the type of `in`; integers are truncated, and kept in
/// their range.
AFAPI af_err af_resize(af_array* out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method);
/// Pixel (i, j) is read at (i, j, 1) times `transform`, which is 3x2, or 3x3 with a last column that divides
/// the others; f32 or f64. If `inverse` is false, the matrix is inverted first. A place outside `in` gives 0,
/// and for AF_INTERP_NEAREST so does the second half of the last pixel. Along axes 2 and 3, an extent of 1 in
/// either array stretches. If `odim0` or `odim1` is 0, both are those of `in`.
AFAPI af_err af_transform(af_array* out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                          af_interp_type method, bool inverse);
/// Unless `*out` is null, writes into that array, as af_gemm does.
AFAPI af_err af_transform_v2(af_array* out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                             af_interp_type method, bool inverse);
/// Where the 3x3 `tf` takes the corners (0, 0), (0, d0), (d1, d0) and (d1, 0), one in each row of a 4x2
/// array.
AFAPI af_err af_transform_coordinates(af_array* out, af_array tf, float d0, float d1);
/// Turns anticlockwise about the centre by `theta` radians. Without `crop`, the result grows to hold the
/// corners. The matrix is rounded to three decimals, which makes quarter turns exact, but may move a pixel
/// by 1/2000 of the rows plus the columns; af_transform does not round.
AFAPI af_err af_rotate(af_array* out, af_array in, float theta, bool crop, af_interp_type method);
/// Pixel (i, j) is read at (i + trans0, j + trans1). Extents and edges are as in af_transform.
AFAPI af_err af_translate(af_array* out, af_array in, float trans0, float trans1, dim_t odim0, dim_t odim1,
                          af_interp_type method);
/// Pixel (i, j) is read at (i / scale0, j / scale1). If an extent is 0 the factors give both, and if a factor
/// is 0 the extents give both. Edges are as in af_transform, so af_resize is the better way to enlarge.
AFAPI af_err af_scale(af_array* out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                      af_interp_type method);
/// With a = tan(skew0) and b = tan(skew1), pixel (i, j) is read at (i + b j, a i + j). With `inverse`, that
/// is divided by 1 - a b, and if a or b is 0 they trade places. Extents and edges are as in af_transform.
AFAPI af_err af_skew(af_array* out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
                     af_interp_type method, bool inverse);
/// Copies each `wx` by `wy` patch of a plane into a column, or a row. Patches begin `sx` and `sy` apart,
/// along axis 0 first, in the plane with `px` and `py` zeros on each side, which are fewer than the window.
AFAPI af_err af_unwrap(af_array* out, af_array in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px, dim_t py,
                       bool is_column);
/// Puts the patches of af_unwrap back into `ox` by `oy` planes, and adds them where they overlap.
AFAPI af_err af_wrap(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy,
                     dim_t px, dim_t py, bool is_column);
/// Unless `*out` is null, writes into that array, as af_gemm does.
AFAPI af_err af_wrap_v2(af_array* out, af_array in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx,
                        dim_t sy, dim_t px, dim_t py, bool is_column);

// Colour.
/// The weighted sum of the three channels.
AFAPI af_err af_rgb2gray(af_array* out, af_array in, float rPercent, float gPercent, float bPercent);
/// Three channels, each the one of `in` times its factor. If all are 1, the type stays.
AFAPI af_err af_gray2rgb(af_array* out, af_array in, float rFactor, float gFactor, float bFactor);
/// Hue counts in turns from red, and saturation runs from 0 to 1. These two take floating-point pixels.
AFAPI af_err af_hsv2rgb(af_array* out, af_array in);
AFAPI af_err af_rgb2hsv(af_array* out, af_array in);
/// Between any two spaces, through RGB, with the defaults of the C++ functions.
AFAPI af_err af_color_space(af_array* out, af_array image, af_cspace_t to, af_cspace_t from);
/// RGB runs from 0 to 1, Y from 16 to 235, and Cb and Cr from 16 to 240. These two take floating-point
/// pixels.
AFAPI af_err af_ycbcr2rgb(af_array* out, af_array in, af_ycc_std standard);
AFAPI af_err af_rgb2ycbcr(af_array* out, af_array in, af_ycc_std standard);

// Histograms, sums and regions.
/// A u32 column for each plane, of counts in `nbins` equal bins from `minval` to `maxval`. Values beyond
/// those go to the outer bins, and NaN is not counted.
AFAPI af_err af_histogram(af_array* out, af_array in, unsigned nbins, double minval, double maxval);
/// Numbers the connected groups of pixels that are not zero: from 1 in each plane, in the order in which they
/// begin in memory. The rest is 0. Any real type will do for `in`, and for `ty` if it can hold the count.
AFAPI af_err af_regions(af_array* out, af_array in, af_connectivity connectivity, af_dtype ty);
/// Replaces each pixel, taken as the number of a bin of the vector `hist`, by the share of all counts after
/// the first bin that lie up to there, times the last bin's number. The result has the type of `in`.
AFAPI af_err af_hist_equal(af_array* out, af_array in, af_array hist);
/// Each element is the sum of its plane up to its own row and column, in the type of af_accum; b8 gives s32.
AFAPI af_err af_sat(af_array* out, af_array in);
/// An f32 column for each plane, with the moments that are flagged, in this order: the sum of the pixels
/// (M00), and the same weighted by the row (M01), by the column (M10) and by both (M11). `in` is real.
AFAPI af_err af_moments(af_array* out, af_array in, af_moment_type moment);
/// The same for one plane, on the host, and not rounded to f32 if `in` has 64 bits.
AFAPI af_err af_moments_all(double* out, af_array in, af_moment_type moment);
/// Grows a region over the 8-connected pixels of one image that lie within `multiplier` standard deviations
/// of a mean, or between that and a seed's value. The statistics are at first those of the pixels within
/// `radius` of the seeds, and then up to `iter` times those of the region. `seedx` has the seeds' rows and
/// `seedy` their columns. The result has the type of `in`, and is 0 outside the region.
AFAPI af_err af_confidence_cc(af_array* out, af_array in, af_array seedx, af_array seedy, unsigned radius,
                              unsigned multiplier, int iter, double segmented_value);

// Filters.
/// Central differences along axis 0 (`dx`) and axis 1, and one-sided ones at the edges. `in` may be complex.
AFAPI af_err af_gradient(af_array* dx, af_array* dy, af_array in);
/// The greatest, or for erosion the least, pixel under the elements of `mask` that are above 0. The mask is
/// not flipped, and its centre is at half its extents, rounded down. NaN and what lies outside take no part;
/// with nothing left, a pixel gets the least or the greatest value of its type. The forms that end in 3 take
/// a mask of three axes. A mask from af_constant is quick at any size.
AFAPI af_err af_dilate(af_array* out, af_array in, af_array mask);
AFAPI af_err af_dilate3(af_array* out, af_array in, af_array mask);
AFAPI af_err af_erode(af_array* out, af_array in, af_array mask);
AFAPI af_err af_erode3(af_array* out, af_array in, af_array mask);
/// The mean of the pixels up to 1.5 `spatial_sigma` away along each axis (at least 1), with Gaussian weights
/// for their distance and for their difference in value. The border repeats, and each plane is filtered by
/// itself: `isColor` only refuses a lone column. `spatial_sigma` is at most 64. A pixel that is not finite
/// makes NaN of all whose window holds it. Gives f64 for 64-bit types, else f32.
AFAPI af_err af_bilateral(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                          bool isColor);
/// Moves each pixel's window, which is that of af_bilateral, and its value to the mean of the pixels in the
/// window that are within `chromatic_sigma` of the value: `iter` times, or until the window rests. With
/// `is_color`, a value is the 3 planes of axis 2. The result has the type of `in`; integers are truncated.
AFAPI af_err af_mean_shift(af_array* out, af_array in, float spatial_sigma, float chromatic_sigma,
                           unsigned iter, bool is_color);
/// As af_erode and af_dilate with a mask of ones. What lies outside takes no part, whichever of AF_PAD_ZERO,
/// AF_PAD_SYM and AF_PAD_CLAMP_TO_EDGE is given.
AFAPI af_err af_minfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
AFAPI af_err af_maxfilt(af_array* out, af_array in, dim_t wind_length, dim_t wind_width,
                        af_border_type edge_pad);
/// Derivatives along axis 0 (`dx`) and axis 1, with the image mirrored at its edges. `ker_size` is 3.
/// Integers give s32, or s64 if they have 64 bits.
AFAPI af_err af_sobel_operator(af_array* dx, af_array* dy, af_array img, unsigned ker_size);
/// f32 weights that add up to 1. A sigma of 0 stands for a quarter of its extent.
AFAPI af_err af_gaussian_kernel(af_array* out, int rows, int cols, double sigma_r, double sigma_c);
/// A b8 image of thin edges. It smooths by a 5 x 5 Gaussian with zeros beyond the border, so a light image
/// has an edge there too, and keeps the ridges of Sobel's gradient that reach the low threshold and are
/// connected to one that reaches the high. Manual thresholds are shares of the strongest ridge of all planes.
/// Otsu's method finds the high one for each plane, and the low one is then a share of that. `is_fast` adds
/// the derivatives' magnitudes. `in` is at least 5 x 5, and `sobel_window` is 3.
AFAPI af_err af_canny(af_array* out, af_array in, af_canny_threshold threshold_type,
                      float low_threshold_ratio, float high_threshold_ratio, unsigned sobel_window,
                      bool is_fast);
/// Takes `iterations` steps of Perona and Malik's diffusion, or of Whitaker and Xue's (AF_DIFFUSION_MCDE).
/// A slope s conducts by exp(-x) or 1 / (1 + x), where x = s^2 / (2 conductance^2 m) and m is the mean s^2 of
/// all planes. Nothing crosses the border. `timestep` is not limited: 0.125 is usual, and large ones diverge.
/// Gives f64 for 64-bit types, else f32.
AFAPI af_err af_anisotropic_diffusion(af_array* out, af_array in, float timestep, float conductance,
                                      unsigned iterations, af_flux_function fftype,
                                      af_diffusion_eq diffusion_kind);
/// Undoes a convolution with `ker`, starting from `in`, whose border repeats. Landweber's method, the
/// default, takes the same time for any number of steps, and converges if `relax_factor` is below 2 for a
/// `ker` that is not negative and adds up to 1. Richardson and Lucy's ignores the factor, and needs pixels
/// that are not negative. Axes 2 and 3 are a batch, and stretch. One NaN or infinity spoils its whole plane.
/// Gives f64 for 64-bit types, else f32.
AFAPI af_err af_iterative_deconv(af_array* out, af_array in, af_array ker, unsigned iterations,
                                 float relax_factor, af_iterative_deconv_algo algo);
/// The same in one step, by Tikhonov's filter conj(P) / (|P|^2 + gamma), where P is the spectrum of `psf`.
AFAPI af_err af_inverse_deconv(af_array* out, af_array in, af_array psf, float gamma,
                               af_inverse_deconv_algo algo);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Files in C++.
/// An f32 image, grey or in colour, in which white is 255 for a file of 8 bits. See af_load_image.
AFAPI array loadImage(const char* filename, bool is_color = false);
/// Writes 8 bits in the format of the extension, scaled as af_save_image says.
AFAPI void saveImage(const char* filename, const array& in);
/// Decodes what `saveImageMem` has returned.
AFAPI array loadImageMem(const void* ptr);
/// Encodes into memory, which `deleteImageMem` frees.
AFAPI void* saveImageMem(const array& in, imageFormat format = AF_FIF_PNG);
AFAPI void deleteImageMem(void* ptr);
/// u8 or u16, with the file's own channels, and no scaling either way.
AFAPI array loadImageNative(const char* filename);
AFAPI void saveImageNative(const char* filename, const array& in);
/// Whether Kiln was built with libpng and libjpeg.
AFAPI bool isImageIOAvailable();

// Geometry in C++.
/// Gives each plane `odim0` rows and `odim1` columns. See af_resize.
AFAPI array resize(const array& in, dim_t odim0, dim_t odim1, interpType method = AF_INTERP_NEAREST);
/// By factors. The extents are multiplied in f32, and rounded down.
AFAPI array resize(float scale0, float scale1, const array& in, interpType method = AF_INTERP_NEAREST);
AFAPI array resize(float scale, const array& in, interpType method = AF_INTERP_NEAREST);
/// Turns anticlockwise about the centre by `theta` radians. See af_rotate.
AFAPI array rotate(const array& in, float theta, bool crop = true, interpType method = AF_INTERP_NEAREST);
/// Warps by an affine (3x2) or projective (3x3) matrix. See af_transform.
AFAPI array transform(const array& in, const array& transform, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST, bool inverse = true);
/// Where a 3x3 matrix takes an image's four corners. See af_transform_coordinates.
AFAPI array transformCoordinates(const array& tf, float d0, float d1);
/// Pixel (i, j) is read at (i + trans0, j + trans1). See af_translate.
AFAPI array translate(const array& in, float trans0, float trans1, dim_t odim0 = 0, dim_t odim1 = 0,
                      interpType method = AF_INTERP_NEAREST);
/// Pixel (i, j) is read at (i / scale0, j / scale1). See af_scale.
AFAPI array scale(const array& in, float scale0, float scale1, dim_t odim0 = 0, dim_t odim1 = 0,
                  interpType method = AF_INTERP_NEAREST);
/// Shears by two angles, in radians. See af_skew.
AFAPI array skew(const array& in, float skew0, float skew1, dim_t odim0 = 0, dim_t odim1 = 0,
                 bool inverse = true, interpType method = AF_INTERP_NEAREST);
/// Copies each `wx` by `wy` patch into a column, or a row. See af_unwrap.
AFAPI array unwrap(const array& in, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0, dim_t py = 0,
                   bool is_column = true);
/// Puts such patches back, and adds them where they overlap. See af_wrap.
AFAPI array wrap(const array& in, dim_t ox, dim_t oy, dim_t wx, dim_t wy, dim_t sx, dim_t sy, dim_t px = 0,
                 dim_t py = 0, bool is_column = true);

// Colour in C++.
/// The weighted sum of the three channels.
AFAPI array rgb2gray(const array& in, float rPercent = 0.2126F, float gPercent = 0.7152F,
                     float bPercent = 0.0722F);
/// Three channels, each the one of `in` times its factor.
AFAPI array gray2rgb(const array& in, float rFactor = 1.0, float gFactor = 1.0, float bFactor = 1.0);
/// For floating-point pixels. Hue counts in turns from red, and saturation runs from 0 to 1.
AFAPI array hsv2rgb(const array& in);
AFAPI array rgb2hsv(const array& in);
/// Between any two spaces, through RGB.
AFAPI array colorSpace(const array& image, CSpace to, CSpace from);
/// For floating-point pixels. RGB runs from 0 to 1, Y from 16 to 235, and Cb and Cr from 16 to 240.
AFAPI array ycbcr2rgb(const array& in, YCCStd standard = AF_YCC_601);
AFAPI array rgb2ycbcr(const array& in, YCCStd standard = AF_YCC_601);

// Histograms, sums and regions in C++.
/// A u32 column for each plane, of counts in equal bins. Values beyond the limits go to the outer bins.
AFAPI array histogram(const array& in, unsigned nbins, double minval, double maxval);
/// From the least finite value of all planes to the greatest.
AFAPI array histogram(const array& in, unsigned nbins);
/// Numbers the connected groups of pixels that are not zero, from 1. See af_regions.
AFAPI array regions(const array& in, connectivity neighbours = AF_CONNECTIVITY_4, dtype type = f32);
/// Spreads the pixels' values evenly, given their histogram. See af_hist_equal.
AFAPI array histEqual(const array& in, const array& hist);
/// The summed-area table: each element is the sum of its plane up to its own row and column.
AFAPI array sat(const array& in);
/// The sum of the pixels, and their sums weighted by position: on the host for one plane, or as a column for
/// each. See af_moments.
AFAPI void moments(double* out, const array& in, momentType moment = AF_MOMENT_FIRST_ORDER);
AFAPI array moments(const array& in, momentType moment = AF_MOMENT_FIRST_ORDER);
/// Grows a region of like pixels from seeds; see af_confidence_cc. `seeds` has a row for each seed: its row,
/// and then its column.
AFAPI array confidenceCC(const array& in, const array& seeds, unsigned radius, unsigned multiplier, int iter,
                         double segmentedValue);
/// The same, with the seeds' rows in `seedx` and their columns in `seedy`.
AFAPI array confidenceCC(const array& in, const array& seedx, const array& seedy, unsigned radius,
                         unsigned multiplier, int iter, double segmentedValue);
AFAPI array confidenceCC(const array& in, size_t num_seeds, const unsigned* seedx, const unsigned* seedy,
                         unsigned radius, unsigned multiplier, int iter, double segmentedValue);

// Filters in C++.
/// Central differences along axis 0 (`dx`) and axis 1, and one-sided ones at the edges.
AFAPI void grad(array& dx, array& dy, const array& in);
/// A Gaussian blur that spares edges. See af_bilateral.
AFAPI array bilateral(const array& in, float spatial_sigma, float chromatic_sigma, bool is_color = false);
/// Moves each value to the mean of the like pixels near it, `iter` times. See af_mean_shift.
AFAPI array meanShift(const array& in, float spatial_sigma, float chromatic_sigma, unsigned iter,
                      bool is_color = false);
/// The least, or the greatest, pixel in a window. What lies outside takes no part.
AFAPI array minfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
AFAPI array maxfilt(const array& in, dim_t wind_length = 3, dim_t wind_width = 3,
                    borderType edge_pad = AF_PAD_ZERO);
/// The greatest pixel under `mask`, which has two axes, or three. See af_dilate.
AFAPI array dilate(const array& in, const array& mask);
AFAPI array dilate3(const array& in, const array& mask);
/// The least pixel under `mask`, which has two axes, or three. See af_erode.
AFAPI array erode(const array& in, const array& mask);
AFAPI array erode3(const array& in, const array& mask);
/// Derivatives along axis 0 (`dx`) and axis 1. `ker_size` is 3. See af_sobel_operator.
AFAPI void sobel(array& dx, array& dy, const array& img, unsigned ker_size = 3);
/// The length of the gradient, or with `isFast` the sum of its parts' magnitudes.
AFAPI array sobel(const array& img, unsigned ker_size = 3, bool isFast = false);
/// f32 weights that add up to 1. A sigma of 0 stands for a quarter of its extent.
AFAPI array gaussianKernel(int rows, int cols, double sig_r = 0, double sig_c = 0);
/// A b8 image of thin edges. See af_canny.
AFAPI array canny(const array& in, cannyThreshold thresholdType, float lowThresholdRatio,
                  float highThresholdRatio, unsigned sobelWindow = 3, bool isFast = false);
/// Smooths within regions, and little across their edges. See af_anisotropic_diffusion.
AFAPI array anisotropicDiffusion(const array& in, float timestep, float conductance, unsigned iterations,
                                 fluxFunction fftype = AF_FLUX_EXPONENTIAL,
                                 diffusionEq diffusionKind = AF_DIFFUSION_GRAD);
/// Undoes a blur by `ker`, in steps. See af_iterative_deconv.
AFAPI array iterativeDeconv(const array& in, const array& ker, unsigned iterations, float relaxFactor,
                            iterativeDeconvAlgo algo);
/// Undoes a blur by `psf` at once; `gamma` damps the noise. See af_inverse_deconv.
AFAPI array inverseDeconv(const array& in, const array& psf, float gamma, inverseDeconvAlgo algo);

}  // namespace af
#endif
