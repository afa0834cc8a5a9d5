// Loads of neighbours: at every edge, in every layout and under every sink, and what they fuse with.
#include "core/meter.hpp"
#include "image/filter_models.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;
using af::span;

/// No symmetry, and no centre.
Host lopsidedMask() { return {f32, {3, 3}, {1, 0, 1, 1, 0, 0, 0, 1, 1}}; }

array sobelAlong(int axis, const array& in) {
    std::array<array, 2> derivatives;
    af::sobel(derivatives[0], derivatives[1], in);
    return derivatives[axis];
}

/// One for each rule at the edges.
void expectEachEdge(const Host& values, View view) {
    SCOPED_TRACE(describe(values.type(), values.dims()) + " " + nameOf(view));
    const auto [host, in] = makeOperand(values, view);
    const Host box = Host::generate(f32, {3, 3}, [](dim_t) { return 1; });
    const array across = sobelAlong(1, in);
    Batch batch;
    batch.add("fill", af::erode(in, lopsidedMask().upload()), model::extremes(host, lopsidedMask(), false));
    batch.add("clamp", af::maxfilt(in), model::extremes(host, box, true));
    batch.add("mirror", across, model::sobel(across.type(), host, 1));
    EXPECT_TRUE(batch.allMatch());
}

KILN_SUITE(Neighbours, everyBackendAndOracle());

TEST_P(Neighbours, AreRightAtEveryEdgeOfAnyShape) {
    for (const dim4& dims : {dim4(1), dim4(2, 2), dim4(1, 40), dim4(40), dim4(3, 5, 2, 2), dim4(64, 68),
                             dim4(67, 65), dim4(2, 2100), dim4(8200, 3)})
        expectEachEdge(Host::randomWhole(f32, dims, 1), View::dense);
}

TEST_P(Neighbours, AreRightInEveryLayoutAndSizeOfElement) {
    for (const View view : allViews) expectEachEdge(Host::randomWhole(f32, {68, 63}, 2), view);
    for (const af::dtype type : {u8, s16, s64})
        expectEachEdge(Host::randomWhole(type, {80, 53}, 3, 0, 99), View::dense);
}

TEST_P(Neighbours, MayLieBeyondAWholeVector) {
    const Host values = Host::randomWhole(f32, {64, 66}, 4);
    for (const dim4& shape : {dim4(27), dim4(1, 27)}) {
        const Host ends =
            Host::generate(f32, shape, [](dim_t i) { return i == 0 || i == 10 || i == 26 ? 1 : 0; });
        EXPECT_TRUE(matches(af::dilate(values.upload(), ends.upload()), model::extremes(values, ends, true)));
    }
}

TEST_P(Neighbours, GiveEveryReaderWhatAStoredResultDoes) {
    const Host values = Host::randomWhole(f32, {68, 64, 2}, 5);
    const Host expected = model::sobel(f32, values, 0);
    const std::vector<array (*)(const array&)> readers{
        [](const array& x) { return af::sum(x, 0); },
        [](const array& x) { return af::sum(x, 1); },
        [](const array& x) { return af::max(x, 2) + 1; },
        [](const array& x) { return af::sum(af::flat(x)); },
        [](const array& x) { return x - af::sum(x, 0); },
        [](const array& x) { return af::accum(x, 0); },
        [](const array& x) { return af::accum(x, 1); },
        [](const array& x) { return af::where(x > 0); },
        [](const array& x) { return af::histogram(x, 16, -64, 64); },
        [](const array& x) { return x.T(); },
        [](const array& x) { return af::reorder(x, 2, 0, 1); },
        [](const array& x) { return af::flip(x, 0); },
        [](const array& x) { return x(seq(1, 66), seq(0, 63, 2), 1) * 2; },
        [](const array& x) { return af::moddims(x, 34, 256) * 2; },
        [](const array& x) { return af::tile(x, 2); },
        [](const array& x) { return x + af::tile(af::range(dim4(17, 64, 2)), 4); },
        [](const array& x) { return af::shift(x, 5, 3); },
        [](const array& x) { return sobelAlong(1, x); }};
    for (std::size_t i = 0; i < readers.size(); ++i)
        EXPECT_TRUE(matches(readers[i](sobelAlong(0, values.upload())), readers[i](expected.upload()))) << i;
}

TEST_P(Neighbours, AreRightAlongAShortLineThatIsReduced) {
    const Host values = Host::randomWhole(f32, {4, 4100}, 6);
    EXPECT_TRUE(matches(af::sum(sobelAlong(0, values.upload()) * 2),
                        af::sum(model::sobel(f32, values, 0).upload() * 2)));
}

TEST_P(Neighbours, AreRightAlongADiagonal) {
    const array image = Host::randomWhole(f32, {40, 40}, 11).upload();
    for (const dim4& box : {dim4(3, 1), dim4(1, 3)}) {
        const auto filtered = [&] { return af::maxfilt(image, box[0], box[1]); };
        const array fused = af::diag(filtered()) * 2;
        EXPECT_TRUE(matches(fused, af::diag(filtered().copy()) * 2));
    }
}

