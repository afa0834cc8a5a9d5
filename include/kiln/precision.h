// Types narrower than f16, and matrix products for tensor cores. See docs/precision.md.
#pragma once

#include <af/array.h>
#include <af/defines.h>

/// The upper half of an f32.
#define KILN_BF16 ((af_dtype)64)
/// One byte. It has no infinity: what is larger than 448 becomes 448.
#define KILN_F8E4M3 ((af_dtype)65)
/// The upper half of an f16.
#define KILN_F8E5M2 ((af_dtype)66)
/// As the type of a result: the one that the function would choose.
#define KILN_DEFAULT_TYPE ((af_dtype)-1)

typedef enum {
    KILN_ACTIVATION_NONE = 0,
    KILN_ACTIVATION_RELU = 1,
    /// In its form with tanh.
    KILN_ACTIVATION_GELU = 2,
    KILN_ACTIVATION_SIGMOID = 3,
    KILN_ACTIVATION_TANH = 4
} kiln_activation;

KILN_BEGIN_C

/// See kiln::linear. `bias`, `scale_a` and `scale_b` may be null.
AFAPI af_err kiln_linear(af_array* out, af_array a, af_array b, af_array bias, kiln_activation activation,
                         af_mat_prop form_a, af_mat_prop form_b, double scale, af_array scale_a,
                         af_array scale_b, af_dtype type, bool tf32);

KILN_END_C

#ifdef __cplusplus

namespace kiln {

/// Types for `array::as` and the like. See KILN_BF16, KILN_F8E4M3 and KILN_F8E5M2.
constexpr af::dtype bf16 = KILN_BF16;
constexpr af::dtype f8e4m3 = KILN_F8E4M3;
constexpr af::dtype f8e5m2 = KILN_F8E5M2;

/// What kiln::linear takes beside its operands.
struct LinearOptions {
    /// AF_MAT_NONE or AF_MAT_TRANS.
    af::matProp formA = AF_MAT_NONE;
    af::matProp formB = AF_MAT_NONE;
    /// Multiplies the product.
    double scale = 1;
    /// Empty, or one more factor each, as an array of one element: what fp8 operands were divided by.
    af::array scaleA = af::array();
    af::array scaleB = af::array();
    /// Of the result. The default is the operands' promoted type, or bf16 if both are fp8.
    af::dtype type = KILN_DEFAULT_TYPE;
    /// Lets a GPU round f32 operands to 11 bits, for its tensor cores.
    bool tf32 = false;
};

/// activation(scale * a * b + bias), summed in f32, or in f64 if an operand is that, and rounded once. The
/// operands are real floating-point matrices, or batches of them as in af::matmul. `bias` is empty or
/// stretches to the result; it is usually a column. It is first rounded to the result's type, if that is f16
/// or bf16.
AFAPI af::array linear(const af::array& a, const af::array& b, const af::array& bias = af::array(),
                       kiln_activation activation = KILN_ACTIVATION_NONE,
                       const LinearOptions& options = LinearOptions());

}  // namespace kiln
#endif
