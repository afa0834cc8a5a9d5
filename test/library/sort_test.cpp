#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "support/support.hpp"

namespace kiln::test {
namespace {

constexpr std::array sortableTypes{b8, s8, u8, s16, u16, s32, u32, s64, u64, f32, f64};
constexpr std::array sortableOfEachSize{s8, s16, f32, f64};

/// Any bits at all, so the whole range, and NaNs of both signs among the floats.
Host randomBits(af::dtype type, const af::dim4& dims, std::uint64_t seed) {
    if (type == b8) return Host::random(type, dims, seed);
    Host out(type, dims);
    std::mt19937_64 engine(seed);
    for (dim_t i = 0; i < out.elements(); ++i) {
        const std::uint64_t bits = engine();
        std::memcpy(static_cast<char*>(out.data()) + i * sizeOf(type), &bits, sizeOf(type));
    }
    return out;
}

Host sorted(const Host& in, int axis, bool ascending) {
    Host out(in.type(), in.dims());
    std::vector<long double> line(in.dims()[axis]);
    for (dim_t first = 0; first < in.elements(); ++first) {
        Coordinates at = in.coordinatesOf(first);
        if (at[axis] != 0) continue;
        for (; at[axis] < std::ssize(line); ++at[axis]) line[at[axis]] = in[in.indexOf(at)].real();
        long double* nans = std::partition(line.data(), line.data() + line.size(),
                                           [](long double x) { return !std::isnan(x); });
        std::sort(line.data(), nans);
        if (!ascending) std::reverse(line.data(), nans);
        for (at[axis] = 0; at[axis] < std::ssize(line); ++at[axis]) out.set(out.indexOf(at), line[at[axis]]);
    }
    return out;
}

void expectSorts(const Operand& in, int axis) {
    SCOPED_TRACE(describe(in.host.type(), in.host.dims()) + " along " + std::to_string(axis));
    for (const bool ascending : {true, false}) {
        EXPECT_TRUE(matches(af::sort(in.array, axis, ascending), sorted(in.host, axis, ascending)))
            << (ascending ? "ascending" : "descending");
    }
    EXPECT_TRUE(matches(in.array, in.host));
}

KILN_SUITE_OVER(SortOfType, everyBackend(), sortableTypes);

TEST_P(SortOfType, OrdersTheWholeRange) {
    for (const af::dim4& dims : std::vector<af::dim4>{1, 2, 63, 64, 257, 2047, 2048, 2049, {37, 11}}) {
        expectSorts(makeOperand(randomBits(subject(), dims, 1), View::dense), 0);
    }
    const Host ends =
        Host::column(subject(), {highestOf(subject()), 0, lowestOf(subject()), 1, highestOf(subject())});
    expectSorts(makeOperand(ends, View::dense), 0);
    expectSorts(makeOperand(model::tile(ends, {90, 3}), View::dense), 0);
}

KILN_SUITE_OVER(SortOfSize, everyBackend(), sortableOfEachSize);

// On a GPU: one radix sort, one for each of a few long lines, and segments too short for a warp or too long
// for shared memory.
TEST_P(SortOfSize, SortsFewLongLinesAndManyShortOnes) {
    for (const af::dim4& dims : std::vector<af::dim4>{140001, {16385, 2}, {3, 4099}, {70, 600}, {9001, 3}}) {
        SCOPED_TRACE(describe(subject(), dims));
        const Host in = randomBits(subject(), dims, 2);
        EXPECT_TRUE(agreesWithOracle([&] { return af::sort(in.upload(), 0, dims[1] != 2); }));
    }
}

KILN_SUITE(Sort, everyTarget());

TEST_P(Sort, SortsAlongAnyAxisOfAnyView) {
    for (const View view : allViews) {
        SCOPED_TRACE(nameOf(view));
        const Operand in = makeOperand(randomBits(f32, {5, 7, 3, 4}, 3), view);
        for (int axis = 0; axis < 4; ++axis) expectSorts(in, axis);
        expectSorts(makeOperand(randomBits(f32, {1, 300}, 4), view), 1);
        expectSorts(makeOperand(randomBits(f32, 300, 5), view), 0);
    }
}

TEST_P(Sort, PutsNanLastAndNegativeZeroBelowZero) {
    const long double inf = INFINITY;
    const long double nan = NAN;
    for (const af::dtype type : {f32, f64}) {
        const long double tiny = type == f32 ? std::numeric_limits<float>::denorm_min()
                                             : std::numeric_limits<double>::denorm_min();
        const Host in = Host::column(type, {nan, 0.0L, inf, -nan, -tiny, -0.0L, -inf, tiny, 0.0L});
        const Host up = Host::column(type, {-inf, -tiny, -0.0L, 0.0L, 0.0L, tiny, inf, nan, nan});
        const Host down = Host::column(type, {inf, tiny, 0.0L, 0.0L, -0.0L, -tiny, -inf, nan, nan});
        for (const dim_t lines : {1, 3}) {
            const af::array values = model::tile(in, {1, lines}).upload();
            EXPECT_TRUE(matches(af::sort(values), model::tile(up, {1, lines}), {.signedZeros = true}));
            EXPECT_TRUE(
                matches(af::sort(values, 0, false), model::tile(down, {1, lines}), {.signedZeros = true}));
        }
    }
}

TEST_P(Sort, TakesEmptyInputAndRefusesBadInput) {
    EXPECT_TRUE(matches(af::sort(af::array(0, 3, s32)), Host(s32, {0, 3})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"sort", "dim is 4"}, [] { af::sort(af::randu(3), 4); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"sort", "c32"}, [] { af::sort(af::randu(3, c32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"sort", "f16"}, [] { af::sort(af::randu(3, f16)); }));
}

}  // namespace
}  // namespace kiln::test
