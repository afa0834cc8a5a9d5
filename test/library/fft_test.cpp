#include <numbers>

#include "library/signals.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr double epsilons = 32;
constexpr std::size_t defaultPlanCacheSize = 16;

/// The sign of the exponent.
enum class Direction { forward = -1, inverse = 1 };

Number twiddle(dim_t turns, dim_t length, Direction direction) {
    const long double angle = 2 * std::numbers::pi_v<long double> * (turns % length) / length;
    return std::polar(1.0L, static_cast<int>(direction) * angle);
}

/// The first `columns` columns of the transform of `length` points, as a matrix. More than `length` are zero.
Host fourierMatrix(dim_t length, dim_t columns, Direction direction) {
    return Host::generate(c64, {length, columns}, [=](dim_t i) {
        const dim_t point = i / length;
        return point < length ? twiddle(i % length * point, length, direction) : 0;
    });
}

/// Along the first `rank` axes, which are cut or padded to `sizes`. Neither direction is scaled.
Host transformed(Host in, int rank, const dim4& sizes, Direction direction = Direction::forward) {
    for (int axis = 0; axis < rank; ++axis) {
        std::array<unsigned, 4> order{0, 1, 2, 3};
        std::swap(order[0], order[axis]);
        const Host matrix = fourierMatrix(sizes[axis], in.dims()[axis], direction);
        in = model::reorder(product(matrix, model::reorder(in, order)), order);
    }
    return in;
}

Host halfSpectrum(const Host& in, int rank, const dim4& sizes) {
    const Host all = transformed(in, rank, sizes);
    const dim4& dims = all.dims();
    return model::slice(all, {{{0, dims[0] / 2 + 1}, {0, dims[1]}, {0, dims[2]}, {0, dims[3]}}});
}

/// Adds the missing rows by symmetry, and takes the real part of the inverse.
Host realSignal(const Host& half, int rank, bool isOdd) {
    dim4 dims = half.dims();
    dims[0] = 2 * (dims[0] - 1) + isOdd;
    Host all(c64, dims);
    for (dim_t i = 0; i < all.elements(); ++i) {
        Coordinates at = all.coordinatesOf(i);
        const bool isMissing = at[0] >= half.dims()[0];
        for (int axis = 0; isMissing && axis < rank; ++axis) at[axis] = (dims[axis] - at[axis]) % dims[axis];
        const Number value = half[half.indexOf(at)];
        all.set(i, isMissing ? std::conj(value) : value);
    }
    return model::convert(f64, transformed(all, rank, dims, Direction::inverse));
}

long double pointsOf(const dim4& dims, int rank) {
    return rank == 0 ? 1 : dims[rank - 1] * pointsOf(dims, rank - 1);
}

testing::AssertionResult isMultiple(const array& actual, af::dtype type, const Host& expected,
                                    long double factor = 1) {
    if (actual.type() != type) return testing::AssertionFailure() << "the type is " << nameOf(actual.type());
    return near(Host(actual), times(expected, factor), epsilons);
}

/// The C++ functions of one rank. A size of 0 keeps the extent.
struct Forms {
    int rank;
    array (*fft)(const array&, const dim4& sizes);
    array (*ifft)(const array&, const dim4& sizes);
    array (*fftNorm)(const array&, double factor, const dim4& sizes);
    array (*ifftNorm)(const array&, double factor, const dim4& sizes);
    void (*fftInPlace)(array&, double factor);
    void (*ifftInPlace)(array&, double factor);
    array (*fftR2C)(const array&, double factor);
    array (*paddedR2C)(const array&, const dim4& sizes, double factor);
    array (*fftC2R)(const array&, bool isOdd, double factor);
};

constexpr Forms everyRank[] = {
    {1, [](const array& in, const dim4& n) { return af::fft(in, n[0]); },
     [](const array& in, const dim4& n) { return af::ifft(in, n[0]); },
     [](const array& in, double k, const dim4& n) { return af::fftNorm(in, k, n[0]); },
     [](const array& in, double k, const dim4& n) { return af::ifftNorm(in, k, n[0]); }, af::fftInPlace,
     af::ifftInPlace, af::fftR2C<1>, af::fftR2C<1>, af::fftC2R<1>},
    {2, [](const array& in, const dim4& n) { return af::fft2(in, n[0], n[1]); },
     [](const array& in, const dim4& n) { return af::ifft2(in, n[0], n[1]); },
     [](const array& in, double k, const dim4& n) { return af::fft2Norm(in, k, n[0], n[1]); },
     [](const array& in, double k, const dim4& n) { return af::ifft2Norm(in, k, n[0], n[1]); },
     af::fft2InPlace, af::ifft2InPlace, af::fftR2C<2>, af::fftR2C<2>, af::fftC2R<2>},
    {3, [](const array& in, const dim4& n) { return af::fft3(in, n[0], n[1], n[2]); },
     [](const array& in, const dim4& n) { return af::ifft3(in, n[0], n[1], n[2]); },
     [](const array& in, double k, const dim4& n) { return af::fft3Norm(in, k, n[0], n[1], n[2]); },
     [](const array& in, double k, const dim4& n) { return af::ifft3Norm(in, k, n[0], n[1], n[2]); },
     af::fft3InPlace, af::ifft3InPlace, af::fftR2C<3>, af::fftR2C<3>, af::fftC2R<3>}};

