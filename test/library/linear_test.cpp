#include <cmath>
#include <numbers>
#include <string>
#include <utility>

#include "core/environment.hpp"
#include "core/meter.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

constexpr std::array operandTypes{f32, f16, bf16, f8e4m3, f8e5m2};
constexpr kiln_activation none = KILN_ACTIVATION_NONE;
constexpr kiln_activation relu = KILN_ACTIVATION_RELU;

double activated(kiln_activation activation, double x) {
    switch (activation) {
        case KILN_ACTIVATION_RELU: return std::max(x, 0.0);
        case KILN_ACTIVATION_GELU:
            return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
        case KILN_ACTIVATION_SIGMOID: return 1 / (1 + std::exp(-x));
        case KILN_ACTIVATION_TANH: return std::tanh(x);
        default: return x;
    }
}

/// Extents of 1 stretch.
double at(const Host& in, Coordinates where) {
    for (int axis = 0; axis < 4; ++axis) where[axis] %= in.dims()[axis];
    return static_cast<double>(in[in.indexOf(where)].real());
}

Host layerOf(af::dtype type, const Host& a, const Host& b, const Host& bias, kiln_activation activation,
             double scale) {
    Host out(type, {a.dims()[0], b.dims()[1], std::max(a.dims()[2], b.dims()[2]),
                    std::max(a.dims()[3], b.dims()[3])});
    for (dim_t index = 0; index < out.elements(); ++index) {
        const auto [i, j, z, w] = out.coordinatesOf(index);
        double sum = 0;
        for (dim_t k = 0; k < a.dims()[1]; ++k) sum += at(a, {i, k, z, w}) * at(b, {k, j, z, w});
        out.set(index,
                activated(activation, scale * sum + (bias.elements() > 0 ? at(bias, {i, j, z, w}) : 0)));
    }
    return out;
}

af::dtype resultOf(af::dtype operands) { return sizeOf(operands) == 1 ? bf16 : operands; }

/// Whole numbers, whose sums are exact in any order.
Host whole(af::dtype type, const af::dim4& dims, int seed) {
    return Host::randomWhole(type, dims, seed, -3, 3);
}

KILN_SUITE_OVER(Linear, everyBackendAndOracle(), operandTypes);

TEST_P(Linear, TakesAnyShapeInAnyForm) {
    const af::dtype type = resultOf(subject());
    const std::array<dim_t, 3> shapes[] = {{8, 8, 8},  {16, 16, 16}, {17, 3, 5},  {3, 17, 33}, {1, 1, 1},
                                           {1, 40, 7}, {32, 1, 1},   {5, 300, 1}, {48, 32, 19}};
    for (const auto& [m, k, n] : shapes) {
        const Host a = whole(subject(), {m, k}, 1);
        const Host b = whole(subject(), {k, n}, 2);
        const Host bias = whole(type, m, 3);
        const Host expected = layerOf(type, a, b, bias, relu, 0.5);
        for (const af::matProp formA : {AF_MAT_NONE, AF_MAT_TRANS}) {
            for (const af::matProp formB : {AF_MAT_NONE, AF_MAT_TRANS}) {
                const array result = linear((formA == AF_MAT_NONE ? a : model::transpose(a)).upload(),
                                            (formB == AF_MAT_NONE ? b : model::transpose(b)).upload(),
                                            bias.upload(), relu, {formA, formB, 0.5});
                EXPECT_TRUE(matches(result, expected)) << m << 'x' << k << 'x' << n << ' ' << formA << formB;
            }
        }
    }
}

TEST_P(Linear, TakesAnyView) {
    const af::dtype type = resultOf(subject());
    for (const View view : allViews) {
        const Operand a = makeOperand(whole(subject(), {32, 16}, 1), view);
        const Operand b = makeOperand(whole(subject(), {32, 16}, 2), view);
        const Operand bias = makeOperand(whole(type, 16, 3), view);
        EXPECT_TRUE(matches(linear(a.array, b.array, bias.array, none, {.formA = AF_MAT_TRANS}),
                            layerOf(type, model::transpose(a.host), b.host, bias.host, none, 1)))
            << nameOf(view);
    }
}

