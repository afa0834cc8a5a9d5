#include "core/meter.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

struct Layer {
    dim4 signal;
    dim4 filter;
    dim4 stride{1, 1};
    dim4 padding{0, 0, 1};  // with two arguments, a second 0 could be a pointer
    dim4 dilation{1, 1};

    dim4 result() const {
        const auto extent = [&](int axis) {
            const dim_t reach = (filter[axis] - 1) * dilation[axis] + 1;
            return (signal[axis] + 2 * padding[axis] - reach) / stride[axis] + 1;
        };
        return {extent(0), extent(1), filter[3], signal[3]};
    }
};

std::ostream& operator<<(std::ostream& out, const Layer& layer) {
    return out << "signal " << layer.signal << ", filter " << layer.filter << ", stride " << layer.stride
               << ", padding " << layer.padding << ", dilation " << layer.dilation;
}

struct Outcome {
    Host result;
    Host signalGradient;
    Host filterGradient;
    Host biasGradient;
};

/// Each product of a sample and a weight adds to the result, and so to the gradients of its two factors.
Outcome outcomeOf(const Layer& layer, const Host& signal, const Host& filter, const Host& incoming) {
    const af::dtype type = signal.type();
    Outcome out{
        {type, layer.result()}, {type, layer.signal}, {type, layer.filter}, {type, {1, 1, layer.filter[3]}}};
    const auto add = [](Host& sums, dim_t i, Number term) { sums.set(i, sums[i] + term); };
    const dim_t weights = filter.elements() / layer.filter[3];
    for (dim_t i = 0; i < incoming.elements(); ++i) {
        const Coordinates at = incoming.coordinatesOf(i);
        const dim_t feature = at[2];
        add(out.biasGradient, feature, incoming[i]);
        for (dim_t weight = feature * weights; weight < (feature + 1) * weights; ++weight) {
            const Coordinates tap = filter.coordinatesOf(weight);
            const auto placeAlong = [&](int axis) {
                const dim_t flipped = layer.filter[axis] - 1 - tap[axis];
                return at[axis] * layer.stride[axis] + flipped * layer.dilation[axis] - layer.padding[axis];
            };
            const dim_t x = placeAlong(0), y = placeAlong(1);
            if (x < 0 || x >= layer.signal[0] || y < 0 || y >= layer.signal[1]) continue;
            const dim_t sample = signal.indexOf({x, y, tap[2], at[3]});
            add(out.result, i, signal[sample] * filter[weight]);
            add(out.signalGradient, sample, incoming[i] * filter[weight]);
            add(out.filterGradient, weight, incoming[i] * signal[sample]);
        }
    }
    return out;
}

/// On whole numbers so small that every sum is exact, even in f16.
void expectLayer(const Layer& layer, af::dtype type = f32, View view = View::dense) {
    SCOPED_TRACE(layer);
    const Operand signal = makeOperand(Host::randomWhole(type, layer.signal, 1, -3, 3), view);
    const Operand filter = makeOperand(Host::randomWhole(type, layer.filter, 2, -3, 3), view);
    const Operand incoming = makeOperand(Host::randomWhole(type, layer.result(), 3, -3, 3), view);
    const Outcome expected = outcomeOf(layer, signal.host, filter.host, incoming.host);

    const array result =
        af::convolve2NN(signal.array, filter.array, layer.stride, layer.padding, layer.dilation);
    ASSERT_TRUE(matches(result, expected.result));
    const auto gradient = [&](af::convGradientType kind) {
        return af::convolve2GradientNN(incoming.array, signal.array, filter.array, result, layer.stride,
                                       layer.padding, layer.dilation, kind);
    };
    EXPECT_TRUE(matches(gradient(AF_CONV_GRADIENT_DATA), expected.signalGradient));
    EXPECT_TRUE(matches(gradient(AF_CONV_GRADIENT_DEFAULT), expected.signalGradient));
    EXPECT_TRUE(matches(gradient(AF_CONV_GRADIENT_FILTER), expected.filterGradient));
    EXPECT_TRUE(matches(gradient(AF_CONV_GRADIENT_BIAS), expected.biasGradient));
}

KILN_SUITE_OVER(ConvolveNNOfType, everyBackend(), realTypes);

TEST_P(ConvolveNNOfType, MatchesTheDefinition) {
    expectLayer({{9, 8, 3, 2}, {3, 2, 3, 4}}, subject());
    expectLayer({{11, 9, 2, 3}, {3, 4, 2, 5}, {2, 3}, {1, 2}, {3, 2}}, subject());
}

KILN_SUITE(ConvolveNN, everyBackend());

TEST_P(ConvolveNN, IsAConvolutionOfOnePlane) {
    const array signal = Host::randomWhole(f32, {7, 6}, 4).upload();
    const array filter = Host::randomWhole(f32, {3, 4}, 5).upload();
    EXPECT_TRUE(matches(af::convolve2NN(signal, filter, {1, 1}, {2, 3}, {1, 1}),
                        af::convolve2(signal, filter, AF_CONV_EXPAND)));
}

