#include <algorithm>

#include "support/support.hpp"

namespace kiln::test {
namespace {

constexpr std::array borders{AF_PAD_ZERO, AF_PAD_SYM, AF_PAD_CLAMP_TO_EDGE, AF_PAD_PERIODIC};

/// -1 for a zero.
dim_t sourceOf(dim_t position, dim_t extent, af::borderType border) {
    if (position >= 0 && position < extent) return position;
    const dim_t repeated = (position % extent + extent) % extent;
    if (border == AF_PAD_PERIODIC) return repeated;
    if (border == AF_PAD_SYM) return extent - 1 - repeated;
    return border == AF_PAD_ZERO ? -1 : std::clamp<dim_t>(position, 0, extent - 1);
}

testing::AssertionResult padsRightly(const Operand& in, const af::dim4& before, const af::dim4& after,
                                     af::borderType border) {
    Host expected(in.host.type(), before + in.host.dims() + after);
    for (dim_t i = 0; i < expected.elements(); ++i) {
        Coordinates at = expected.coordinatesOf(i);
        for (int axis = 0; axis < 4; ++axis)
            at[axis] = sourceOf(at[axis] - before[axis], in.host.dims()[axis], border);
        if (std::ranges::min(at) >= 0) expected.copy(i, in.host, in.host.indexOf(at));
    }
    return matches(af::pad(in.array, before, after, border), expected) << " with border " << border;
}

KILN_SUITE(Pad, everyBackend());
KILN_SUITE_OVER(PadView, everyBackend(), allViews);
KILN_SUITE_OVER(PadSize, everyBackend(), typeOfEachSize);

TEST_P(Pad, EachBorderOnEveryAxisAndWiderThanTheArray) {
    const Operand in = makeOperand(Host::random(f32, {5, 3, 2, 1}, 1), View::dense);
    for (const af::borderType border : borders)
        EXPECT_TRUE(padsRightly(in, {2, 8, 0, 1}, {5, 7, 1, 2}, border));
}

TEST_P(Pad, EachBorderOverManyTiles) {
    const Operand in = makeOperand(Host::random(f32, {301, 233}, 1), View::dense);
    for (const af::borderType border : borders)
        EXPECT_TRUE(padsRightly(in, {3, 1, 0, 0}, {2, 4, 0, 0}, border));
}

TEST_P(PadView, ReadsAView) {
    const Operand in = makeOperand(Host::random(f32, {7, 5, 2}, 1), subject());
    EXPECT_TRUE(padsRightly(in, {1, 2, 0, 0}, {0, 3, 0, 0}, AF_PAD_SYM));
}

TEST_P(PadSize, AddsZeros) {
    const Operand in = makeOperand(Host::random(subject(), {7, 5}, 1, 1, 9), View::dense);
    EXPECT_TRUE(padsRightly(in, {0, 2, 0, 0}, {1, 0, 0, 0}, AF_PAD_ZERO));
}

TEST_P(Pad, FusesWithItsNeighbours) {
    const af::array a = Host::column(s32, {1, 2, 3}).upload();
    const auto before = counters().launches;
    const af::array result = af::pad(a * 2, {1, 0, 0, 0}, {2, 0, 0, 0}, AF_PAD_ZERO) + 1;
    result.eval();
    EXPECT_EQ(counters().launches - before, 1U);
    EXPECT_TRUE(matches(result, Host::column(s32, {1, 3, 5, 7, 1, 1})));
}

TEST_P(Pad, EdgesAndRefusals) {
    const af::array a = af::constant(1, 3);
    const af::dim4 nothing(0, 0, 0, 0);
    const dim_t one = 1;
    EXPECT_TRUE(matches(af::pad(a, nothing, nothing, AF_PAD_SYM), a));
    EXPECT_TRUE(af::pad(af::array(), {1, 1, 0, 0}, nothing, AF_PAD_SYM).isempty());
    EXPECT_TRUE(matches(resultOf(af_pad, a.get(), 1U, &one, 1U, &one, AF_PAD_ZERO),
                        Host::column(f32, {0, 1, 1, 1, 0})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"pad", "end", "-1"}, [&] {
        af::pad(a, nothing, {0, -1, 0, 0}, AF_PAD_ZERO);
    }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"pad", "too large"}, [&] {
        af::pad(a, {1 << 30, 1 << 30, 0, 0}, nothing, AF_PAD_ZERO);
    }));
}

}  // namespace
}  // namespace kiln::test
