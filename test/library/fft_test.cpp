#include <numbers>

#include "library/matrices.hpp"

namespace kiln::test {
namespace {

constexpr double epsilons = 32;

/// The first `columns` columns of the transform of `length` points, as a matrix. More than `length` are zero.
Host fourierMatrix(dim_t length, dim_t columns) {
    return Host::generate(c64, {length, columns}, [=](dim_t i) {
        const dim_t point = i / length;
        const long double turns = static_cast<long double>(i % length * point % length) / length;
        return std::polar(point < length ? 1.0L : 0.0L, -2 * std::numbers::pi_v<long double> * turns);
    });
}

Host transformed(const Host& in, dim_t rows, dim_t columns) {
    return product(product(fourierMatrix(rows, in.dims()[0]), in),
                   model::transpose(fourierMatrix(columns, in.dims()[1])));
}

void expectTransform(const Operand& in) {
    SCOPED_TRACE(describe(in.host.type(), in.host.dims()));
    const Host out(af::fft2(in.array));
    EXPECT_EQ(out.type(), epsilonOf(in.host.type()) == epsilonOf(f32) ? c32 : c64);
    EXPECT_TRUE(near(out, transformed(in.host, in.host.dims()[0], in.host.dims()[1]), epsilons));
    EXPECT_TRUE(matches(in.array, in.host));
}

/// Skips a CPU plug-in that was built without FFTW.
template <class Base>
class NeedingFft : public Base {
protected:
    void SetUp() override {
        Base::SetUp();
        if (Base::IsSkipped() || Base::HasFailure()) return;
        if (throws(AF_ERR_NOT_SUPPORTED, {"KILN_FFTW=OFF"}, [] { af::fft2(af::constant(0, 2, 2)); })) {
            GTEST_SKIP() << "built with KILN_FFTW=OFF";
        }
    }
};

using Fft2 = NeedingFft<BackendTest>;
INSTANTIATE_TEST_SUITE_P(, Fft2, testing::ValuesIn(everyBackend()), testing::PrintToStringParamName());

TEST_P(Fft2, MatchesTheDefinition) {
    for (const af::dtype type : lapackTypes) {
        for (const af::dim4& dims :
             std::vector<af::dim4>{{1, 6}, {16, 8}, {131, 7}, {5, 4, 3, 2}, {9, 1, 2}, {1, 1, 3}}) {
            expectTransform(makeOperand(Host::random(type, dims, 1), View::dense));
        }
    }
}

TEST_P(Fft2, HasSiblingsOfOneAndThreeAxes) {
    const auto along = [](const Host& in, unsigned axis, dim_t length) {
        std::array<unsigned, 4> order{0, 1, 2, 3};
        std::swap(order[0], order[axis]);
        return model::reorder(product(fourierMatrix(length, in.dims()[axis]), model::reorder(in, order)),
                              order);
    };
    const Host in = Host::random(f64, {6, 5, 4, 2}, 1);
    EXPECT_TRUE(near(Host(af::fft(in.upload())), along(in, 0, 6), epsilons));
    EXPECT_TRUE(near(Host(af::fft(in.upload(), 9)), along(in, 0, 9), epsilons));
    EXPECT_TRUE(near(Host(af::fft3(in.upload())), along(transformed(in, 6, 5), 2, 4), epsilons));
    EXPECT_TRUE(near(Host(af::fft3(in.upload(), 4, 7, 3)), along(transformed(in, 4, 7), 2, 3), epsilons));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fft3", "3 axes"}, [] { af::fft3(af::constant(0, 4, 4)); }));
}

TEST_P(Fft2, MatchesTheOracleOnSeveralThreads) {
    const Host in = Host::random(c32, {256, 90, 2}, 2, -1, 1);
    EXPECT_TRUE(agreesWithOracle([&] { return af::fft2(in.upload()); }, {.absolute = 1e-3}));
}

TEST_P(Fft2, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        for (const af::dtype type : {f32, c32})
            expectTransform(makeOperand(Host::random(type, {16, 8}, 3), view));
    }
}

// The second is not aligned for vector loads, and may be given the plan that was made for the first.
TEST_P(Fft2, ReadsDenseInputAtAnOddAddress) {
    const Host in = Host::random(c32, 16 * 16 + 1, 4);
    const af::array parent = in.upload();
    for (const dim_t first : {0, 1}) {
        const model::Pick pick{first, 16 * 16};
        expectTransform(
            {model::reshape(model::slice(in, {pick}), {16, 16}), af::moddims(parent(pick.seq()), 16, 16)});
    }
}

TEST_P(Fft2, PadsAndCuts) {
    for (const af::dtype type : {f32, c64}) {
        const Host in = Host::random(type, {6, 5, 2}, 5);
        for (const auto& [rows, columns] : {std::pair{8, 9}, {4, 3}, {4, 9}, {8, 3}, {6, 5}, {1, 1}}) {
            EXPECT_TRUE(
                near(Host(af::fft2(in.upload(), rows, columns)), transformed(in, rows, columns), epsilons))
                << nameOf(type) << " to " << rows << "x" << columns;
        }
        EXPECT_TRUE(near(Host(af::fft2(in.upload(), 8, 0)), transformed(in, 6, 5), epsilons));
    }
}

TEST_P(Fft2, MultipliesByTheFactor) {
    const Host in = Host::random(f64, {6, 5}, 6);
    const Host expected = model::map(c64, transformed(in, 8, 8), [](Number value) { return value / 10.0L; });
    EXPECT_TRUE(near(Host(af::fft2Norm(in.upload(), 0.1, 8, 8)), expected, epsilons));
}

TEST_P(Fft2, PlansAgainWhatItHasEvicted) {
    for (dim_t round = 0; round < 20; ++round) {
        expectTransform(makeOperand(Host::random(c32, {2, 2, 1 + round % 18}, round), View::dense));
    }
}

TEST_P(Fft2, TakesEmptyInputAndRefusesBadInput) {
    const af::array in = af::randu(4, 4);
    EXPECT_TRUE(af::fft2(af::array()).isempty());
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fft2", "8x1", "2 axes"}, [] { af::fft2(af::randu(8)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"odim1 is -2"}, [&] { af::fft2(in, 4, -2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"too large"}, [&] { af::fft2(in, dim_t{1} << 40, dim_t{1} << 40); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"s32"}, [&] { af::fft2(in.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"f16"}, [&] { af::fft2(in.as(f16)); }));
}

}  // namespace
}  // namespace kiln::test
