// Element-wise functions.
#pragma once

#include <af/defines.h>

KILN_BEGIN_C

// Two operands. They are promoted to the higher type. `batch` lets axes of extent 1 stretch; the first six
// always do.
AFAPI af_err af_add(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_sub(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_mul(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_div(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_minof(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_maxof(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_pow(af_array* out, af_array lhs, af_array rhs, bool batch);
/// The `lhs`-th root of `rhs`.
AFAPI af_err af_root(af_array* out, af_array lhs, af_array rhs, bool batch);
/// Has the sign of `lhs`.
AFAPI af_err af_mod(af_array* out, af_array lhs, af_array rhs, bool batch);
/// For floating point, the IEEE remainder.
AFAPI af_err af_rem(af_array* out, af_array lhs, af_array rhs, bool batch);

AFAPI af_err af_atan2(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_hypot(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_clamp(af_array* out, af_array in, af_array lo, af_array hi, bool batch);

// Comparisons and logic. These give b8. Complex numbers are ordered by magnitude.
AFAPI af_err af_eq(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_neq(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_lt(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_le(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_gt(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_ge(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_and(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_or(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_not(af_array* out, af_array in);
AFAPI af_err af_iszero(af_array* out, af_array in);
AFAPI af_err af_isinf(af_array* out, af_array in);
AFAPI af_err af_isnan(af_array* out, af_array in);

// Bits, of integers and b8.
AFAPI af_err af_bitand(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitor(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitxor(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitshiftl(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitshiftr(af_array* out, af_array lhs, af_array rhs, bool batch);
AFAPI af_err af_bitnot(af_array* out, af_array in);

// Types and complex numbers.
/// Refuses to drop an imaginary part.
AFAPI af_err af_cast(af_array* out, af_array in, af_dtype type);
/// A complex array from real parts, or from real and imaginary ones.
AFAPI af_err af_cplx(af_array* out, af_array in);
AFAPI af_err af_cplx2(af_array* out, af_array real, af_array imag, bool batch);

AFAPI af_err af_real(af_array* out, af_array in);
AFAPI af_err af_imag(af_array* out, af_array in);
AFAPI af_err af_conjg(af_array* out, af_array in);
AFAPI af_err af_arg(af_array* out, af_array in);
/// 2 to the power of `in`, in the type of `in`.
AFAPI af_err af_pow2(af_array* out, af_array in);

// Maths functions. These give f32 for integers.
AFAPI af_err af_abs(af_array* out, af_array in);
/// 1 where `in` is negative, else 0.
AFAPI af_err af_sign(af_array* out, af_array in);

AFAPI af_err af_round(af_array* out, af_array in);
AFAPI af_err af_trunc(af_array* out, af_array in);
AFAPI af_err af_floor(af_array* out, af_array in);
AFAPI af_err af_ceil(af_array* out, af_array in);
AFAPI af_err af_sqrt(af_array* out, af_array in);
AFAPI af_err af_rsqrt(af_array* out, af_array in);
AFAPI af_err af_cbrt(af_array* out, af_array in);
AFAPI af_err af_exp(af_array* out, af_array in);
AFAPI af_err af_expm1(af_array* out, af_array in);
AFAPI af_err af_log(af_array* out, af_array in);
AFAPI af_err af_log1p(af_array* out, af_array in);
AFAPI af_err af_log2(af_array* out, af_array in);
AFAPI af_err af_log10(af_array* out, af_array in);
AFAPI af_err af_sigmoid(af_array* out, af_array in);
AFAPI af_err af_erf(af_array* out, af_array in);
AFAPI af_err af_erfc(af_array* out, af_array in);
AFAPI af_err af_factorial(af_array* out, af_array in);
AFAPI af_err af_tgamma(af_array* out, af_array in);
AFAPI af_err af_lgamma(af_array* out, af_array in);
AFAPI af_err af_sin(af_array* out, af_array in);
AFAPI af_err af_cos(af_array* out, af_array in);
AFAPI af_err af_tan(af_array* out, af_array in);
AFAPI af_err af_asin(af_array* out, af_array in);
AFAPI af_err af_acos(af_array* out, af_array in);
AFAPI af_err af_atan(af_array* out, af_array in);
AFAPI af_err af_sinh(af_array* out, af_array in);
AFAPI af_err af_cosh(af_array* out, af_array in);
AFAPI af_err af_tanh(af_array* out, af_array in);
AFAPI af_err af_asinh(af_array* out, af_array in);
AFAPI af_err af_acosh(af_array* out, af_array in);
AFAPI af_err af_atanh(af_array* out, af_array in);

KILN_END_C

#ifdef __cplusplus
namespace af {

// Two operands in C++. Arrays are promoted to the higher type, and a scalar is first converted to the type of
// the array. Only `min` and `max` stretch axes of extent 1 outside a `gfor`.
/// The lesser, or the greater, of each pair. NaN is skipped.
AFAPI array min(const array& lhs, const array& rhs);
AFAPI array min(const array& lhs, double rhs);
AFAPI array min(double lhs, const array& rhs);
AFAPI array max(const array& lhs, const array& rhs);
AFAPI array max(const array& lhs, double rhs);
AFAPI array max(double lhs, const array& rhs);
/// What is left after a division that truncates, so it has the sign of `lhs`.
AFAPI array mod(const array& lhs, const array& rhs);
AFAPI array mod(const array& lhs, double rhs);
AFAPI array mod(double lhs, const array& rhs);
/// For floating point, the IEEE remainder: what is left after a division that rounds to nearest.
AFAPI array rem(const array& lhs, const array& rhs);
AFAPI array rem(const array& lhs, double rhs);
AFAPI array rem(double lhs, const array& rhs);
/// The angle of the point whose y is `lhs` and whose x is `rhs`, from -pi to pi.
AFAPI array atan2(const array& lhs, const array& rhs);
AFAPI array atan2(const array& lhs, double rhs);
AFAPI array atan2(double lhs, const array& rhs);
/// sqrt(lhs^2 + rhs^2), with no overflow on the way.
AFAPI array hypot(const array& lhs, const array& rhs);
AFAPI array hypot(const array& lhs, double rhs);
AFAPI array hypot(double lhs, const array& rhs);

AFAPI array pow(const array& base, const array& exponent);
AFAPI array pow(const array& base, double exponent);
AFAPI array pow(double base, const array& exponent);
AFAPI array root(const array& nth_root, const array& value);
AFAPI array root(const array& nth_root, double value);
AFAPI array root(double nth_root, const array& value);
/// c64 if the parts promote to f64, else c32.
AFAPI array complex(const array& real_, const array& imag_);
AFAPI array complex(const array& real_, double imag_);
AFAPI array complex(double real_, const array& imag_);

/// `in`, but at least `lo` and at most `hi`.
AFAPI array clamp(const array& in, const array& lo, const array& hi);
AFAPI array clamp(const array& in, const array& lo, double hi);
AFAPI array clamp(const array& in, double lo, const array& hi);
AFAPI array clamp(const array& in, double lo, double hi);

// Tests and complex numbers in C++.
/// These give b8.
AFAPI array iszero(const array& in);
AFAPI array isInf(const array& in);
AFAPI array isNaN(const array& in);
/// With imaginary parts of 0.
AFAPI array complex(const array& in);

AFAPI array real(const array& in);
AFAPI array imag(const array& in);
/// The complex conjugate.
AFAPI array conjg(const array& in);
/// The angle of a complex number, from -pi to pi; 0 for a real array.
AFAPI array arg(const array& in);

// Maths functions in C++. All but `pow2` give f32 for integers. Angles are in radians.
/// 2 to the power of `in`, in the type of `in`.
AFAPI array pow2(const array& in);
/// The magnitude, which is real.
AFAPI array abs(const array& in);
/// 1 where `in` is negative, else 0.
AFAPI array sign(const array& in);
/// Halves go away from zero.
AFAPI array round(const array& in);

AFAPI array trunc(const array& in);
AFAPI array floor(const array& in);
AFAPI array ceil(const array& in);
AFAPI array sqrt(const array& in);
/// 1 / sqrt(in).
AFAPI array rsqrt(const array& in);
/// The cube root.
AFAPI array cbrt(const array& in);

AFAPI array exp(const array& in);
/// exp(in) - 1, accurate near 0.
AFAPI array expm1(const array& in);
/// The natural logarithm.
AFAPI array log(const array& in);
/// log(1 + in), accurate near 0.
AFAPI array log1p(const array& in);

AFAPI array log2(const array& in);
AFAPI array log10(const array& in);
/// 1 / (1 + exp(-in)).
AFAPI array sigmoid(const array& in);
/// The error function, and its complement, 1 - erf(in).
AFAPI array erf(const array& in);
AFAPI array erfc(const array& in);
/// tgamma(in + 1).
AFAPI array factorial(const array& in);
/// The gamma function, and the logarithm of its magnitude.
AFAPI array tgamma(const array& in);
AFAPI array lgamma(const array& in);

AFAPI array sin(const array& in);
AFAPI array cos(const array& in);
AFAPI array tan(const array& in);
AFAPI array asin(const array& in);
AFAPI array acos(const array& in);
AFAPI array atan(const array& in);
AFAPI array sinh(const array& in);
AFAPI array cosh(const array& in);
AFAPI array tanh(const array& in);
AFAPI array asinh(const array& in);
AFAPI array acosh(const array& in);
AFAPI array atanh(const array& in);

}  // namespace af
#endif