/// Every transform that takes `in`, and that none changes it. As a spectrum, random input has no symmetry.
void expectTransforms(const Forms& forms, const Operand& in) {
    const int rank = forms.rank;
    const af::dtype type = complexTypeOf(in.host.type());
    const dim4& dims = in.host.dims();
    const dim4 unchanged(0, 0, 0);
    SCOPED_TRACE(describe(in.host.type(), dims) + ", rank " + std::to_string(rank));

    const Host forward = transformed(in.host, rank, dims);
    const Host inverse = transformed(in.host, rank, dims, Direction::inverse);
    EXPECT_TRUE(isMultiple(forms.fft(in.array, unchanged), type, forward));
    EXPECT_TRUE(isMultiple(forms.ifft(in.array, unchanged), type, inverse, 1 / pointsOf(dims, rank)));
    if (isComplex(in.host.type())) {
        array twin = in.array, own = in.array.copy();
        forms.fftInPlace(twin, 1);
        forms.ifftInPlace(own, 1);
        EXPECT_TRUE(isMultiple(twin, type, forward));
        EXPECT_TRUE(isMultiple(own, type, inverse, 1 / pointsOf(dims, rank)));
        for (const bool isOdd : {false, true}) {
            if (dims[0] == 1 && !isOdd) continue;
            EXPECT_TRUE(isMultiple(forms.fftC2R(in.array, isOdd, 1), partTypeOf(type),
                                   realSignal(in.host, rank, isOdd)))
                << "is_odd is " << isOdd;
        }
    } else {
        EXPECT_TRUE(isMultiple(forms.fftR2C(in.array, 1), type, halfSpectrum(in.host, rank, dims)));
    }
    EXPECT_TRUE(matches(in.array, in.host));
}

void expectTransforms(const Operand& in) {
    for (const Forms& forms : everyRank) {
        if (forms.rank <= in.host.dims().ndims()) expectTransforms(forms, in);
    }
}

using Fft = FftTest;
INSTANTIATE_TEST_SUITE_P(, Fft, testing::ValuesIn(everyBackend()), testing::PrintToStringParamName());

TEST_P(Fft, MatchesTheDefinition) {
    for (const af::dtype type : lapackTypes) {
        for (const dim4& dims : std::vector<dim4>{1,
                                                  2,
                                                  {1, 6},
                                                  {16, 8},
                                                  {67, 7},
                                                  {19, 260},
                                                  {5, 4, 3, 2},
                                                  {2, 3, 8},
                                                  {9, 1, 2},
                                                  {1, 1, 3},
                                                  {4, 5, 1, 3}}) {
            expectTransforms(makeOperand(Host::random(type, dims, 1), View::dense));
        }
    }
}

TEST_P(Fft, MatchesTheOracleOnSeveralThreads) {
    const Host in = Host::random(c32, {256, 90, 2}, 2, -1, 1);
    EXPECT_TRUE(agreesWithOracle([&] { return af::fft2(in.upload()); }, {.absolute = 1e-3}));
}

TEST_P(Fft, TransformsOneLongLine) {
    for (const dim_t length : {1 << 17, 3 * 7 * 4999}) {
        SCOPED_TRACE(length);
        const Host in = Host::random(f64, length, 3, -1, 1);
        const array signal = in.upload(), all = af::fft(signal), half = af::fftR2C<1>(signal);
        const Host spectrum(all);
        for (const dim_t k : {dim_t{1}, length / 2, length - 12345}) {
            Number sum = 0;
            for (dim_t i = 0; i < length; ++i) sum += in[i] * twiddle(i * k, length, Direction::forward);
            EXPECT_LT(std::abs(spectrum[k] - sum), 1e-10) << "frequency " << k;
        }
        EXPECT_TRUE(matches(half, model::slice(spectrum, {{{0, length / 2 + 1}}}), {.absolute = 1e-10}));
        EXPECT_TRUE(matches(af::ifft(all), model::convert(c64, in), {.absolute = 1e-13}));
        EXPECT_TRUE(matches(af::fftC2R<1>(half, length % 2 == 1, 0), in, {.absolute = 1e-13}));
    }
}

