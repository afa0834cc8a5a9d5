#include <bit>
#include <cmath>
#include <numeric>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;

struct Metric {
    const char* name;
    af::matchType type;
};

const char* nameOf(const Metric& metric) { return metric.name; }

constexpr std::array<Metric, 8> realMetrics{{{"sad", AF_SAD},
                                             {"zsad", AF_ZSAD},
                                             {"lsad", AF_LSAD},
                                             {"ssd", AF_SSD},
                                             {"zssd", AF_ZSSD},
                                             {"lssd", AF_LSSD},
                                             {"ncc", AF_NCC},
                                             {"zncc", AF_ZNCC}}};

/// One is summed directly, and the other by Fourier transforms where the metric allows.
const std::array templateShapes{dim4(4, 3), dim4(19, 18)};

using Values = std::vector<double>;

Values valuesOf(const Host& in) {
    Values values(in.elements());
    for (dim_t i = 0; i < in.elements(); ++i) values[i] = static_cast<double>(in[i].real());
    return values;
}

double compared(const Values& window, const Values& pattern, af::matchType type) {
    const auto meanOf = [](const Values& in) {
        return std::reduce(in.begin(), in.end()) / static_cast<double>(in.size());
    };
    const bool centres = type == AF_ZSAD || type == AF_ZSSD || type == AF_ZNCC;
    const double windowMean = meanOf(window), patternMean = meanOf(pattern);
    const double gain = type == AF_LSAD || type == AF_LSSD ? windowMean / patternMean : 1;
    double absolute = 0, squared = 0, ab = 0, aa = 0, bb = 0, bits = 0;
    for (std::size_t k = 0; k < window.size(); ++k) {
        const double a = window[k] - (centres ? windowMean : 0);
        const double b = gain * pattern[k] - (centres ? patternMean : 0);
        absolute += std::abs(a - b);
        squared += (a - b) * (a - b);
        ab += a * b;
        aa += a * a;
        bb += b * b;
        if (type == AF_SHD)
            bits += std::popcount(static_cast<std::uint16_t>(std::lround(a) ^ std::lround(b)));
    }
    if (type == AF_SHD) return bits;
    if (type == AF_NCC || type == AF_ZNCC) return aa * bb == 0 ? 0 : ab / std::sqrt(aa * bb);
    return type <= AF_LSAD ? absolute : squared;
}

Host matched(const Host& image, const Host& pattern, af::matchType type) {
    const Values pixels = valuesOf(image), model = valuesOf(pattern);
    const dim_t rows = image.dims()[0], columns = image.dims()[1], height = pattern.dims()[0];
    Values window(model.size());
    return Host::generate(image.type() == f64 ? f64 : f32, image.dims(), [&](dim_t i) {
        for (dim_t k = 0; k < std::ssize(window); ++k) {
            const bool isInside = i % rows + k % height < rows && i / rows % columns + k / height < columns;
            window[k] = isInside ? pixels[i + k % height + k / height * rows] : 0;
        }
        return compared(window, model, type);
    });
}

KILN_SUITE_OVER(TemplateMetric, everyBackend(), realMetrics);

TEST_P(TemplateMetric, AgreesWithItsDefinitionOnABatchOfViews) {
    const Operand image = makeOperand(Host::randomWhole(u8, dim4(21, 8, 2, 2), 1, 0, 255), View::stepped);
    for (const dim4& shape : templateShapes) {
        const Operand pattern = makeOperand(Host::randomWhole(u8, shape, 2, 0, 255), View::transposed);
        EXPECT_TRUE(matches(af::matchTemplate(image.array, pattern.array, subject().type),
                            matched(image.host, pattern.host, subject().type),
                            {.relative = 1e-4, .absolute = 1e-6}))
            << shape;
    }
}

TEST_P(TemplateMetric, FindsACutOutDespiteWhatItIgnores) {
    const af::matchType type = subject().type;
    const array image = Host::random(f32, dim4(70, 61), 3, 0, 255).upload();
    for (const dim4& shape : templateShapes) {
        array pattern =
            image(31 + seq(static_cast<double>(shape[0])), 17 + seq(static_cast<double>(shape[1])));
        if (type == AF_LSAD || type == AF_LSSD || type >= AF_NCC) pattern *= 0.25;
        if (type == AF_ZSAD || type == AF_ZSSD || type == AF_ZNCC) pattern += 300;
        const array out = af::matchTemplate(image, pattern, type);
        float best = 0;
        unsigned position = 0;
        af::min(&best, &position, type >= AF_NCC ? 1 - out : out);
        EXPECT_EQ(position, 31 + 17 * 70) << shape;
        EXPECT_GE(best, 0);
        EXPECT_LT(best, type <= AF_LSAD ? 0.1 : 1e-4);
    }
}

