// Result codes, element types, options and the array handle.
#pragma once

#include <af/compilers.h>
#include <af/version.h>
#include <stdbool.h>
#include <stdlib.h>

#ifndef AF_API_VERSION
#define AF_API_VERSION AF_API_VERSION_CURRENT
#endif

#define AFAPI __attribute__((visibility("default")))
#define AF_DEPRECATED(msg) __attribute__((deprecated(msg)))
#define SIZE_T_FRMT_SPECIFIER "%zu"
#define AF_MAX_DIMS 4

#ifdef __cplusplus
#define KILN_BEGIN_C extern "C" {
#define KILN_END_C }
#define KILN_ANY_INT : int
#else
#define KILN_ANY_INT
#define KILN_BEGIN_C
#define KILN_END_C
#endif

/// An extent, a position or a count of elements.
typedef long long dim_t;

typedef AF_DEPRECATED("use long long") long long intl;
typedef AF_DEPRECATED("use unsigned long long") unsigned long long uintl;

/// A handle on an array. Release each one once, with af_release_array.
typedef void* af_array;

/// What every C function returns. After a failure its outputs are untouched, and af_get_last_error says why.
typedef enum {
    AF_SUCCESS = 0,
    AF_ERR_NO_MEM = 101,
    AF_ERR_DRIVER = 102,
    AF_ERR_RUNTIME = 103,
    AF_ERR_INVALID_ARRAY = 201,
    AF_ERR_ARG = 202,
    AF_ERR_SIZE = 203,
    AF_ERR_TYPE = 204,
    AF_ERR_DIFF_TYPE = 205,
    AF_ERR_BATCH = 207,
    AF_ERR_DEVICE = 208,
    AF_ERR_NOT_SUPPORTED = 301,
    AF_ERR_NOT_CONFIGURED = 302,
    AF_ERR_NONFREE = 303,
    AF_ERR_NO_DBL = 401,
    AF_ERR_NO_GFX = 402,
    AF_ERR_NO_HALF = 403,
    AF_ERR_LOAD_LIB = 501,
    AF_ERR_LOAD_SYM = 502,
    AF_ERR_ARR_BKND_MISMATCH = 503,
    AF_ERR_INTERNAL = 998,
    AF_ERR_UNKNOWN = 999
} af_err;

/// f: floating point, s: signed, u: unsigned, with their bits. c32 and c64 are pairs of f32 and f64; b8 is a
/// char. kiln/precision.h adds three, which are no enumerators, so that a switch over these stays complete.
typedef enum KILN_ANY_INT { f32, c32, f64, c64, b8, s32, u32, u8, s64, u64, s16, u16, f16, s8 } af_dtype;

/// Where a pointer's memory is.
typedef enum { afDevice, afHost } af_source;

/// Bits, so that a set of backends fits an int.
typedef enum {
    AF_BACKEND_DEFAULT = 0,
    AF_BACKEND_CPU = 1,
    AF_BACKEND_CUDA = 2,
    AF_BACKEND_OPENCL = 4,
    AF_BACKEND_ONEAPI = 8
} af_backend;

/// How to read a matrix: transposed, conjugated, or as one of a known structure.
typedef enum {
    AF_MAT_NONE = 0,
    AF_MAT_TRANS = 1,
    AF_MAT_CTRANS = 2,
    AF_MAT_CONJ = 4,
    AF_MAT_UPPER = 32,
    AF_MAT_LOWER = 64,
    AF_MAT_DIAG_UNIT = 128,
    AF_MAT_SYM = 512,
    AF_MAT_POSDEF = 1024,
    AF_MAT_ORTHOG = 2048,
    AF_MAT_TRI_DIAG = 4096,
    AF_MAT_BLOCK_DIAG = 8192
} af_mat_prop;

/// For af::norm. VECTOR: of all elements. MATRIX_1 and MATRIX_INF: the largest sum of magnitudes in a column,
/// and in a row. MATRIX_2: the largest singular value. MATRIX_L_PQ: the q-norm of the columns' p-norms.
typedef enum {
    AF_NORM_VECTOR_1,
    AF_NORM_VECTOR_INF,
    AF_NORM_VECTOR_2,
    AF_NORM_VECTOR_P,
    AF_NORM_MATRIX_1,
    AF_NORM_MATRIX_INF,
    AF_NORM_MATRIX_2,
    AF_NORM_MATRIX_L_PQ,
    AF_NORM_EUCLID = AF_NORM_VECTOR_2
} af_norm_type;