TEST_P(Fft, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        for (const af::dtype type : {f32, c32}) {
            expectTransforms(makeOperand(Host::random(type, {8, 5, 2}, 3), view));
        }
    }
}

// The second is aligned neither for vector loads nor, if real, as cuFFT demands, and may be given the plan
// that was made for the first.
TEST_P(Fft, ReadsDenseInputAtAnOddAddress) {
    for (const af::dtype type : lapackTypes) {
        const Host in = Host::random(type, 16 * 8 + 1, 4);
        const array parent = in.upload();
        for (const dim_t first : {0, 1}) {
            const model::Pick pick{first, 16 * 8};
            expectTransforms(
                {model::reshape(model::slice(in, {pick}), {16, 8}), af::moddims(parent(pick.seq()), 16, 8)});
        }
        EXPECT_TRUE(matches(parent, in));
    }
}

TEST_P(Fft, InPlaceLeavesParentsAndPendingResultsTheirOldValues) {
    const Host in = Host::random(c32, {8, 3}, 5);
    array whole = in.upload(), column = whole.col(1);
    af::fftInPlace(column);
    EXPECT_TRUE(isMultiple(column, c32, transformed(model::slice(in, {{{0, 8}, {1, 1}}}), 1, 8)));

    const array negated = -whole;
    af::fftInPlace(whole);
    EXPECT_TRUE(isMultiple(whole, c32, transformed(in, 1, 8)));
    EXPECT_TRUE(matches(negated, model::map(c32, in, std::negate())));
}

TEST_P(Fft, PadsAndCuts) {
    const Host real = Host::random(f32, {6, 5, 3, 2}, 5), complex = Host::random(c64, real.dims(), 6);
    for (const Forms& forms : everyRank) {
        const int rank = forms.rank;
        for (const dim4& sizes : std::vector<dim4>{{8, 9, 4}, {4, 3, 2}, {3, 9, 3}, {7, 3, 5}, {1, 1, 1}}) {
            SCOPED_TRACE(testing::Message() << "rank " << rank << " to " << sizes);
            EXPECT_TRUE(isMultiple(forms.fft(real.upload(), sizes), c32, transformed(real, rank, sizes)));
            EXPECT_TRUE(
                isMultiple(forms.paddedR2C(real.upload(), sizes, 1), c32, halfSpectrum(real, rank, sizes)));
            EXPECT_TRUE(isMultiple(forms.ifft(complex.upload(), sizes), c64,
                                   transformed(complex, rank, sizes, Direction::inverse),
                                   1 / pointsOf(sizes, rank)));
        }
    }
}

TEST_P(Fft, IgnoresTheSizesUnlessAllAreGiven) {
    const Host in = Host::random(c64, {6, 5, 3}, 5);
    const Host inverse = transformed(in, 3, in.dims(), Direction::inverse);
    EXPECT_TRUE(isMultiple(af::fft2(in.upload(), 8, 0), c64, transformed(in, 2, in.dims())));
    EXPECT_TRUE(isMultiple(af::ifft3(in.upload(), 8, 0, 4), c64, inverse, 1.0L / in.elements()));
}

TEST_P(Fft, ScalesAsEachFormSays) {
    const dim4 dims(6, 5, 3, 2);
    const Host in = Host::random(c64, dims, 6), real = Host::random(f64, dims, 7);
    for (const Forms& forms : everyRank) {
        const int rank = forms.rank;
        SCOPED_TRACE(rank);
        const Host forward = transformed(in, rank, dims);
        const Host inverse = transformed(in, rank, dims, Direction::inverse);
        EXPECT_TRUE(isMultiple(forms.fftNorm(in.upload(), 0.1, dims), c64, forward, 0.1));
        EXPECT_TRUE(isMultiple(forms.ifftNorm(in.upload(), -3, dims), c64, inverse, -3));

        array first = in.upload(), second = in.upload();
        forms.fftInPlace(first, 0.1);
        forms.ifftInPlace(second, -3);
        EXPECT_TRUE(isMultiple(first, c64, forward, 0.1));
        EXPECT_TRUE(isMultiple(second, c64, inverse, -3 / pointsOf(dims, rank)));

        const Host half = halfSpectrum(real, rank, dims);
        EXPECT_TRUE(isMultiple(forms.fftR2C(real.upload(), 0.1), c64, half, 0.1));
        EXPECT_TRUE(isMultiple(forms.fftR2C(real.upload(), 0), c64, half));
        EXPECT_TRUE(isMultiple(forms.fftC2R(half.upload(), false, -3), f64, real, -3 * pointsOf(dims, rank)));
        EXPECT_TRUE(isMultiple(forms.fftC2R(half.upload(), false, 0), f64, real));
    }
}

