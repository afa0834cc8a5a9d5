// fir and iir.
#include <algorithm>

#include "library/signals.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr double epsilons = 64;

/// Solves the difference equation for one y[n] after another.
Host response(const Host& b, const Host& a, const Host& x) {
    dim4 dims = stretchedDims(stretchedDims(b.dims(), a.dims()), x.dims());
    dims[0] = x.dims()[0];
    Host y(c64, dims);
    for (dim_t i = 0; i < y.elements(); ++i) {
        const Coordinates at = y.coordinatesOf(i);
        const auto inLine = [&](const Host& in, dim_t k) {
            return stretchedAt(in, {k, at[1], at[2], at[3]});
        };
        const dim_t n = at[0];
        Number sum = 0;
        for (dim_t k = 0; k < std::min(b.dims()[0], n + 1); ++k) sum += inLine(b, k) * inLine(x, n - k);
        for (dim_t k = 1; k < std::min(a.dims()[0], n + 1); ++k) sum -= inLine(a, k) * y[i - k];
        y.set(i, sum / inLine(a, 0));
    }
    return y;
}

/// a[0] outweighs the rest together, so that rounding errors die away.
Host stableFeedback(af::dtype type, const dim4& dims) {
    Host a = Host::random(type, dims, 1, -1.0 / dims[0], 1.0 / dims[0]);
    const Host leading = Host::random(type, dims, 2, 2, 3);
    for (dim_t i = 0; i < a.elements(); i += dims[0]) a.copy(i, leading, i);
    return a;
}

void expectFilters(af::dtype type, const dim4& bDims, const dim4& aDims, const dim4& xDims,
                   View view = View::dense) {
    SCOPED_TRACE(testing::Message() << "b " << bDims << ", a " << aDims << ", x " << xDims);
    const Operand b = makeOperand(Host::random(type, bDims, 3), view);
    const Operand a = makeOperand(stableFeedback(type, aDims), view);
    const Operand x = makeOperand(Host::random(type, xDims, 4), view);
    const Host finite(af::fir(b.array, x.array)), infinite(af::iir(b.array, a.array, x.array));
    EXPECT_EQ(finite.type(), type);
    EXPECT_EQ(infinite.type(), type);
    EXPECT_TRUE(near(finite, response(b.host, Host::column(type, {1}), x.host), epsilons));
    EXPECT_TRUE(near(infinite, response(b.host, a.host, x.host), epsilons));
    for (const Operand* input : {&b, &a, &x}) EXPECT_TRUE(matches(input->array, input->host));
}

KILN_SUITE_OVER(FilterOfType, everyBackend(), lapackTypes);

TEST_P(FilterOfType, TakesAnyOrder) {
    for (const dim_t order : {0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 40}) {
        expectFilters(subject(), order + 1, order + 1, {70, 2});
    }
}

TEST_P(FilterOfType, TakesCoefficientsOfUnequalLengths) {
    expectFilters(subject(), 1, 6, 50);
    expectFilters(subject(), 12, 1, 50);
    expectFilters(subject(), 3, 37, 50);
}

KILN_SUITE(Filter, everyBackend());

TEST_P(Filter, StartsFromRestAndDividesByTheFirstCoefficient) {
    const array x{8.0F, 0.0F, 0.0F, 2.0F}, b{1.0F, 3.0F}, a{2.0F, -1.0F};
    EXPECT_TRUE(matches(af::fir(b, x), Host::column(f32, {8, 24, 0, 2})));
    EXPECT_TRUE(matches(af::iir(b, a, x), Host::column(f32, {4, 14, 7, 4.5})));
}

TEST_P(Filter, TakesSignalsOfAnyLength) {
    for (const dim_t length : edgeSizes(1, 1025)) expectFilters(f32, 4, 5, length);
}

TEST_P(Filter, NeverForgetsAtAPoleOnTheUnitCircle) {
    const Host x = Host::randomWhole(f32, 20011, 5);
    EXPECT_TRUE(matches(af::iir(array{1.0F}, array{1.0F, -1.0F}, x.upload()), model::accumulate(x, 0)));
}

TEST_P(Filter, LetsNoNanReachEarlierOutputs) {
    array x = af::constant(1, 1000);
    x(af::end) = NAN;
    const array y = af::iir(af::constant(1, 500), array{1.0F}, x);
    EXPECT_TRUE(matches(y(af::seq(999)), af::min(af::range(999) + 1, 500.0)));
}

TEST_P(Filter, StretchesBatches) {
    expectFilters(f32, 3, 4, {9, 300});
    expectFilters(f32, 3, 4, {20, 3, 2, 2});
    expectFilters(f32, {3, 3, 2}, {4, 3, 2}, {20, 3, 2});
    expectFilters(f32, {3, 3, 2}, {4, 3, 2}, 20);
    expectFilters(c64, 3, {4, 3}, 20);
    expectFilters(c64, {3, 3}, {4, 1, 2}, {20, 1, 1, 4});
    expectFilters(f64, {3, 4}, {1, 4}, {1, 4});
}

TEST_P(Filter, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        expectFilters(f32, {3, 2}, {4, 2}, {21, 2}, view);
    }
}

TEST_P(Filter, TakesAnEmptySignalAndRefusesBadArguments) {
    const array line = af::constant(1, 3), two = af::constant(1, 3, 2), five = af::constant(1, 3, 5);
    const array integers = line.as(s32);
    EXPECT_TRUE(af::fir(line, array()).isempty());
    EXPECT_TRUE(af::iir(line, line, array()).isempty());
    EXPECT_TRUE(throws(AF_ERR_ARG, {"fir", "3x2", "3x5"}, [&] { af::fir(two, five); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"iir", "3x2", "3x5"}, [&] { af::iir(line, two, five); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"iir", "empty"}, [&] { af::iir(line, array(), line); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"iir", "f64"}, [&] { af::iir(line, line.as(f64), line); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"iir", "s32"}, [&] { af::iir(integers, integers, integers); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_fir", "null"}, af_fir(nullptr, line.get(), line.get())));
}

}  // namespace
}  // namespace kiln::test
