#include "accuracy/arguments.hpp"

#include <limits>
#include <random>

#include "ops/maths_functions.hpp"

namespace kiln::test {
namespace {

constexpr Real pi = std::numbers::pi_v<Real>;

template <class T>
class Sampler {
public:
    Sampler(af::dtype type, std::uint64_t seed) : specials_(specialValues(type)), engine_(seed) {}

    /// The two numbers as the parts of one.
    Number pair(std::size_t index) {
        const std::size_t count = specials_.size();
        if (index < count * count) return {specials_[index / count].real(), specials_[index % count].real()};
        const Real x = any();
        switch (below(8)) {
            case 0: return {x, eitherSign(near(x))};
            case 1: return {x, x * between(-4, 4)};
            case 2: return std::polar(near(1), between(-pi, pi));
            // The one to the power of the other is anywhere in the type's range.
            case 3: return {std::abs(x), between(std::log(least), std::log(most)) / std::log(std::abs(x))};
            default: return {x, any()};
        }
    }

private:
    using Limits = std::numeric_limits<T>;
    static constexpr Real least = Limits::denorm_min();
    static constexpr Real most = Limits::max();

    int below(std::size_t limit) { return static_cast<int>(engine_() % limit); }
    Real between(Real low, Real high) { return low + (high - low) * (engine_() * 0x1p-64L); }
    Real eitherSign(Real x) { return below(2) == 0 ? x : -x; }
    Real withExponent(int low, int high) { return std::ldexp(between(1, 2), low + below(high - low)); }
    /// At any distance, down to none.
    Real near(Real x) { return x * (1 + std::ldexp(between(-1, 1), -below(Limits::digits + 2))); }

    Real any() { return static_cast<T>(eitherSign(magnitude())); }

    Real magnitude() {
        switch (below(12)) {
            case 0: return specials_[below(specials_.size())].real();
            case 1: return between(0, 1);
            case 2: return between(0, 12);
            case 3: return between(0, -1.1L * std::log(least));
            case 4: return withExponent(-Limits::digits, Limits::digits);
            case 5: return near(1);
            case 6: return near(pi / 2 * std::floor(withExponent(0, 24)));
            case 7: return near(std::floor(withExponent(0, 9)) / 2);
            case 8: return near(edges_[below(edges_.size())]);
            default: return withExponent(Limits::min_exponent - Limits::digits, Limits::max_exponent);
        }
    }

    static constexpr bool isF32 = std::is_same_v<T, float>;
    const std::vector<Real> edges_{
        // The ends of the range, for a number, its square, and its powers of e and 2.
        Limits::min(), most, std::sqrt(least), std::sqrt(Limits::min()), std::sqrt(most), std::log(least),
        std::log(Limits::min()), std::log(most), std::log(2 * most), std::log2(least), std::log2(most),
        // Where erfc underflows, and tgamma and lgamma overflow.
        isF32 ? 10.0542L : 27.226L, isF32 ? 35.0401L : 171.624377L, most / (std::log(most) - 6),
        // The negative zeros of lgamma that are not close to an integer.
        2.4570247382208006L, 2.7476826467274127L, 3.1435808883499800L, 3.9552942848585979L,
        // The nearest of all to a multiple of pi / 2.
        isF32 ? 16367173 * 0x1p72L : 6381956970095103 * 0x1p797L};
    const std::vector<Number> specials_;
    std::mt19937_64 engine_;
};

template <class T>
Arguments draw(af::dtype type, af::dtype part, dim_t count, std::uint64_t seed) {
    Sampler<T> sampler(part, seed);
    Arguments arguments{{type, count}, {type, count}};
    for (dim_t i = 0; i < count; ++i) {
        const Number pair = sampler.pair(i);
        arguments.first.set(i, pair);
        arguments.second.set(i, isComplex(type) ? sampler.pair((i + 1 + seed) * 7919 % count) : pair.imag());
    }
    return arguments;
}

}  // namespace

Arguments drawArguments(af::dtype type, dim_t count, std::uint64_t seed) {
    return type == f32 || type == c32 ? draw<float>(type, f32, count, seed)
                                      : draw<double>(type, f64, count, seed);
}

}  // namespace kiln::test
