#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::seq;
using af::span;

/// Runs `body` once as a gfor, and once as a plain loop, each on a copy of `start`.
template <class Body>
testing::AssertionResult equalsALoop(const af::array& start, int first, int last, int step,
                                     const Body& body) {
    af::array batched = start;
    gfor(seq i, first, last, step) body(batched, i);
    af::array looped = start;
    for (int i = first; i <= last; i += step) body(looped, i);
    return matches(batched, looped);
}

af::array numbers(const af::dim4& dims, std::uint64_t seed) {
    return Host::randomWhole(s32, dims, seed).upload();
}

KILN_SUITE(Gfor, everyBackend());

TEST_P(Gfor, RunsAlongEachAxis) {
    const af::array a = numbers({5, 5, 5}, 1);
    const af::array b = numbers({5, 5, 5}, 2);
    EXPECT_TRUE(equalsALoop(a, 0, 4, 1,
                            [&](af::array& out, const auto& i) { out(i, span) = b(i, span) > b(0, span); }));
    EXPECT_TRUE(equalsALoop(a, 0, 4, 2, [&](af::array& out, const auto& i) { out(span, i) += b(span, i); }));
    EXPECT_TRUE(equalsALoop(
        a, 1, 3, 1, [&](af::array& out, const auto& i) { out(span, span, i) = b(span, span, i).T(); }));
    EXPECT_TRUE(equalsALoop(numbers({3, 2, 2, 5}, 3), 1, 4, 1,
                            [&](af::array& out, const auto& i) { out(span, span, span, i) *= 2; }));
}

TEST_P(Gfor, AValueWithoutTheAxisServesEveryRound) {
    const af::array row = numbers({1, 7}, 2);
    EXPECT_TRUE(
        equalsALoop(numbers({6, 7}, 1), 1, 4, 1, [&](af::array& out, const auto& i) { out(i, span) = row; }));
    EXPECT_TRUE(
        equalsALoop(numbers({6, 7}, 1), 1, 4, 1, [&](af::array& out, const auto& i) { out(span, i) = 3; }));
}

TEST_P(Gfor, TheSequenceIsAnOperandAndMayBeMoved) {
    const af::array a = numbers({9}, 1);
    EXPECT_TRUE(
        equalsALoop(a, 0, 3, 1, [&](af::array& out, const auto& i) { out(i) = a(i + 1) - a(2 * i); }));
    EXPECT_TRUE(
        equalsALoop(a.T(), 0, 8, 1, [&](af::array& out, const auto& i) { out(i) = af::count(a == i); }));
    EXPECT_TRUE(
        equalsALoop(numbers({3, 4}, 2), 0, 3, 1, [&](af::array& out, const auto& i) { out(span, i) = i; }));
}

TEST_P(Gfor, MixesWithIndexArraysAndWithItself) {
    const af::array a = numbers({5, 5}, 1);
    const af::array rows = Host::column(s32, {4, 0, 2}).upload();
    EXPECT_TRUE(equalsALoop(a, 0, 3, 1,
                            [&](af::array& out, const auto& i) { out(rows, i) = af::flip(a(rows, i), 0); }));
    EXPECT_TRUE(equalsALoop(a, 0, 3, 1, [&](af::array& out, const auto& i) { out(i, i + 1) += a(i, i); }));
}

TEST_P(Gfor, BatchFuncStretchesEveryElementwiseFunction) {
    const af::array column = Host::column(s32, {1, 5}).upload();
    const af::array row = Host(s32, {1, 3}, {2, 3, 4}).upload();
    const auto clampBelow = [](const af::array& in, const af::array& hi) {
        return af::clamp(in, hi - 9, hi);
    };
    EXPECT_TRUE(matches(af::batchFunc(column, row, af::mod), Host(s32, {2, 3}, {1, 1, 1, 2, 1, 1})));
    EXPECT_TRUE(matches(af::batchFunc(column, row, clampBelow), Host(s32, {2, 3}, {1, 2, 1, 3, 1, 4})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"mod"}, [&] { af::mod(column, row); }));
}

TEST_P(Gfor, TheFlagIsClearedHoweverTheLoopEnds) {
    af::array a = numbers({4, 3}, 1);
    gfor(const seq i, 2) {
        EXPECT_TRUE(af::gforGet() && i.m_gfor);
        break;
    }
    EXPECT_FALSE(af::gforGet());
    EXPECT_TRUE(
        throws(AF_ERR_ARG, {"gfor", "nest"}, [&] { gfor(seq i, 2) a(i) = af::batchFunc(a, a, af::mod); }));
    EXPECT_TRUE(throws(AF_ERR_RUNTIME, {"mask", "gfor"}, [&] { gfor(seq i, 2) a(a(span, i) > 0) = 0; }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator="}, [&] { gfor(seq i, 2) a(span, i) = a; }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"batchFunc", "func"}, [&] { af::batchFunc(a, a, nullptr); }));
    EXPECT_TRUE(af::gforToggle());
    af::gforSet(false);
    EXPECT_FALSE(af::gforGet());
}

}  // namespace
}  // namespace kiln::test
