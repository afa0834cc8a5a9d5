// The vector forms for NEON. SLEEF's libsleefgnuabi has these names too, but its build does not save the
// registers that the vector calling convention promises to, and so corrupts the loops that call it.
#include "backend/cpu/engine/vector_math.hpp"

#if defined(KILN_VECTOR_MATH) && defined(__aarch64__)

#include <arm_neon.h>
#include <sleef.h>

namespace {

/// SLEEF's f64 exp overflows a little early, and its tan loses the least subnormal. So libm is asked again
/// for any result that is infinite or zero.
float64x2_t mended(float64x2_t result, float64x2_t x, double (*scalar)(double)) {
    if (std::isinf(result[0]) || result[0] == 0) result[0] = scalar(x[0]);
    if (std::isinf(result[1]) || result[1] == 0) result[1] = scalar(x[1]);
    return result;
}

}  // namespace

#define KILN_FORM extern "C" __attribute__((aarch64_vector_pcs))
#define KILN_UNARY(name, suffix)                                                                     \
    KILN_FORM float32x4_t _ZGVnN4v_##name##f(float32x4_t x) { return Sleef_##name##f4_##suffix(x); } \
    KILN_FORM float64x2_t _ZGVnN2v_##name(float64x2_t x) {                                           \
        return mended(Sleef_##name##d2_##suffix(x), x, name);                                        \
    }
#define KILN_BINARY(name, suffix)                                             \
    KILN_FORM float32x4_t _ZGVnN4vv_##name##f(float32x4_t a, float32x4_t b) { \
        return Sleef_##name##f4_##suffix(a, b);                               \
    }                                                                         \
    KILN_FORM float64x2_t _ZGVnN2vv_##name(float64x2_t a, float64x2_t b) {    \
        return Sleef_##name##d2_##suffix(a, b);                               \
    }

KILN_SLEEF_FUNCTIONS(KILN_UNARY, KILN_BINARY)

#endif
