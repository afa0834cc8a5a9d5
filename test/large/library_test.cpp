// Matrix products, Fourier transforms and filters.
#include "large/large.hpp"

namespace kiln::test {
namespace {

KILN_LARGE_SUITE(LargeLibrary, bothSizes);
KILN_LARGE_SUITE(LargeFourier, std::array{past31Bits});

/// Stored, in f32: 1 more than each position modulo `modulus`.
af::array smallNumbers(const af::dim4& dims, int modulus) {
    return stored((af::iota(dims, af::dim4(1), s32) % modulus + 1).as(f32));
}

TEST_P(LargeLibrary, ABatchOfProducts) {
    KILN_NEEDS_BYTES_EACH(4.2);
    constexpr dim_t side = 64;
    const dim_t count = elements() / (side * side);
    const af::array a = smallNumbers({side, 1, count}, period);
    const af::array b = smallNumbers({1, side, count}, 7);
    const af::array products = af::matmul(a, b);
    EXPECT_TRUE(matchesAtLandmarks(products, f32, side * side * count, [](dim_t i) {
        return ((i / (side * side) * side + i % side) % period + 1) * (i / side % 7 + 1);
    }));
    EXPECT_TRUE(equalsEverywhere(products, a * b));
}

TEST_P(LargeLibrary, OneMatrixAsResultAndAsOperand) {
    KILN_NEEDS_BYTES_EACH(4.1);
    const af::array column = smallNumbers({rows()}, 7);
    const af::array row = smallNumbers({1, columns()}, 11);
    const af::array outer = af::matmul(column, row);
    EXPECT_TRUE(matchesAtLandmarks(outer, f32, elements(),
                                   [&](dim_t i) { return (i % rows() % 7 + 1) * (i / rows() % 11 + 1); }));
    EXPECT_TRUE(equalsEverywhere(outer, column * row));
    // The sums are whole numbers below 2^24, and so exact.
    EXPECT_TRUE(matches(af::matmul(outer, af::constant(1, columns())), column * af::sum<float>(row)));
}

TEST_P(LargeLibrary, AConvolution) {
    KILN_NEEDS_BYTES_EACH(8.1);
    const af::array sums = af::convolve1(stairs(f32), Host::column(f32, {1, 2, 4}).upload(), AF_CONV_EXPAND);
    const auto sample = [&](dim_t i) { return i >= 0 && i < elements() ? i / stairLength() : 0; };
    EXPECT_TRUE(matchesAtLandmarks(sums, f32, elements() + 2, [&](dim_t i) {
        return sample(i) + 2 * sample(i - 1) + 4 * sample(i - 2);
    }));
    EXPECT_EQ(af::sum<dim_t>(sums.as(s64)), 7 * af::sum<dim_t>(stairs(s64)));
}

TEST_P(LargeLibrary, AMedianFilter) {
    KILN_NEEDS_BYTES_EACH(3);
    af::array medians = af::medfilt1(sawtooth(), 3);
    // Only this one has a zero in place of the period's last value.
    EXPECT_TRUE(matches(medians(0), Host::column(u8, {0})));
    medians(0) = 1;
    EXPECT_TRUE(
        repeats(medians, elements(), [](dim_t value) { return std::clamp<dim_t>(value, 1, period - 2); }));
}

TEST_P(LargeFourier, ABatchOfImpulses) {
    KILN_NEEDS_BYTES_EACH(16.1);
    constexpr dim_t length = 256;
    const af::array heights = smallNumbers({1, elements() / length}, period);
    af::array lines = af::complex(af::identity(length, 1) * heights);
    af::fftInPlace(lines);
    EXPECT_TRUE(matchesAtLandmarks(lines, c32, length * heights.elements(),
                                   [](dim_t i) { return i / length % period + 1; }, {.ulps = 8}));
    EXPECT_TRUE(af::allTrue<bool>(af::abs(af::real(lines) - heights) + af::abs(af::imag(lines)) < 1e-3));
}

}  // namespace
}  // namespace kiln::test
