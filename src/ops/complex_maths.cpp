#include "ops/complex_maths.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "ops/operators.hpp"

namespace kiln::ops {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

Array re(const Array& z) { return unary(Op::real, z); }
Array im(const Array& z) { return unary(Op::imag, z); }
Array abs(const Array& z) { return unary(Op::abs, z); }
Array exp(const Array& z) { return unary(Op::exp, z); }
Array log(const Array& z) { return unary(Op::log, z); }
Array sin(const Array& x) { return unary(Op::sin, x); }
Array cos(const Array& x) { return unary(Op::cos, x); }
Array complex(const Array& x, const Array& y) { return binary(Op::makeComplex, x, y); }

/// Part by part, since a complex product would turn an infinite part into NaN.
Array scaled(const Array& z, const auto& factor) { return complex(re(z) * factor, im(z) * factor); }

/// The constant term comes first.
Array polynomial(std::span<const double> coefficients, const Array& z) {
    Array sum = filledLike(z, coefficients.back());
    for (auto next = coefficients.rbegin() + 1; next != coefficients.rend(); ++next) sum = sum * z + *next;
    return sum;
}

Array log2(const Array& z) { return scaled(log(z), std::numbers::log2e); }
Array log10(const Array& z) { return scaled(log(z), std::numbers::log10e); }
Array rsqrt(const Array& z) { return 1 / unary(Op::sqrt, z); }

Array cbrt(const Array& z) {
    const Array overflows = unary(Op::isInf, abs(z));
    const Array radius =
        select(overflows, 2 * unary(Op::cbrt, abs(scaled(z, 0.125))), unary(Op::cbrt, abs(z)));
    const Array angle = unary(Op::arg, z) / 3;
    return complex(radius * cos(angle), select(!angle, angle, radius * sin(angle)));
}

Array expm1(const Array& z) {
    const Array power = exp(z);
    const Array halfSine = sin(im(z) / 2);
    const Array nearZero = unary(Op::expm1, re(z)) * cos(im(z)) - 2 * halfSine * halfSine;
    return complex(select(abs(re(z)) < 1, nearZero, re(power) - 1), im(power));
}

Array log1p(const Array& z) {
    const Array x = re(z);
    const Array y = im(z);
    const Array plain = log(complex(1 + x, y));
    return complex(select(abs(z) < 0.5, unary(Op::log1p, x * (2 + x) + y * y) / 2, re(plain)), im(plain));
}

Array sigmoid(const Array& z) {
    const Array isLeft = re(z) < 0;
    const Array small = exp(select(isLeft, z, -z));
    return replaced(small, !isLeft, 1) / (1 + small);
}

/// erfc in the right half-plane, by J. A. C. Weideman, "Computation of the Complex Error Function" (1994).
Array rightErfc(const Array& z) {
    constexpr int terms = 40;
    static const double width = std::sqrt(terms / std::numbers::sqrt2);
    // The Fourier coefficients of (width^2 + t^2) exp(-t^2), where t = width tan(angle / 2).
    static const auto coefficients = [] {
        constexpr int samples = 2 * terms;
        std::array<double, terms> all{};
        for (int n = 0; n < terms; ++n) {
            long double sum = 0;
            for (int k = 1 - samples; k < samples; ++k) {
                const long double angle = std::numbers::pi_v<long double> * k / samples;
                const long double t = width * std::tan(angle / 2);
                sum += (t * t + width * width) * std::exp(-t * t) * std::cos((n + 1) * angle);
            }
            all[n] = static_cast<double>(sum / samples);
        }
        return all;
    }();
    const Array gaussian = exp(complex((im(z) - re(z)) * (im(z) + re(z)), -2 * re(z) * im(z)));
    const Array inverse = 1 / (width + z);
    const Array factor = (polynomial(coefficients, (width - z) * inverse) * inverse + inv_sqrtpi) * inverse;
    return replaced(gaussian * factor, !gaussian, 0);
}

Array erfc(const Array& z) {
    const Array isLeft = re(z) < 0;
    const Array tail = rightErfc(select(isLeft, -z, z));
    return select(isLeft, 2 - tail, tail);
}

Array erf(const Array& z) {
    // Near 0, where 1 - erfc(z) cancels, Maclaurin's series takes over.
    constexpr auto series = [] {
        std::array<double, 12> all{};
        double numerator = 2 * inv_sqrtpi;
        for (int n = 0; double& coefficient : all) {
            coefficient = numerator / (2 * n + 1);
            numerator /= -++n;
        }
        return all;
    }();
    const Array value = select(abs(z) < 0.5, z * polynomial(series, z * z), 1 - erfc(z));
    return complex(select(!re(z), re(z), re(value)), im(value));
}

/// lgamma in the right half-plane: Stirling's series, taken far enough out to be exact in f64.
Array rightLogGamma(const Array& z) {
    constexpr std::array stirling{1. / 12,   -1. / 360,      1. / 1260, -1. / 1680,
                                  1. / 1188, -691. / 360360, 1. / 156,  -3617. / 122400};
    constexpr int steps = 8;
    const Array far = z + steps;
    const Array inverse = 1 / far;
    Array sum = (far - 0.5) * log(far) - far + std::log(2 * pi) / 2 +
                polynomial(stirling, inverse * inverse) * inverse;
    for (int step = 0; step < steps; ++step) sum = sum - log(z + step);
    return sum;
}

/// The branch that is continuous but for a cut along the negative real axis.
Array lgamma(const Array& z) {
    const Array x = re(z);
    const Array y = abs(im(z));
    const Array isLeft = x < 0.5;
    const Array right = rightLogGamma(select(isLeft, complex(1 - x, -y), complex(x, y)));
    // Euler's reflection, with the logarithm of 2 sin(pi z) in a form that has no jump above the axis.
    const Array turn = scaled(complex(-y, x - unary(Op::round, x)), 2 * pi);
    const Array logSine = log(-expm1(turn)) + scaled(complex(y, 0.5 - x), pi);
    const Array above = select(isLeft, std::log(2 * pi) - logSine - right, right);
    const Array angle = unary(Op::arg, z);
    return select(!angle, complex(unary(Op::lgamma, x), angle),
                  select(angle < 0, unary(Op::conj, above), above));
}

Array tgamma(const Array& z) {
    return select(!im(z), complex(unary(Op::tgamma, re(z)), im(z)), exp(lgamma(z)));
}

}  // namespace

ComplexFormula continuationOf(Op op) {
    switch (op) {
        case Op::rsqrt: return rsqrt;
        case Op::cbrt: return cbrt;
        case Op::expm1: return expm1;
        case Op::log1p: return log1p;
        case Op::log2: return log2;
        case Op::log10: return log10;
        case Op::sigmoid: return sigmoid;
        case Op::erf: return erf;
        case Op::erfc: return erfc;
        case Op::tgamma: return tgamma;
        case Op::lgamma: return lgamma;
        default: return nullptr;
    }
}

}  // namespace kiln::ops