TEST_P(Linear, StretchesBatchesAndBiases) {
    const af::dtype type = resultOf(subject());
    const std::array<af::dim4, 3> rows[] = {{{{16, 16, 3}, {16, 8, 3}, {16}}},
                                            {{{16, 32}, {32, 8, 2, 3}, {16}}},
                                            {{{5, 7, 2, 1}, {7, 3, 1, 3}, {1, 3}}},
                                            {{{5, 7, 2}, {7, 3}, {5, 1, 2}}},
                                            {{{2, 2, 70'000}, {2, 1}, {2}}}};
    for (const auto& [ofA, ofB, ofBias] : rows) {
        const Host a = whole(subject(), ofA, 1);
        const Host b = whole(subject(), ofB, 2);
        const Host bias = whole(type, ofBias, 3);
        EXPECT_TRUE(
            matches(linear(a.upload(), b.upload(), bias.upload(), relu), layerOf(type, a, b, bias, relu, 1)))
            << ofA << ", " << ofB;
    }
}

TEST_P(Linear, GivesEachActivationInEachType) {
    const Host a = whole(subject(), {32, 48}, 1);
    const Host b = whole(subject(), {48, 24}, 2);
    const Host bias = whole(f32, 32, 3);
    for (const kiln_activation activation :
         {none, relu, KILN_ACTIVATION_GELU, KILN_ACTIVATION_SIGMOID, KILN_ACTIVATION_TANH}) {
        for (const af::dtype type : operandTypes) {
            const array result =
                linear(a.upload(), b.upload(), bias.upload(), activation, {.scale = 0.0625, .type = type});
            const Tolerance tolerance{.ulps = type == f32 ? 8.0 : 1.0, .absolute = type == f32 ? 1e-6 : 1e-4};
            EXPECT_TRUE(matches(result, layerOf(type, a, b, bias, activation, 0.0625), tolerance))
                << activation << ' ' << nameOf(type);
        }
    }
}

TEST_P(Linear, AppliesScalesFromTheDevice) {
    const Host a = whole(subject(), {16, 32}, 1);
    const Host b = whole(subject(), {32, 5}, 2);
    const Host bias = whole(f16, 16, 3);
    const array scales = Host::column(f32, {9, 0.25, 3}).upload();
    const LinearOptions options{.scale = -2, .scaleA = scales(1), .scaleB = scales(2).as(f64), .type = f16};
    EXPECT_TRUE(matches(linear(a.upload(), b.upload(), bias.upload(), relu, options),
                        layerOf(f16, a, b, bias, relu, -1.5)));
}

TEST_P(Linear, SumsInF32) {
    // Ones, then as many that cancel them, and three more: no narrow type counts so far.
    constexpr dim_t half = 1 << 13;
    const array ones = af::constant(1, 2 * half + 3, 16, subject());
    const array signs =
        af::select(af::range(ones.dims()) / half >= 1 && af::range(ones.dims()) < 2 * half, -ones, ones);
    EXPECT_TRUE(matches(linear(ones, signs, {}, none, {.formA = AF_MAT_TRANS}),
                        af::constant(3, 16, 16, resultOf(subject()))));
}

TEST_P(Linear, OfNoTermsIsTheActivatedBias) {
    const Host bias = Host::column(f32, {-1, 2});
    EXPECT_TRUE(matches(linear(array(2, 0, subject()), array(0, 2, subject()), bias.upload(), relu),
                        Host(resultOf(subject()), {2, 2}, {0, 2, 0, 2})));
    EXPECT_EQ(linear(array(0, 2, subject()), af::constant(1, 2, 3, subject())).dims(), af::dim4(0, 3));
}

KILN_SUITE_OVER(LargeLinear, everyBackend(), operandTypes);

TEST_P(LargeLinear, OfOddSizesAgreesWithF64WithinRounding) {
    const array a = Host::random(subject(), {521, 515}, 1, -1, 1).upload()(af::seq(1, af::end), af::span);
    const array b = Host::random(subject(), {513, 515}, 2, -1, 1).upload();
    const array bias = Host::random(resultOf(subject()), 520, 3).upload();
    const array exact = af::matmulNT(a.as(f64), b.as(f64)) + bias.as(f64);
    // Tensor cores keep fewer bits of short partial sums of fp8.
    const Tolerance tolerance{.ulps = 1, .absolute = sizeOf(subject()) == 1 ? 2e-2 : 2e-4};
    EXPECT_TRUE(
        matches(linear(a, b, bias, none, {.formB = AF_MAT_TRANS}), exact.as(resultOf(subject())), tolerance));
}

KILN_SUITE(LinearRules, everyBackendAndOracle());

TEST_P(LinearRules, MixesTypesWithoutRoundingEither) {
    const std::array<af::dtype, 3> rows[] = {{f8e4m3, f8e5m2, bf16},
                                             {f8e5m2, f8e4m3, bf16},
                                             {f8e4m3, f16, f16},
                                             {bf16, f16, f32},
                                             {f64, f16, f64}};
    for (const auto& [ofA, ofB, type] : rows) {
        const Host a = Host::random(ofA, {16, 1}, 1);
        const Host b = Host::random(ofB, {1, 16}, 2);
        EXPECT_TRUE(matches(linear(a.upload(), b.upload()), layerOf(type, a, b, Host(f32, 0), none, 1)));
    }
}

TEST_P(LinearRules, UsesTf32OnlyWhenAsked) {
    const array a = af::constant(1 + 0x1p-14, 128, 128);
    const array b = af::identity(128, 128);
    EXPECT_TRUE(matches(linear(a, b), a));
    EXPECT_TRUE(matches(linear(a, b, {}, none, {.tf32 = true}), a, {.relative = 0x1p-11}));
}

TEST_P(LinearRules, RefusesBadArguments) {
    const array a = af::constant(1, 3, 4, f16);
    const array b = af::constant(1, 4, 2, f16);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"kiln::linear", "a is 3x4, b is 3x4"}, [&] { linear(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"b is s32"}, [&] { linear(a, b.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"bias is 4x1", "3x2"}, [&] { linear(a, b, b.col(0)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"scaleB is 4x2"}, [&] { linear(a, b, {}, none, {.scaleB = b}); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"type is c32"}, [&] { linear(a, b, {}, none, {.type = c32}); }));
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"activation is 7"}, [&] { linear(a, b, {}, static_cast<kiln_activation>(7)); }));
}

/// Of the active GPU, or of the older one that it runs as: 75 is 7.5.
long computeCapability() {
    char name[64], platform[10], toolkit[64], compute[10];
    af::deviceInfo(name, platform, toolkit, compute);
    return core::environmentCount("KILN_CUDA_PTX").value_or(std::lround(10 * std::stod(compute)));
}

TEST_P(LinearRules, IsOneLibraryCallWhereThereAreTensorCores) {
    if (backend() == AF_BACKEND_CPU) GTEST_SKIP() << "the CPU's epilogue is a kernel";
    for (const auto& [type, firstCapability] : {std::pair{f16, 70}, {bf16, 80}, {f8e4m3, 89}}) {
        const array a = whole(type, {64, 32}, 1).upload();
        const array bias = whole(resultOf(type), 32, 1).upload();
        const Meter meter;
        linear(a, a, bias, relu, {.formA = AF_MAT_TRANS}).eval();
        const bool hasTensorCores = backend() == oracle || computeCapability() >= firstCapability;
        EXPECT_EQ(meter.launches() == 0, hasTensorCores) << nameOf(type);
    }
}

// The oracle's second device has tensor cores only for f16, and refuses the other types.
TEST(LinearOnAnOlderDevice, ComputesTheSameInAWiderType) {
    const BackendScope scope(oracle);
    af::setDevice(1);
    for (const af::dtype type : operandTypes) {
        const Host a = Host::random(type, {17, 3}, 1);
        const Host b = Host::random(type, {3, 9}, 2);
        const Host bias = Host::random(resultOf(type), 17, 3);
        EXPECT_TRUE(
            matches(linear(a.upload(), b.upload(), bias.upload(), relu, {.scaleA = af::constant(2, 1)}),
                    layerOf(resultOf(type), a, b, bias, relu, 2), {.ulps = 1, .absolute = 1e-4}));
    }
    af::setDevice(0);
}

}  // namespace
}  // namespace kiln::test
