#include <algorithm>
#include <cmath>

#include "library/signals.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

constexpr std::array modes{AF_CONV_DEFAULT, AF_CONV_EXPAND};
constexpr std::array convolveOfRank{af::convolve1, af::convolve2, af::convolve3};
constexpr std::array fftConvolveOfRank{af::fftConvolve1, af::fftConvolve2, af::fftConvolve3};

using Domains = std::vector<af::convDomain>;

Domains everyDomain() {
    if (!hasFft()) return {AF_CONV_SPATIAL};
    return {AF_CONV_SPATIAL, AF_CONV_FREQ, AF_CONV_AUTO};
}

/// Sums of these are exact in the spatial domain, and a wrong one is off by at least 1.
Operand wholeNumbers(af::dtype type, const dim4& dims, std::uint64_t seed, View view = View::dense) {
    return makeOperand(Host::randomWhole(type, dims, seed, -3, 3), view);
}

Tolerance roundingOfTransforms(af::dtype type) {
    return {.absolute = 0x1p15 * epsilonOf(complexTypeOf(type))};
}

void expectConvolution(int rank, const Operand& signal, const Operand& filter, const Domains& domains) {
    const Host &s = signal.host, &f = filter.host;
    SCOPED_TRACE(describe(s.type(), s.dims()) + " with " + describe(f.type(), f.dims()));
    const af::dtype type = isComplex(f.type()) ? complexTypeOf(s.type()) : s.type();
    const int axes = std::min<dim_t>({rank, s.dims().ndims(), f.dims().ndims()});
    for (const af::convMode mode : modes) {
        // Unlike a cast, this keeps the byte of a b8.
        const Host expected = model::map(type, convolution(s, f, axes, mode), std::identity());
        for (const af::convDomain domain : domains) {
            EXPECT_TRUE(matches(convolveOfRank.at(rank - 1)(signal.array, filter.array, mode, domain),
                                expected,
                                domain == AF_CONV_SPATIAL ? Tolerance{} : roundingOfTransforms(type)))
                << "rank " << rank << ", mode " << mode << ", domain " << domain;
        }
    }
}

void expectConvolution(int rank, const dim4& signal, const dim4& filter, const Domains& domains,
                       af::dtype type = f32) {
    expectConvolution(rank, wholeNumbers(type, signal, 1), wholeNumbers(type, filter, 2), domains);
}

KILN_SUITE(ConvolveOnTarget, everyTarget());

TEST_P(ConvolveOnTarget, MatchesTheDefinition) {
    for (const af::dtype type : lapackTypes) {
        expectConvolution(1, 301, 6, {AF_CONV_SPATIAL}, type);
        expectConvolution(2, {77, 6}, {5, 3}, {AF_CONV_SPATIAL}, type);
    }
}

KILN_SUITE_OVER(ConvolveOfType, everyBackend(), allTypes);

TEST_P(ConvolveOfType, KeepsTheTypeOfTheSignal) {
    expectConvolution(1, {19, 2}, 4, everyDomain(), subject());
    expectConvolution(2, {9, 7}, {3, 2}, everyDomain(), subject());
    expectConvolution(3, {5, 4, 3}, {2, 3, 2}, everyDomain(), subject());
}

KILN_SUITE(Convolve, everyBackend());

TEST_P(Convolve, FlipsTheFilterAndStartsFromItsMiddle) {
    const array signal{1.0F, 2.0F, 3.0F}, filter{1.0F, 10.0F};
    EXPECT_TRUE(matches(af::convolve(signal, filter, AF_CONV_EXPAND), Host::column(f32, {1, 12, 23, 30})));
    EXPECT_TRUE(matches(af::convolve(signal, filter), Host::column(f32, {12, 23, 30})));
}

TEST_P(Convolve, TakesAnyNumberOfTapsAlongEachAxis) {
    for (dim_t taps = 1; taps <= 40; ++taps) {
        expectConvolution(1, 70, taps, {AF_CONV_SPATIAL});
        expectConvolution(2, {35, 3}, {taps, 2}, {AF_CONV_SPATIAL});
        expectConvolution(2, {3, 35}, {2, taps}, {AF_CONV_SPATIAL});
        expectConvolution(3, {3, 2, 21}, {2, 1, taps}, {AF_CONV_SPATIAL});
    }
}