TEST_P(TemplateMetric, KeepsANanToItsOwnWindows) {
    Host image = Host::random(f64, dim4(24, 22), 4, 0, 255);
    image.set(image.indexOf({5, 20, 0, 0}), NAN);
    const Host pattern = Host::random(f64, templateShapes[1], 5, 0, 255);
    EXPECT_TRUE(matches(af::matchTemplate(image.upload(), pattern.upload(), subject().type),
                        matched(image, pattern, subject().type), {.relative = 1e-9, .absolute = 1e-9}));
}

KILN_SUITE(MatchTemplate, everyBackend());

TEST_P(MatchTemplate, CountsDifferingBits) {
    const Host image = Host::randomWhole(s16, dim4(9, 7, 2), 6, -30000, 30000);
    const Host pattern = Host::randomWhole(s16, dim4(3, 4), 7, -30000, 30000);
    EXPECT_TRUE(matches(af::matchTemplate(image.upload(), pattern.upload(), AF_SHD),
                        matched(image, pattern, AF_SHD)));
}

TEST_P(MatchTemplate, SquaredDifferencesOfIntegersAreExact) {
    const Host image = Host::randomWhole(s32, dim4(24, 22), 8, 1000000, 1000009);
    const array in = image.upload(), pattern = in(seq(19), seq(18));
    const Host expected = matched(image, Host(pattern), AF_SSD);
    EXPECT_TRUE(
        matches(af::matchTemplate(in, pattern, AF_SSD)(seq(6), seq(5)), expected.upload()(seq(6), seq(5))));
}

TEST_P(MatchTemplate, FlatWindowsAndTemplatesCorrelateWithNothing) {
    array image = Host::random(f32, dim4(50, 30), 9, 0, 255).upload();
    const array pattern = image(seq(19), seq(18)).copy();
    for (const auto& [type, level] : {std::pair(AF_NCC, 0.0), std::pair(AF_ZNCC, 0.1)}) {
        image(seq(25, 49), af::span) = level;
        EXPECT_TRUE(
            matches(af::matchTemplate(image, pattern, type)(seq(25, 31), seq(13)), af::constant(0, 7, 13)));
        EXPECT_TRUE(
            matches(af::matchTemplate(image, af::constant(level, 19, 18), type), af::constant(0, 50, 30)));
    }
}

TEST_P(MatchTemplate, TakesVectorsSinglePixelsAndEmptyImages) {
    const array line = Host::column(f32, {1, 4, 2}).upload();
    EXPECT_TRUE(matches(af::matchTemplate(line, line(seq(1, 2))), Host::column(f32, {5, 0, 4})));
    EXPECT_TRUE(matches(af::matchTemplate(line(0), line(1), AF_NCC), Host::column(f32, {1})));
    EXPECT_TRUE(matches(af::matchTemplate(line(0), line(1), AF_ZSSD), Host::column(f32, {0})));
    EXPECT_TRUE(af::matchTemplate(array(), line).isempty());
}

TEST_P(MatchTemplate, RefusesBadArguments) {
    const array in = af::constant(1, 4, 4);
    const auto refuses = [](af_err code, const char* words, const array& image, const array& pattern,
                            int type = AF_SAD) {
        return throws(code, {"matchTemplate", words},
                      [&] { af::matchTemplate(image, pattern, static_cast<af::matchType>(type)); });
    };
    EXPECT_TRUE(refuses(AF_ERR_ARG, "m_type is 9", in, in, 9));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "template_img", in, array()));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "4x4x2", in, af::tile(in, 1, 1, 2)));
    EXPECT_TRUE(refuses(AF_ERR_ARG, "types differ", in, in.as(u8)));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "c32", in.as(c32), in.as(c32)));
    EXPECT_TRUE(refuses(AF_ERR_TYPE, "integers", in, in, AF_SHD));
}

}  // namespace
}  // namespace kiln::test
