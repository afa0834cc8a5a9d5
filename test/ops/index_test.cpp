#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::end;
using af::seq;
using af::span;
using model::Region;

/// Parts of a 9x8x4x3 array.
const std::array regions{
    Region{{{0, 9}, {0, 8}, {0, 4}, {0, 3}}},
    Region{{{1, 7}, {2, 5}, {1, 2}, {1, 2}}},
    Region{{{0, 9}, {0, 8}, {3, 1}, {2, 1}}},
    Region{{{4, 1}, {0, 8}, {0, 4}, {1, 1}}},
    Region{{{1, 4, 2}, {0, 3, 3}, {0, 2, 3}, {0, 2, 2}}},
    Region{{{8, 9, -1}, {7, 4, -2}, {3, 4, -1}, {0, 3}}},
    Region{{{8, 1}, {7, 1}, {3, 1}, {2, 1}}},
};
const af::dim4 whole(9, 8, 4, 3);

af::array::array_proxy pick(af::array& array, const Region& region) {
    return array(region[0].seq(), region[1].seq(), region[2].seq(), region[3].seq());
}

Host ints(const std::vector<Number>& values) { return Host::column(s32, values); }

KILN_SUITE(Index, everyTarget());
KILN_SUITE_OVER(IndexView, everyTarget(), allViews);
KILN_SUITE(Assign, everyTarget());
KILN_SUITE_OVER(AssignType, everyTarget(), allTypes);
KILN_SUITE_OVER(AssignView, everyTarget(), allViews);

TEST_P(IndexView, PicksEachRegion) {
    auto [in, a] = makeOperand(Host::random(f32, whole, 1), subject());
    for (const Region& region : regions) EXPECT_TRUE(matches(pick(a, region), model::slice(in, region)));
}

TEST_P(IndexView, OneIndexRunsOverAllElements) {
    const auto [in, a] = makeOperand(Host::random(f32, {6, 5, 2}, 1), subject());
    const Host flat = model::reshape(in, {60});
    EXPECT_TRUE(matches(a(seq(4, 52, 3)), model::slice(flat, {{{4, 17, 3}}})));
    EXPECT_TRUE(matches(a(seq(59, 0, -1)), model::flip(flat, 0)));
    EXPECT_TRUE(matches(a(37), Host::column(f32, {flat[37]})));
}

TEST_P(Index, CountsNegativePositionsFromTheEnd) {
    const af::array a = ints({10, 11, 12, 13, 14, 15}).upload();
    EXPECT_TRUE(matches(a(end), ints({15})));
    EXPECT_TRUE(matches(a(end - 2), ints({13})));
    EXPECT_TRUE(matches(a(seq(3, end)), ints({13, 14, 15})));
    EXPECT_TRUE(matches(a(seq(-3, -2)), ints({13, 14})));
    EXPECT_TRUE(matches(a(seq(end, 0, -2)), ints({15, 13, 11})));
    EXPECT_TRUE(matches(a(seq(2)), ints({10, 11})));
    EXPECT_TRUE(matches(a(seq(end)), a));
    EXPECT_TRUE(matches(a(seq(1, 5, 3)), ints({11, 14})));
}

TEST_P(Index, AVectorKeepsItsOrientation) {
    for (int axis = 0; axis < 4; ++axis) {
        af::dim4 dims(1, 1, 1, 1);
        dims[axis] = 4;
        const af::array a = Host(s32, dims, {5, 6, 7, 8}).upload();
        dims[axis] = 2;
        EXPECT_TRUE(matches(a(seq(1, 2)), Host(s32, dims, {6, 7})));
    }
}

TEST_P(Index, NamedSlicesAndMissingIndices) {
    const Host in = Host::random(f32, {5, 4, 3}, 1);
    const af::array a = in.upload();
    EXPECT_TRUE(matches(a.row(2), model::slice(in, {{{2, 1}, {0, 4}, {0, 3}}})));
    EXPECT_TRUE(matches(a.cols(1, 2), model::slice(in, {{{0, 5}, {1, 2}, {0, 3}}})));
    EXPECT_TRUE(matches(a.slice(end), model::slice(in, {{{0, 5}, {0, 4}, {2, 1}}})));
    EXPECT_TRUE(matches(a(seq(1, 3), 3), model::slice(in, {{{1, 3}, {3, 1}, {0, 3}}})));
}

TEST_P(Index, SlicesOfSlicesAndOfPendingWork) {
    const Host in = Host::random(s32, {40, 30}, 1, -100, 100);
    const af::array a = in.upload();
    const af::array inner = a(seq(37, 1, -2), seq(2, 28));
    EXPECT_TRUE(matches(inner(seq(15, 3, -3), seq(1, 25, 4)), model::slice(in, {{{7, 5, 6}, {3, 7, 4}}})));

    const Region region{{{3, 10, 3}, {29, 6, -5}}};
    af::array pending = a * a;
    EXPECT_TRUE(
        matches(pick(pending, region), model::slice(model::map(s32, in, in, std::multiplies()), region)));
}

TEST_P(Index, RefusesPositionsOutsideTheArray) {
    const af::array a = af::constant(1, 4, 3);
    const auto read = [&](const seq& rows, const seq& columns) {
        return [=] { static_cast<af::array>(a(rows, columns)).eval(); };
    };
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"index", "4"}, read(seq(0, 4), span)));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"index", "3"}, read(span, seq(3, 3))));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"index"}, read(seq(-9, -1), span)));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"index"}, read(af_seq{0, 1e300, 1}, span)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"index", "step"}, read(seq(3, -3), span)));

    af_array out = nullptr;
    const af_seq notANumber{NAN, 2, 1};
    EXPECT_TRUE(failed(AF_ERR_ARG, {"index"}, af_index(&out, a.get(), 1, &notANumber)));
}