/// How a scan or a scatter combines two values.
typedef enum { AF_BINARY_ADD = 0, AF_BINARY_MUL = 1, AF_BINARY_MIN = 2, AF_BINARY_MAX = 3 } af_binary_op;

/// A matrix's layout: dense, compressed rows, compressed columns, or a row and a column for each entry.
typedef enum { AF_STORAGE_DENSE = 0, AF_STORAGE_CSR = 1, AF_STORAGE_CSC = 2, AF_STORAGE_COO = 3 } af_storage;

/// The generator of a random engine.
typedef enum {
    AF_RANDOM_ENGINE_PHILOX_4X32_10 = 100,
    AF_RANDOM_ENGINE_THREEFRY_2X32_16 = 200,
    AF_RANDOM_ENGINE_MERSENNE_GP11213 = 300,
    AF_RANDOM_ENGINE_PHILOX = AF_RANDOM_ENGINE_PHILOX_4X32_10,
    AF_RANDOM_ENGINE_THREEFRY = AF_RANDOM_ENGINE_THREEFRY_2X32_16,
    AF_RANDOM_ENGINE_MERSENNE = AF_RANDOM_ENGINE_MERSENNE_GP11213,
    AF_RANDOM_ENGINE_DEFAULT = AF_RANDOM_ENGINE_PHILOX
} af_random_engine_type;

/// Whether af::topk takes the least or the greatest, as by default. Equal values always keep their order.
typedef enum {
    AF_TOPK_DEFAULT = 0,
    AF_TOPK_MIN = 1,
    AF_TOPK_MAX = 2,
    AF_TOPK_STABLE = 4,
    AF_TOPK_STABLE_MIN = AF_TOPK_STABLE | AF_TOPK_MIN,
    AF_TOPK_STABLE_MAX = AF_TOPK_STABLE | AF_TOPK_MAX
} af_topk_function;

/// SAMPLE divides by N - 1, and the others by N.
typedef enum { AF_VARIANCE_DEFAULT = 0, AF_VARIANCE_SAMPLE = 1, AF_VARIANCE_POPULATION = 2 } af_var_bias;

/// How to read between samples. See af_approx1.
typedef enum {
    AF_INTERP_NEAREST,
    AF_INTERP_LINEAR,
    AF_INTERP_BILINEAR,
    AF_INTERP_CUBIC,
    AF_INTERP_LOWER,
    AF_INTERP_LINEAR_COSINE,
    AF_INTERP_BILINEAR_COSINE,
    AF_INTERP_BICUBIC,
    AF_INTERP_CUBIC_SPLINE,
    AF_INTERP_BICUBIC_SPLINE
} af_interp_type;

/// What lies beyond an edge: zeros, a mirror image, the last element, or the other end. The mirror repeats
/// the last element, except in median filters.
typedef enum { AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC } af_border_type;

/// A convolution has the size of its signal, or with EXPAND every place where the two overlap.
typedef enum { AF_CONV_DEFAULT, AF_CONV_EXPAND } af_conv_mode;

/// Whether a convolution is summed directly or by FFT. AUTO goes by the filter's size.
typedef enum { AF_CONV_AUTO, AF_CONV_SPATIAL, AF_CONV_FREQ } af_conv_domain;

/// Which gradient af::convolve2GradientNN gives. DATA, the default, is that of the signal.
typedef enum {
    AF_CONV_GRADIENT_DEFAULT = 0,
    AF_CONV_GRADIENT_FILTER = 1,
    AF_CONV_GRADIENT_DATA = 2,
    AF_CONV_GRADIENT_BIAS = 3
} af_conv_gradient_type;

/// Whether pixels touch by their sides alone, or by their corners too.
typedef enum { AF_CONNECTIVITY_4 = 4, AF_CONNECTIVITY_8 = 8 } af_connectivity;

/// A measure of difference or likeness. See af_match_template.
typedef enum { AF_SAD, AF_ZSAD, AF_LSAD, AF_SSD, AF_ZSSD, AF_LSSD, AF_NCC, AF_ZNCC, AF_SHD } af_match_type;

/// The ITU-R BT standard that defines YCbCr.
typedef enum { AF_YCC_601 = 601, AF_YCC_709 = 709, AF_YCC_2020 = 2020 } af_ycc_std;

/// A colour space.
typedef enum { AF_GRAY, AF_RGB, AF_HSV, AF_YCbCr } af_cspace_t;