TEST_P(Neighbours, OfAConstantAreFillsBeyondItsEdges) {
    const array fives = af::constant(5, 3, 3);
    EXPECT_TRUE(matches(fives + af::medfilt(fives, 3, 3, AF_PAD_ZERO),
                        Host(f32, {3, 3}, {5, 10, 5, 10, 10, 10, 5, 10, 5})));
}

TEST_P(Neighbours, FuseWithCastsAndMovesBeforeThemAndWithAllThatFollows) {
    const array image = Host::randomWhole(u8, {200, 180}, 7, 0, 255).upload();
    const array mask = lopsidedMask().upload();
    EXPECT_EQ(launchesOf([&] { return af::sobel(image.T()) > 100; }), 1U);
    EXPECT_EQ(launchesOf([&] { return af::sum(af::flat(af::medfilt(image))); }), 1U);
    EXPECT_EQ(launchesOf([&] { return af::dilate(image, mask) - af::minfilt(image); }), 1U);
}

TEST_P(Neighbours, CostOneStoredArrayWhereTheyCannotFuse) {
    const array image = Host::randomWhole(f32, {60, 50}, 8).upload();
    EXPECT_EQ(launchesOf([&] { return af::maxfilt(af::minfilt(image)); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::maxfilt(af::exp(image)); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::flip(af::maxfilt(image), 0); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::resize(af::maxfilt(image), 30, 20, AF_INTERP_BILINEAR); }), 2U);
}

TEST_P(Neighbours, CostOneStoredArrayBesideATile) {
    const array image = Host::randomWhole(f32, {60, 50}, 12).upload();
    const array strip = Host::randomWhole(f32, {15, 50}, 13).upload();
    EXPECT_EQ(launchesOf([&] { return af::maxfilt(af::tile(strip, 4)); }), 2U);
    EXPECT_EQ(launchesOf([&] { return ((af::maxfilt(image) + af::tile(strip, 4)) * 2 + 1) * 3; }), 2U);
}

TEST_P(Neighbours, OfALockedArrayCostOneCopy) {
    const array image = Host::randomWhole(f32, {60, 50}, 14).upload();
    const array mask = lopsidedMask().upload();
    image.lock();
    EXPECT_EQ(launchesOf([&] { return af::medfilt(image); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::maxfilt(image); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::sobel(image); }), 2U);
    EXPECT_EQ(launchesOf([&] { return af::dilate(image, mask); }), 2U);
    image.unlock();
}

TEST_P(Neighbours, AreNotKeptWhenTheirFormulaIsReadAgain) {
    const array wide = af::medfilt(Host::randomWhole(u8, {60, 50}, 8, 0, 255).upload()).as(c64);
    const Meter meter;
    for (const int factor : {2, 3, 4}) (wide * factor).eval();
    EXPECT_EQ(meter.bytesStored() % wide.bytes(), 0U);
}

KILN_SUITE(Channels, everyBackend());

TEST_P(Channels, GreyScalingAndAThresholdAfterAResizeAddNoLaunch) {
    for (const af::dtype type : {f32, u8}) {
        const array image = Host::randomWhole(type, {300, 200, 3}, 9, 0, 255).upload();
        for (const af::interpType method : {AF_INTERP_NEAREST, AF_INTERP_BILINEAR}) {
            const auto resized = [&] { return af::resize(image, 450, 130, method); };
            // No grey lies near the threshold, so contracted multiply-adds cannot matter.
            const auto bright = [](const array& rgb) {
                return af::rgb2gray(af::round(rgb), 1, 2, 4) / 7 > 128.05;
            };
            EXPECT_EQ(launchesOf(resized), 1U);
            EXPECT_EQ(launchesOf([&] { return af::rgb2gray(resized()) / 255 > 0.5; }), 1U);
            EXPECT_TRUE(matches(bright(resized()), bright(resized().copy())));
        }
    }
}

TEST_P(Channels, AChainOfHalvingsStaysShort) {
    array sums = af::constant(1, 1 << 14).copy();
    while (sums.elements() > 1) sums = sums(seq(0, af::end, 2)) + sums(seq(1, af::end, 2));
    EXPECT_EQ(sums.scalar<float>(), 1 << 14);
}

TEST_P(Channels, AFewEqualShapesAreJoinedByOneKernel) {
    const Host values = Host::randomWhole(f32, {70, 65}, 10);
    const Host negated = model::map(f32, values, std::negate());
    const array in = values.upload();
    for (int axis = 0; axis < 4; ++axis) {
        const Meter meter;
        const array joined = af::join(axis, in, -in, in);
        EXPECT_EQ(meter.launches(), 1U);
        EXPECT_TRUE(matches(joined, model::join(axis, model::join(axis, values, negated), values)));
    }
}

}  // namespace
}  // namespace kiln::test
