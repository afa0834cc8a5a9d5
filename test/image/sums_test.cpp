#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

Host momentsOf(const Host& in) {
    Host sums(f32, {4, 1, in.dims()[2], in.dims()[3]});
    for (dim_t k = 0; k < in.elements(); ++k) {
        const auto [x, y, z, w] = in.coordinatesOf(k);
        dim_t target = sums.indexOf({0, 0, z, w});
        for (const dim_t weight : {dim_t{1}, x, y, x * y}) {
            sums.set(target, sums[target] + in[k] * static_cast<long double>(weight));
            ++target;
        }
    }
    return sums;
}

KILN_SUITE(ImageSums, everyBackend());

TEST_P(ImageSums, MomentsMatchTheDefinition) {
    for (const af::dtype type : {b8, u8, s64, f16, f64}) {
        const Host in = Host::randomWhole(type, {13, 7, 2, 3}, 1, 0, type == b8 ? 1 : 200);
        EXPECT_TRUE(matches(af::moments(in.upload()), momentsOf(in))) << nameOf(type);
    }
    for (const View view : allViews) {
        const Operand in = makeOperand(Host::randomWhole(f32, {6, 5, 2}, 1), view);
        EXPECT_TRUE(matches(af::moments(in.array), momentsOf(in.host))) << nameOf(view);
    }
}

TEST_P(ImageSums, MomentsAreChosenByFlags) {
    array dot = af::constant(0, 5, 8);
    dot(3, 7) = 2;
    const auto pair = static_cast<af::momentType>(AF_MOMENT_M01 | AF_MOMENT_M11);
    EXPECT_TRUE(matches(af::moments(dot, AF_MOMENT_M10), Host::column(f32, {14})));
    EXPECT_TRUE(matches(af::moments(dot, pair), Host::column(f32, {6, 42})));
    std::array<double, 3> onHost{-1, -1, -1};
    af::moments(onHost.data(), dot, pair);
    EXPECT_EQ(onHost, (std::array<double, 3>{6, 42, -1}));
}

TEST_P(ImageSums, MomentsOnTheHostKeepDoublePrecision) {
    double sum = 0;
    af::moments(&sum, array{0.1}, AF_MOMENT_M00);
    EXPECT_EQ(sum, 0.1);
}

TEST_P(ImageSums, MomentsTakeEmptyInputAndRefuseBadArguments) {
    const array in = af::constant(1, 4, 4, 2);
    std::array<double, 4> onHost{};
    EXPECT_TRUE(matches(af::moments(array()), Host(f32, 4)));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"moments", "c32"}, [&] { af::moments(in.as(c32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"moments", "moment is 0"}, [&] { af::moments(in, af::momentType{}); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"moments", "4x4x2"}, [&] { af::moments(onHost.data(), in); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"moments", "out is null"}, [&] { af::moments(nullptr, array{1}); }));
}

TEST_P(ImageSums, TableSumsEachRectangleFromTheOrigin) {
    for (const auto& [type, sum] : {std::pair(b8, s32), {u8, u32}, {s16, s32}, {f16, f32}, {f64, f64}}) {
        const Operand in =
            makeOperand(Host::randomWhole(type, {9, 6, 2, 2}, 1, 0, type == b8 ? 1 : 200), View::stepped);
        const Host expected = model::accumulate(model::accumulate(model::convert(sum, in.host), 0), 1);
        EXPECT_TRUE(matches(af::sat(in.array), expected)) << nameOf(type);
    }
    EXPECT_TRUE(matches(af::sat(array{1, 2, 3}), Host::column(s32, {1, 3, 6})));
    EXPECT_TRUE(af::sat(array()).isempty());
}

}  // namespace
}  // namespace kiln::test