/// For af::saveImageMem. Kiln has BMP, JPEG, PNG and PPM.
typedef enum {
    AF_FIF_BMP = 0,
    AF_FIF_ICO = 1,
    AF_FIF_JPEG = 2,
    AF_FIF_JNG = 3,
    AF_FIF_PNG = 13,
    AF_FIF_PPM = 14,
    AF_FIF_PPMRAW = 15,
    AF_FIF_TIFF = 18,
    AF_FIF_PSD = 20,
    AF_FIF_HDR = 26,
    AF_FIF_EXR = 29,
    AF_FIF_JP2 = 31,
    AF_FIF_RAW = 34
} af_image_format;

/// Bits that choose an image's moments. See af_moments.
typedef enum {
    AF_MOMENT_M00 = 1,
    AF_MOMENT_M01 = 2,
    AF_MOMENT_M10 = 4,
    AF_MOMENT_M11 = 8,
    AF_MOMENT_FIRST_ORDER = AF_MOMENT_M00 | AF_MOMENT_M01 | AF_MOMENT_M10 | AF_MOMENT_M11
} af_moment_type;

/// See af_homography.
typedef enum { AF_HOMOGRAPHY_RANSAC = 0, AF_HOMOGRAPHY_LMEDS = 1 } af_homography_type;

/// See af_canny.
typedef enum { AF_CANNY_THRESHOLD_MANUAL = 0, AF_CANNY_THRESHOLD_AUTO_OTSU = 1 } af_canny_threshold;

/// See af_anisotropic_diffusion.
typedef enum { AF_FLUX_DEFAULT = 0, AF_FLUX_QUADRATIC = 1, AF_FLUX_EXPONENTIAL = 2 } af_flux_function;

/// See af_anisotropic_diffusion.
typedef enum { AF_DIFFUSION_DEFAULT = 0, AF_DIFFUSION_GRAD = 1, AF_DIFFUSION_MCDE = 2 } af_diffusion_eq;

/// See af_iterative_deconv.
typedef enum {
    AF_ITERATIVE_DECONV_DEFAULT = 0,
    AF_ITERATIVE_DECONV_LANDWEBER = 1,
    AF_ITERATIVE_DECONV_RICHARDSONLUCY = 2
} af_iterative_deconv_algo;

/// See af_inverse_deconv.
typedef enum { AF_INVERSE_DECONV_DEFAULT = 0, AF_INVERSE_DECONV_TIKHONOV = 1 } af_inverse_deconv_algo;

typedef enum {
    AF_COLORMAP_DEFAULT,
    AF_COLORMAP_SPECTRUM,
    AF_COLORMAP_COLORS,
    AF_COLORMAP_RED,
    AF_COLORMAP_MOOD,
    AF_COLORMAP_HEAT,
    AF_COLORMAP_BLUE,
    AF_COLORMAP_INFERNO,
    AF_COLORMAP_MAGMA,
    AF_COLORMAP_PLASMA,
    AF_COLORMAP_VIRIDIS
} af_colormap;

typedef enum {
    AF_MARKER_NONE,
    AF_MARKER_POINT,
    AF_MARKER_CIRCLE,
    AF_MARKER_SQUARE,
    AF_MARKER_TRIANGLE,
    AF_MARKER_CROSS,
    AF_MARKER_PLUS,
    AF_MARKER_STAR
} af_marker_type;

typedef enum { AF_ID = 0 } af_someenum_t;

#ifdef __cplusplus
namespace af {

class array;
class dim4;

using dtype = af_dtype;
using source = af_source;
using Backend = af_backend;
using matProp = af_mat_prop;
using trans = af_mat_prop;
using normType = af_norm_type;
using binaryOp = af_binary_op;
using storage = af_storage;
using randomEngineType = af_random_engine_type;
using topkFunction = af_topk_function;
using varBias = af_var_bias;
using interpType = af_interp_type;
using borderType = af_border_type;
using convMode = af_conv_mode;
using convDomain = af_conv_domain;
using convGradientType = af_conv_gradient_type;
using connectivity = af_connectivity;
using matchType = af_match_type;
using YCCStd = af_ycc_std;
using CSpace = af_cspace_t;
using imageFormat = af_image_format;
using momentType = af_moment_type;
using cannyThreshold = af_canny_threshold;
using fluxFunction = af_flux_function;
using diffusionEq = af_diffusion_eq;
using iterativeDeconvAlgo = af_iterative_deconv_algo;
using inverseDeconvAlgo = af_inverse_deconv_algo;
using ColorMap = af_colormap;
using markerType = af_marker_type;
using SomeEnum = af_someenum_t;

}  // namespace af
#endif