TEST_P(Convolve, TakesSquareFiltersOfAnySize) {
    for (const dim_t taps : {2, 3, 4, 5, 7, 9, 17}) {
        expectConvolution(2, {37, 18}, {taps, taps}, {AF_CONV_SPATIAL});
    }
}

TEST_P(Convolve, TakesAnyExtentAlongEachAxis) {
    for (const dim_t extent : edgeSizes(1, 257)) {
        expectConvolution(1, extent, 5, {AF_CONV_SPATIAL});
        expectConvolution(2, {extent, 3}, {5, 4}, {AF_CONV_SPATIAL});
        expectConvolution(2, {3, extent}, {4, 5}, {AF_CONV_SPATIAL});
        expectConvolution(3, {2, 2, extent}, {2, 3, 3}, {AF_CONV_SPATIAL});
    }
}

TEST_P(Convolve, TakesSignalsOfManyTiles) {
    expectConvolution(1, 20011, 3, everyDomain());
    expectConvolution(2, {264, 67}, {5, 5}, everyDomain());
}

// A GPU has longer strips for these. The host's loops would take too long, so the sum is of slices.
TEST_P(Convolve, TakesMillionsOfPixels) {
    for (const af::dtype type : {f32, c64}) {
        const array image = (af::randu(2051, 2053, u32) % 7).as(type);
        const Operand filter = wholeNumbers(f32, {5, 3}, 2);
        const array margin = af::pad(image, {2, 1, 0, 0}, {2, 1, 0, 0}, AF_PAD_ZERO);
        array expected = af::constant(0, image.dims(), type);
        for (int j = 0; j < 3; ++j) {
            for (int i = 0; i < 5; ++i) {
                expected += static_cast<float>(filter.host(i, j).real()) *
                            margin(af::seq(4 - i, af::end - i), af::seq(2 - j, af::end - j));
            }
        }
        EXPECT_EQ(af::count<unsigned>(af::convolve2(image, filter.array) != expected), 0) << nameOf(type);
    }
}

TEST_P(Convolve, TakesBatchesOfShortColumns) {
    expectConvolution(1, {3, 70, 2}, 2, {AF_CONV_SPATIAL});
    expectConvolution(1, {3, 70, 2}, {4, 1, 2}, {AF_CONV_SPATIAL});
    expectConvolution(1, {3, 70}, {2, 70}, {AF_CONV_SPATIAL});
}

TEST_P(Convolve, TakesFiltersLongerThanTheSignal) {
    expectConvolution(1, 1, 1, everyDomain());
    expectConvolution(1, 1, 6, everyDomain());
    expectConvolution(1, 5, 33, everyDomain());
    expectConvolution(2, {3, 9}, {8, 2}, everyDomain());
    expectConvolution(3, {2, 3, 2}, {5, 4, 7}, everyDomain());
}

TEST_P(Convolve, TakesFiltersOfHundredsOfElements) {
    expectConvolution(1, 100, 701, everyDomain());
    expectConvolution(2, {12, 9}, {19, 20}, everyDomain(), f64);
}

TEST_P(Convolve, StretchesEveryKindOfBatch) {
    const dim4 signal(7, 4, 3), filter(3, 2, 2);
    for (const int rank : {1, 2, 3}) {
        // Bit k of a choice says whether that operand has a batch along the k-th axis after the rank.
        const auto batched = [&](dim4 dims, int choice) {
            for (int axis = rank; axis < 4; ++axis) dims[axis] = (choice >> (axis - rank) & 1) ? 5 - axis : 1;
            return dims;
        };
        const int choices = 1 << (4 - rank);
        for (int both = 0; both < choices * choices; ++both) {
            expectConvolution(rank, batched(signal, both % choices), batched(filter, both / choices),
                              everyDomain());
        }
    }
}