TEST_P(ConvolveNN, TakesAnyNumberOfChannelsFeaturesAndImages) {
    expectLayer({1, 1});
    expectLayer({{6, 5, 1, 3}, {3, 3}});
    expectLayer({{6, 5}, {2, 3, 1, 4}});
    expectLayer({{4, 3, 17, 2}, {1, 1, 17, 9}});
    expectLayer({{4, 3, 2, 2}, {4, 3, 2, 3}});
    expectLayer({{35, 33, 2}, {3, 3, 2, 2}, {1, 1}, {1, 1}});
}

// Most of these leave the end of the signal unread, and the longest the gaps between windows too.
TEST_P(ConvolveNN, Strides) {
    for (const dim4& stride : std::vector<dim4>{{2, 1}, {1, 2}, {3, 3}, {5, 4}, {20, 20}}) {
        expectLayer({{10, 9, 2, 2}, {3, 2, 2, 3}, stride});
    }
}

TEST_P(ConvolveNN, Pads) {
    for (const dim4& padding : std::vector<dim4>{{1, 0, 1}, {0, 1}, {2, 1}, {5, 4}}) {
        expectLayer({{5, 4, 2, 2}, {3, 2, 2, 3}, {1, 1}, padding});
        expectLayer({{5, 4, 2, 2}, {3, 2, 2, 3}, {3, 2}, padding});
    }
    expectLayer({{2, 1, 2}, {5, 4, 2}, {1, 1}, {2, 2}});
}

TEST_P(ConvolveNN, Dilates) {
    for (const dim4& dilation : std::vector<dim4>{{2, 1}, {1, 3}, {4, 7}}) {
        expectLayer({{9, 8, 2, 2}, {3, 2, 2, 3}, {1, 1}, {0, 0, 1}, dilation});
        expectLayer({{9, 8, 2, 2}, {3, 2, 2, 3}, {2, 2}, {3, 1}, dilation});
    }
}

TEST_P(ConvolveNN, TakesStridesAndDilationsWithAnyCommonFactor) {
    for (const dim_t stride : {2, 3, 4, 6}) {
        for (const dim_t dilation : {1, 2, 3, 4})
            expectLayer(
                {{23, 17, 2, 2}, {5, 4, 2, 2}, {stride, 8 - stride}, {1, 2}, {dilation, 5 - dilation}});
    }
}

// Spread out by the strides, the gradient would take 400 MB.
TEST_P(ConvolveNN, NeedsLittleMemoryForLongStrides) {
    const array signal = af::constant(1, 320, 320), filter = af::constant(1, 32, 32, 1, 1024);
    const dim4 stride(32, 32), none(0, 0, 1), one(1, 1);
    const Meter meter;
    const array result = af::convolve2NN(signal, filter, stride, none, one);
    const array gradient =
        af::convolve2GradientNN(result, signal, filter, result, stride, none, one, AF_CONV_GRADIENT_DATA);
    EXPECT_TRUE(af::allTrue<bool>(gradient == 1024 * 1024));
    EXPECT_LT(meter.peakBytes(), 64U << 20U);
}

// All its patches would take 800 MB.
TEST_P(ConvolveNN, TakesALongLineInParts) {
    const array signal = Host::randomWhole(f32, 500'000, 6, -3, 3).upload();
    const array filter = Host::randomWhole(f32, 401, 7, -3, 3).upload();
    const Meter meter;
    EXPECT_TRUE(matches(af::convolve2NN(signal, filter, {1, 1}, {200, 0, 1}, {1, 1}),
                        af::convolve1(signal, filter, AF_CONV_DEFAULT, AF_CONV_SPATIAL)));
    EXPECT_LT(meter.peakBytes(), 400U << 20U);
}

TEST_P(ConvolveNN, ReadsViews) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        expectLayer({{7, 6, 2, 2}, {3, 2, 2, 3}, {2, 1}, {1, 1}}, f32, view);
    }
}

TEST_P(ConvolveNN, RefusesBadArguments) {
    const array signal = af::constant(1, 6, 5, 2), filter = af::constant(1, 3, 3, 2, 4);
    const dim4 one(1, 1), none(0, 0, 1);
    const auto refuses = [&](af_err code, const std::string& word, const array& in, const dim4& stride,
                             const dim4& padding, const dim4& dilation) {
        return throws(code, {"convolve2NN", word},
                      [&] { af::convolve2NN(in, filter, stride, padding, dilation); });
    };
    EXPECT_TRUE(refuses(AF_ERR_ARG, "stride", signal, {1, 0, 1}, none, one));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "padding", signal, one, {-1, 1}, one));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "dilation", signal, one, none, {0, 1}));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "6x5", signal, one, none, {1, 3}));
    EXPECT_TRUE(refuses(AF_ERR_SIZE, "channels", signal.slice(0), one, none, one));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "c32", signal.as(c32), one, none, one));

    const array result = af::convolve2NN(signal, filter, one, none, one);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"convolve2GradientNN", "6x5x2"}, [&] {
        af::convolve2GradientNN(signal, signal, filter, result, one, none, one, AF_CONV_GRADIENT_FILTER);
    }));
    af_array out = nullptr;
    EXPECT_TRUE(
        failed(AF_ERR_ARG, {"af_convolve2_nn", "strides"},
               af_convolve2_nn(&out, signal.get(), filter.get(), 2, nullptr, 2, none.get(), 2, one.get())));
}

}  // namespace
}  // namespace kiln::test