TEST_P(AssignView, WritesEachRegionOfAView) {
    for (const Region& region : regions) {
        auto [target, a] = makeOperand(Host::random(f32, whole, 1), subject());
        const Host value = Host::random(f32, model::dimsOf(region), 2);
        pick(a, region) = value.upload();
        EXPECT_TRUE(matches(a, model::assign(target, region, value)));
    }
}

TEST_P(AssignView, ReadsAView) {
    const Host target = Host::random(f32, whole, 1);
    for (const Region& region : {regions[1], regions[5]}) {
        const auto [value, b] = makeOperand(Host::random(f32, model::dimsOf(region), 2), subject());
        af::array a = target.upload();
        pick(a, region) = b;
        EXPECT_TRUE(matches(a, model::assign(target, region, value)));
    }
}

TEST_P(AssignType, WritesArraysAndScalars) {
    const af::dtype type = subject();
    const Host target = Host::random(type, {37, 5}, 1);
    const Host value = Host::random(type, {33, 2}, 2);
    af::array a = target.upload();
    a(seq(1, 33), seq(1, 3, 2)) = value.upload();
    a(36, span) = 1;
    const Host ones(type, {1, 5}, {1, 1, 1, 1, 1});
    EXPECT_TRUE(matches(
        a, model::assign(model::assign(target, {{{1, 33}, {1, 2, 2}}}, value), {{{36, 1}, {0, 5}}}, ones)));
}

TEST_P(Assign, TouchesNothingBesideItsRegion) {
    for (const af::dtype type : {u8, f32}) {
        for (const dim_t length : edgeSizes(1, 65537)) {
            const Host target = Host::random(type, {length + 40}, 1, 0, 100);
            const Host value = Host::random(type, {length}, 2, 100, 200);
            for (const dim_t first : {1, 16}) {
                af::array a = target.upload();
                const Region region{{{first, length}}};
                pick(a, region) = value.upload();
                EXPECT_TRUE(matches(a, model::assign(target, region, value)));
            }
        }
    }
}

TEST_P(Assign, WritesTransposedValuesIntoEveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        const Host target = Host::random(f32, {dims[0] + 3, dims[1] + 2}, 1);
        const Host value = Host::random(f32, {dims[1], dims[0]}, 2);
        const Region region{{{1, dims[0]}, {1, dims[1]}}};
        af::array a = target.upload();
        pick(a, region) = value.upload().T();
        EXPECT_TRUE(matches(a, model::assign(target, region, model::transpose(value))));
    }
}

TEST_P(Assign, OneIndexRunsOverAllElements) {
    af::array a = af::constant(0, 3, 3, s32);
    a(seq(0, 8, 4)) = ints({1, 2, 3}).upload();
    a(5) = 9;
    EXPECT_TRUE(matches(a, Host(s32, {3, 3}, {1, 0, 0, 0, 2, 9, 0, 0, 3})));
}

TEST_P(Assign, AVectorTakesAnyVectorOfItsLengthOrOneElement) {
    af::array a = af::constant(0, 5, s32);
    a(seq(0, 2)) = Host(s32, {1, 3}, {1, 2, 3}).upload();
    a(seq(3, 4)) = ints({7}).upload();
    EXPECT_TRUE(matches(a, ints({1, 2, 3, 7, 7})));
}

TEST_P(Assign, CastsTheValue) {
    af::array a = af::constant(0, 3, s32);
    a(seq(0, 1)) = Host::column(f64, {2.75, -2.75}).upload();
    a(2) = 5.5;
    EXPECT_TRUE(matches(a, ints({2, -2, 5})));
}

TEST_P(Assign, CompoundOperatorsUpdateOnlyTheSlice) {
    af::array a = ints({10, 20, 30, 40}).upload();
    a(seq(0, 1)) += 1;
    a(seq(1, 2)) -= ints({1, 2}).upload();
    a(seq(2, 3)) *= 2;
    a(3) /= 3;
    EXPECT_TRUE(matches(a, ints({11, 20, 56, 26})));
}

TEST_P(Assign, AnEmptyValueChangesNothing) {
    af::array a = ints({1, 2, 3}).upload();
    a(seq(0, 1)) = af::array();
    EXPECT_TRUE(matches(a, ints({1, 2, 3})));
}

TEST_P(Assign, TheCFunctionLeavesItsOperandAlone) {
    const af::array a = ints({1, 2, 3}).upload();
    const af::array value = ints({9}).upload();
    const af_seq middle{1, 1, 1};
    EXPECT_TRUE(matches(resultOf(af_assign_seq, a.get(), 1U, &middle, value.get()), ints({1, 9, 3})));
    EXPECT_TRUE(matches(a, ints({1, 2, 3})));
}

TEST_P(Assign, ARefusalLeavesTheTargetUnchanged) {
    const Host target = Host::random(f32, {4, 3}, 1);
    af::array a = target.upload();
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"operator=", "2x3", "3x2"}, [&] { a(seq(2), span) = af::constant(0, 3, 2); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator="}, [&] { a(seq(3, 4), span) = af::constant(0, 2, 3); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"operator=", "c32"}, [&] { a(0, span) = af::constant(0, 1, 3, c32); }));
    EXPECT_TRUE(matches(a, target));
}

}  // namespace
}  // namespace kiln::test