TEST_P(Fft, DftTakesTheRankOfItsInputAndNeverDivides) {
    const std::pair<dim4, dim4> shapes[] = {{6, 8}, {{6, 5}, {8, 3}}, {{6, 5, 3}, {4, 7, 2}}};
    for (const auto& [dims, sizes] : shapes) {
        const int rank = dims.ndims();
        SCOPED_TRACE(rank);
        const Host in = Host::random(c64, dims, 8);
        const Host forward = transformed(in, rank, sizes);
        const Host inverse = transformed(in, rank, sizes, Direction::inverse);
        EXPECT_TRUE(isMultiple(af::dft(in.upload()), c64, transformed(in, rank, dims)));
        EXPECT_TRUE(isMultiple(af::dft(in.upload(), sizes), c64, forward));
        EXPECT_TRUE(isMultiple(af::dft(in.upload(), 0.1, sizes), c64, forward, 0.1));
        EXPECT_TRUE(isMultiple(af::idft(in.upload()), c64, transformed(in, rank, dims, Direction::inverse)));
        EXPECT_TRUE(isMultiple(af::idft(in.upload(), sizes), c64, inverse));
        EXPECT_TRUE(isMultiple(af::idft(in.upload(), 0.1, sizes), c64, inverse, 0.1));
    }
}

TEST_P(Fft, CMultipliesByTheFactorAlone) {
    const Host in = Host::random(c64, {6, 5}, 9);
    const Host inverse = transformed(in, 2, in.dims(), Direction::inverse);
    const array operand = in.upload();
    EXPECT_TRUE(isMultiple(resultOf(af_ifft2, operand.get(), 2.0, 0, 0), c64, inverse, 2));
    EXPECT_TRUE(isMultiple(resultOf(af_fft2_c2r, operand.get(), 2.0, true), f64, realSignal(in, 2, true), 2));
    check(af_ifft2_inplace(operand.get(), 2));
    EXPECT_TRUE(isMultiple(operand, c64, inverse, 2));
}

TEST_P(Fft, PlansAgainWhatItHasEvicted) {
    for (const std::size_t size : std::array<std::size_t, 4>{0, 1, 2, defaultPlanCacheSize}) {
        SCOPED_TRACE(size);
        af::setFFTPlanCacheSize(size);
        const dim_t shapes = static_cast<dim_t>(size) + 2;
        for (dim_t round = 0; round < shapes + 2; ++round) {
            const Host in = Host::random(round % 2 == 0 ? c32 : f32, {2, 2, 1 + round % shapes}, round);
            expectTransforms(everyRank[1], makeOperand(in, View::dense));
        }
    }
}

TEST_P(Fft, TakesEmptyInput) {
    for (const Forms& forms : everyRank) {
        array complex(0, c32);
        forms.fftInPlace(complex, 1);
        EXPECT_TRUE(complex.isempty());
        EXPECT_TRUE(forms.fft(array(), {0, 0, 0}).isempty());
        EXPECT_TRUE(forms.ifft(complex, {0, 0, 0}).isempty());
        EXPECT_TRUE(forms.fftR2C(array(), 1).isempty());
        EXPECT_TRUE(forms.fftC2R(complex, false, 0).isempty());
    }
}

TEST_P(Fft, RefusesBadInput) {
    array real = af::constant(1, 4, 4), complex = af::constant(1, 4, 4, c32);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fft2", "8x1", "2 axes"}, [] { af::fft2(af::constant(1, 8)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"ifft3", "3 axes"}, [&] { af::ifft3(complex); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fft3InPlace", "3 axes"}, [&] { af::fft3InPlace(complex); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fftR2C", "3 axes"}, [&] { af::fftR2C<3>(real); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fftC2R", "3 axes"}, [&] { af::fftC2R<3>(complex); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"odim1 is -2"}, [&] { af::fft2(real, 4, -2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"fftR2C", "-2"}, [&] { af::fftR2C<1>(real, dim4(-2)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"too large"}, [&] { af::fft2(real, dim_t{1} << 40, dim_t{1} << 40); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"fft2", "s32"}, [&] { af::fft2(real.as(s32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"ifft", "f16"}, [&] { af::ifft(real.as(f16)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"fftInPlace", "f32"}, [&] { af::fftInPlace(real); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"fftR2C", "c32"}, [&] { af::fftR2C<1>(complex); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"fftC2R", "f32"}, [&] { af::fftC2R<1>(real); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_ifft", "null"}, af_ifft(nullptr, complex.get(), 1, 0)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_fft_inplace", "null"}, af_fft_inplace(nullptr, 1)));
}

}  // namespace
}  // namespace kiln::test