TEST_P(Convolve, HasNoMoreAxesThanEitherOperand) {
    expectConvolution(2, 9, {3, 4}, everyDomain());
    expectConvolution(3, {9, 5}, {3, 2, 4}, everyDomain());
    expectConvolution(3, {9, 5, 2}, 3, everyDomain());
    expectConvolution(2, {1, 9}, {1, 4}, everyDomain());
}

TEST_P(Convolve, ChoosesItsRankFromItsOperands) {
    const std::tuple<int, dim4, dim4> cases[] = {
        {1, 9, {3, 4}}, {2, {9, 5}, {3, 2, 4}}, {2, {9, 5, 2}, {3, 2}}, {3, {6, 5, 4, 2}, {3, 2, 2, 2}}};
    for (const auto& [rank, signalDims, filterDims] : cases) {
        const Operand signal = wholeNumbers(f64, signalDims, 3), filter = wholeNumbers(f64, filterDims, 4);
        const Host expected =
            model::convert(f64, convolution(signal.host, filter.host, rank, AF_CONV_EXPAND));
        EXPECT_TRUE(matches(af::convolve(signal.array, filter.array, AF_CONV_EXPAND), expected));
        if (!hasFft()) continue;
        EXPECT_TRUE(matches(af::fftConvolve(signal.array, filter.array, AF_CONV_EXPAND), expected,
                            roundingOfTransforms(f64)));
    }
}

TEST_P(Convolve, MixesTypes) {
    for (const auto& [signal, filter] :
         {std::pair{f32, c32}, {f32, c64}, {f64, c32}, {c32, f32}, {c64, s32}, {f32, f64}, {s16, f32}}) {
        expectConvolution(2, wholeNumbers(signal, {9, 7}, 5), wholeNumbers(filter, {3, 2}, 6), everyDomain());
    }
}

TEST_P(Convolve, ReadsViewsAndLeavesThem) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand signal = wholeNumbers(f32, {36, 6, 2}, 7, view);
        const Operand filter = wholeNumbers(f32, {3, 4, 2}, 8, view);
        for (const int rank : {2, 3}) expectConvolution(rank, signal, filter, everyDomain());
        EXPECT_TRUE(matches(signal.array, signal.host));
        EXPECT_TRUE(matches(filter.array, filter.host));
    }
}

// A kernel that pads its filter with zeros would spread NaN around it.
TEST_P(Convolve, KeepsAnInfinityWithinReachOfTheFilter) {
    Host signal = Host::randomWhole(f32, {45, 20}, 9);
    signal.set(signal.indexOf({20, 9, 0, 0}), INFINITY);
    for (const dim4& dims : std::vector<dim4>{3, 10, {1, 3}, {2, 2}, {5, 5}, {11, 6}}) {
        const Host filter = Host::randomWhole(f32, dims, 10, 1, 3);
        expectConvolution(2, makeOperand(signal, View::dense), makeOperand(filter, View::dense),
                          {AF_CONV_SPATIAL});
    }
}

TEST_P(Convolve, SeparableIsAFilterAlongEachAxis) {
    for (const af::dtype type : {s32, f32, c64}) {
        const Operand signal = wholeNumbers(type, {19, 6, 2, 2}, 11, View::offset);
        for (const auto& [rows, columns] : {std::pair<dim_t, dim_t>{3, 3}, {4, 1}, {1, 2}, {33, 8}}) {
            const Host down = wholeNumbers(type, rows, 12).host,
                       across = wholeNumbers(type, columns, 13).host;
            const Host row = model::transpose(across);
            for (const af::convMode mode : modes) {
                SCOPED_TRACE(describe(type, {rows, columns}) + ", mode " + std::to_string(mode));
                const Host expected =
                    model::convert(type, convolution(convolution(signal.host, down, 2, mode), row, 2, mode));
                EXPECT_TRUE(
                    matches(af::convolve(down.upload(), across.upload(), signal.array, mode), expected));
                EXPECT_TRUE(
                    matches(af::convolve(down.upload().T(), row.upload(), signal.array, mode), expected));
            }
        }
    }
}

TEST_P(Convolve, SeparableTruncatesOnlyItsResult) {
    EXPECT_TRUE(matches(af::convolve(array{0.5F}, array{3.0F}, Host(s32, {2, 2}, {1, 3, -1, 4}).upload()),
                        Host(s32, {2, 2}, {1, 4, -1, 6})));
}

