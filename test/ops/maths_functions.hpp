// The floating-point functions, each with its counterpart in long double and its bound.
#pragma once

#include <cmath>
#include <numbers>

#include "support/host.hpp"

namespace kiln::test {

using Real = long double;

// Bounds, in units in the last place from the correctly rounded result.
inline constexpr double exact = 0;
inline constexpr double accurate = 4;
/// For each part, in units of the result's magnitude.
inline constexpr double accurateComplex = 8;
inline constexpr double gammaOnGpu = 10;
inline constexpr double logGammaOnGpu = 6;

/// CUDA gives no bound in units for the interval of lgamma's negative zeros.
inline bool isAmongLogGammaZeros(Real x) { return x > -23.001 && x < -2.26; }

struct UnaryFunction {
    const char* name;
    af::array (*actual)(const af::array&);
    Real (*expected)(Real);
    double ulps = accurate;
    /// Where CUDA documents a wider bound for its own function.
    double ulpsOnGpu = ulps;
};

// Long double is too narrow to be rounded to f64 a second time, so correctly rounded results use double.
inline Real roundedSqrt(Real x) { return std::sqrt(static_cast<double>(x)); }

inline const std::vector<UnaryFunction> unaryFunctions{
    {"abs", af::abs, std::abs, exact},
    {"sign", af::sign, [](Real x) -> Real { return x < 0; }, exact},
    {"round", af::round, std::round, exact},
    {"trunc", af::trunc, std::trunc, exact},
    {"floor", af::floor, std::floor, exact},
    {"ceil", af::ceil, std::ceil, exact},
    {"sqrt", af::sqrt, roundedSqrt, exact},
    {"rsqrt", af::rsqrt, [](Real x) { return 1 / std::sqrt(x); }},
    {"cbrt", af::cbrt, std::cbrt},
    {"exp", af::exp, std::exp},
    {"expm1", af::expm1, std::expm1},
    {"log", af::log, std::log},
    {"log1p", af::log1p, std::log1p},
    {"log2", af::log2, std::log2},
    {"log10", af::log10, std::log10},
    {"sigmoid", af::sigmoid, [](Real x) { return 1 / (1 + std::exp(-x)); }},
    {"erf", af::erf, std::erf},
    {"erfc", af::erfc, std::erfc, accurate, 5},
    {"tgamma", af::tgamma, std::tgamma, accurate, gammaOnGpu},
    {"sin", af::sin, std::sin},
    {"cos", af::cos, std::cos},
    {"tan", af::tan, std::tan},
    {"asin", af::asin, std::asin},
    {"acos", af::acos, std::acos},
    {"atan", af::atan, std::atan},
    {"sinh", af::sinh, std::sinh},
    {"cosh", af::cosh, std::cosh},
    {"tanh", af::tanh, std::tanh},
    {"asinh", af::asinh, std::asinh},
    {"acosh", af::acosh, std::acosh},
    {"atanh", af::atanh, std::atanh},
};

struct BinaryFunction {
    const char* name;
    af_err (*actual)(af_array*, af_array, af_array, bool);
    Real (*expected)(Real, Real);
    double ulps = accurate;
};

template <class Operation>
Real inDouble(Real x, Real y) {
    return Operation()(static_cast<double>(x), static_cast<double>(y));
}

inline const std::vector<BinaryFunction> binaryFunctions{
    {"add", af_add, inDouble<std::plus<>>, exact},
    {"sub", af_sub, inDouble<std::minus<>>, exact},
    {"mul", af_mul, inDouble<std::multiplies<>>, exact},
    {"div", af_div, inDouble<std::divides<>>, exact},
    {"mod", af_mod, std::fmod, exact},
    {"rem", af_rem, std::remainder, exact},
    {"min", af_minof, [](Real x, Real y) { return y < x || std::isnan(x) ? y : x; }, exact},
    {"max", af_maxof, [](Real x, Real y) { return y > x || std::isnan(x) ? y : x; }, exact},
    {"pow", af_pow, std::pow},
    {"atan2", af_atan2, std::atan2},
    {"hypot", af_hypot, std::hypot},
};

struct ComplexFunction {
    const char* name;
    af::array (*actual)(const af::array&);
    Number (*expected)(const Number&);
};

inline const std::vector<ComplexFunction> complexFunctions{
    {"sqrt", af::sqrt, std::sqrt},    {"exp", af::exp, std::exp},       {"log", af::log, std::log},
    {"sin", af::sin, std::sin},       {"cos", af::cos, std::cos},       {"tan", af::tan, std::tan},
    {"asin", af::asin, std::asin},    {"acos", af::acos, std::acos},    {"atan", af::atan, std::atan},
    {"sinh", af::sinh, std::sinh},    {"cosh", af::cosh, std::cosh},    {"tanh", af::tanh, std::tanh},
    {"asinh", af::asinh, std::asinh}, {"acosh", af::acosh, std::acosh}, {"atanh", af::atanh, std::atanh},
};

inline std::vector<Number> specialValues(af::dtype type) {
    const Real leastNormal = type == f16 ? 0x1p-14 : type == f32 ? 0x1p-126 : 0x1p-1022;
    const Real epsilon = epsilonOf(type);
    std::vector<Number> values{NAN};
    for (const Real value :
         {0.0L, leastNormal * epsilon, leastNormal, epsilon, 0.5L - epsilon / 4, 0.5L, 1 - epsilon / 2, 1.0L,
          1 + epsilon, 1.5L, 2.0L, 2.5L, 3.0L, std::numbers::pi_v<Real>, 1 / epsilon + 1, highestOf(type),
          static_cast<Real>(INFINITY)}) {
        values.insert(values.end(), {value, -value});
    }
    return values;
}

}  // namespace kiln::test
