#include "accuracy/functions.hpp"

#include <algorithm>

#include "ops/maths_functions.hpp"

namespace kiln::test {
namespace {

auto ofFirst(af::array (*function)(const af::array&)) {
    return [=](const af::array& x, const af::array& /*unused*/) { return function(x); };
}

auto ofBoth(af_err (*function)(af_array*, af_array, af_array, bool)) {
    return
        [=](const af::array& x, const af::array& y) { return resultOf(function, x.get(), y.get(), false); };
}

auto onReals(Real (*function)(Real)) {
    return [=](Number x, Number /*unused*/) { return function(x.real()); };
}

auto onReals(Real (*function)(Real, Real)) {
    return [=](Number x, Number y) { return function(x.real(), y.real()); };
}

Real logGamma(Real x) {
    int sign = 0;
    return lgammal_r(x, &sign);
}

/// Even long double would round 1 / n by enough to show. Only a whole power of a negative number is real.
Real root(Real n, Real x) {
    if (!(x > 0) || std::isinf(x) || !std::isnormal(n)) return std::pow(x, 1 / static_cast<double>(n));
    return std::pow(x, 1 / n) * (1 + std::clamp(std::fma(-n, 1 / n, 1.0L) / n * std::log(x), -0.5L, 0.5L));
}

Real besideLogGammaZeros(const Sample& sample) {
    if (!sample.onGpu || !isAmongLogGammaZeros(sample.x.real())) return 1;
    return std::max(1.0L, 16 / std::abs(sample.expected));
}

/// glibc reduces a huge angle with too few bits for the rare doubles that are almost a zero of the cosine.
Real besideCosineZeros(const Sample& sample) {
    const auto isHard = [](Real angle) {
        return std::abs(angle) > 1e8 && std::abs(std::cos(angle)) < 0x1p-55;
    };
    return !sample.onGpu && (isHard(sample.x.real()) || isHard(sample.x.imag())) ? 4 : 1;
}

std::vector<Function> realFunctions() {
    std::vector<Function> all{
        {"pow2", ofFirst(af::pow2), onReals(std::exp2), accurate},
        {"root", ofBoth(af_root), onReals(root), accurate},
        {"lgamma", ofFirst(af::lgamma), onReals(logGamma), accurate, logGammaOnGpu, besideLogGammaZeros},
        {"factorial", ofFirst(af::factorial), onReals(+[](Real x) { return std::tgamma(x + 1); }), accurate,
         gammaOnGpu},
    };
    for (const UnaryFunction& each : unaryFunctions)
        all.push_back({each.name, ofFirst(each.actual), onReals(each.expected), each.ulps, each.ulpsOnGpu});
    for (const BinaryFunction& each : binaryFunctions)
        all.push_back({each.name, ofBoth(each.actual), onReals(each.expected), each.ulps});
    return all;
}

/// The formulas of complex arithmetic make NaNs of infinities.
template <class T>
Real whereFinite(const Sample& sample) {
    const auto isFinite = [](Number z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); };
    const bool fits = std::abs(sample.expected) <= std::numeric_limits<T>::max();
    return isFinite(sample.x) && isFinite(sample.y) && fits ? 1 : INFINITY;
}

/// The error of exponent * log(base) is the relative error of the power, for as long as that is small.
template <class T>
Real conditionOfPower(const Sample& sample, Number base, Number exponent) {
    const Real condition = 1 + std::abs(exponent * std::log(base));
    const bool isSound = condition * std::numeric_limits<T>::epsilon() < 0x1p-10 &&
                         std::abs(exponent) <= std::numeric_limits<T>::max();
    return isSound ? condition * whereFinite<T>(sample) : INFINITY;
}

template <class T>
std::vector<Function> functionsOfComplex() {
    const auto arithmetic = [](const char* name, auto actual, auto expected, double ulps) {
        return Function{name, ofBoth(actual), expected, ulps, ulps, whereFinite<T>};
    };
    std::vector<Function> all{
        {"abs", ofFirst(af::abs), [](Number z, Number) { return std::abs(z); }, accurate},
        {"arg", ofFirst(af::arg), [](Number z, Number) { return std::arg(z); }, accurate},
        arithmetic("add", af_add, std::plus(), 1),
        arithmetic("sub", af_sub, std::minus(), 1),
        arithmetic("mul", af_mul, std::multiplies(), accurate),
        arithmetic("div", af_div, std::divides(), accurate),
        {"pow", ofBoth(af_pow), [](Number z, Number w) { return std::exp(w * std::log(z)); }, accurateComplex,
         accurateComplex, [](const Sample& at) { return conditionOfPower<T>(at, at.x, at.y); }},
        {"root", ofBoth(af_root), [](Number n, Number z) { return std::exp(std::log(z) / n); },
         accurateComplex, accurateComplex,
         [](const Sample& at) { return conditionOfPower<T>(at, at.y, 1.0L / at.x); }},
        {"pow2", ofFirst(af::pow2), [](Number w, Number) { return std::exp(w * std::numbers::ln2_v<Real>); },
         accurateComplex, accurateComplex, [](const Sample& at) { return conditionOfPower<T>(at, 2, at.x); }},
    };
    for (const ComplexFunction& each : complexFunctions) {
        all.push_back({each.name, ofFirst(each.actual),
                       [&each](Number z, Number) { return each.expected(z); }, accurateComplex});
    }
    return all;
}

}  // namespace

std::vector<Function> functionsOf(af::dtype type) {
    std::vector<Function> all = type == c32   ? functionsOfComplex<float>()
                                : type == c64 ? functionsOfComplex<double>()
                                              : realFunctions();
    for (Function& function : all) {
        const std::string& name = function.name;
        if (name == "cos" || name == "tan" || (isComplex(type) && (name == "cosh" || name == "tanh")))
            function.allowance = besideCosineZeros;
    }
    std::ranges::sort(all, {}, &Function::name);
    return all;
}

}  // namespace kiln::test