TEST_P(Convolve, ReturnsTheSignalIfEitherIsEmpty) {
    const Operand signal = wholeNumbers(f32, {4, 3, 2}, 14);
    for (const auto convolve : convolveOfRank) {
        for (const af::convDomain domain : everyDomain()) {
            EXPECT_TRUE(convolve(array(), signal.array, AF_CONV_EXPAND, domain).isempty());
            EXPECT_TRUE(matches(convolve(signal.array, array(), AF_CONV_DEFAULT, domain), signal.host));
        }
    }
    EXPECT_TRUE(af::convolve(array{1.0F}, array{1.0F}, array()).isempty());
}

TEST_P(Convolve, RefusesBadArguments) {
    const array two = af::constant(1, 5, 4, 2), three = af::constant(1, 3, 4, 3), line = af::constant(1, 3);
    const auto noDomain = static_cast<af::convDomain>(3);
    af_array out = nullptr;
    EXPECT_TRUE(throws(AF_ERR_ARG, {"convolve1", "5x4x2", "3x4x3"}, [&] { af::convolve1(two, three); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"fftConvolve2", "5x4x2"}, [&] { af::fftConvolve2(two, three); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"convolve2", "domain"},
                       [&] { af::convolve2(two, two, AF_CONV_DEFAULT, noDomain); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"convolve", "col_filter"}, [&] { af::convolve(three, line, two); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"convolve", "row_filter"}, [&] { af::convolve(line, three, two); }));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"af_convolve3", "filter is null"},
                       af_convolve3(&out, two.get(), nullptr, AF_CONV_DEFAULT, AF_CONV_AUTO)));
    EXPECT_EQ(out, nullptr);
}

using ConvolveByFft = FftTest;
INSTANTIATE_TEST_SUITE_P(, ConvolveByFft, testing::ValuesIn(everyBackend()),
                         testing::PrintToStringParamName());

TEST_P(ConvolveByFft, KeepsItsRankIfOneOperandHasIt) {
    const std::tuple<int, dim4, dim4> cases[] = {{1, {31, 2}, 7},        {2, {13, 6, 2}, {4, 3}},
                                                 {2, 9, {3, 4}},         {3, {6, 5, 4}, {3, 2, 3, 2}},
                                                 {3, {6, 5}, {3, 2, 3}}, {3, 9, 4}};
    for (const af::dtype type : {f32, c64}) {
        for (const auto& [rank, signalDims, filterDims] : cases) {
            const Operand signal = wholeNumbers(type, signalDims, 15);
            const Operand filter = wholeNumbers(type, filterDims, 16);
            for (const af::convMode mode : modes) {
                EXPECT_TRUE(matches(fftConvolveOfRank.at(rank - 1)(signal.array, filter.array, mode),
                                    model::convert(type, convolution(signal.host, filter.host, rank, mode)),
                                    roundingOfTransforms(type)))
                    << describe(type, signalDims) << ", rank " << rank << ", mode " << mode;
            }
        }
    }
}

TEST_P(ConvolveByFft, RoundsIntegersWhereTheSpatialDomainTruncates) {
    const array signal{1, -1, 7};
    const auto threeQuarters = [&](dim_t taps, af::convDomain domain) {
        Host filter(f32, taps);
        filter.set(taps / 2, 0.75);
        return af::convolve1(signal, filter.upload(), AF_CONV_DEFAULT, domain);
    };
    const Host truncated = Host::column(s32, {0, 0, 5}), rounded = Host::column(s32, {1, -1, 5});
    EXPECT_TRUE(matches(threeQuarters(321, AF_CONV_SPATIAL), truncated));
    EXPECT_TRUE(matches(threeQuarters(3, AF_CONV_FREQ), rounded));
    EXPECT_TRUE(matches(threeQuarters(320, AF_CONV_AUTO), truncated));
    EXPECT_TRUE(matches(threeQuarters(321, AF_CONV_AUTO), rounded));
}

}  // namespace
}  // namespace kiln::test
