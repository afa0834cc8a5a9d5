// The sinks Store and Store rows, gathers, scatters and plain copies.
#include "large/large.hpp"

namespace kiln::test {
namespace {

using af::span;

KILN_LARGE_SUITE(LargeStore, bothSizes);

Number same(dim_t value) { return value; }
Number mirrored(dim_t value) { return period - 1 - value; }

TEST_P(LargeStore, AnExpression) {
    KILN_NEEDS_BYTES_EACH(2);
    EXPECT_TRUE(repeats(~sawtooth(), elements(), [](dim_t value) { return 255 - value; }));
}

TEST_P(LargeStore, FlipsShiftsAndLookups) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = sawtooth();
    EXPECT_TRUE(repeats(af::flip(in, 0), elements(), mirrored));
    EXPECT_TRUE(repeats(af::shift(in, -7), elements(), [](dim_t value) { return (value + 7) % period; }));
    EXPECT_TRUE(repeats(af::lookup(in, elements() - 1 - positions()), elements(), mirrored));
}

TEST_P(LargeStore, ATranspose) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array turned = asMatrix(sawtooth()).T();
    EXPECT_TRUE(matchesAtLandmarks(
        turned, u8, elements(), [&](dim_t i) { return (i / columns() + i % columns() * rows()) % period; }));
    const af::array down =
        Host::generate(s16, {columns()}, [&](dim_t i) { return i * rows() % period; }).upload();
    const af::array across = Host::generate(s16, {1, rows()}, [](dim_t i) { return i % period; }).upload();
    EXPECT_TRUE(equalsEverywhere(turned, (down + across) % period));
}

TEST_P(LargeStore, AJoin) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = sawtooth();
    EXPECT_TRUE(repeats(af::join(0, in(between(3, elements())), in(between(0, 3))), elements(),
                        [](dim_t value) { return (value + 3) % period; }));
}

TEST_P(LargeStore, AWriteCopiesWhatIsShared) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = sawtooth();
    af::array written = in;
    written(between(elements() - 2, elements())) = 255;
    EXPECT_TRUE(repeats(in, elements(), same));
    EXPECT_EQ(af::count<dim_t>(written != in), 2);
    EXPECT_TRUE(matchesAtLandmarks(written, u8, elements(),
                                   [&](dim_t i) { return i < elements() - 2 ? i % period : 255; }));
}

TEST_P(LargeStore, ToTheHostAndBack) {
    KILN_NEEDS_BYTES_EACH(2);
    const std::unique_ptr<unsigned char, void (*)(const void*)> bytes(sawtooth().host<unsigned char>(),
                                                                      af::freeHost);
    for (const dim_t place : landmarks(elements())) EXPECT_EQ(bytes.get()[place], place % period) << place;
    EXPECT_TRUE(repeats(af::array(elements(), bytes.get()), elements(), same));
}

TEST_P(LargeStore, RowsThatUseTheirOwnSums) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = asMatrix(sawtooth());
    const auto launches = counters().launches;
    const af::array out = stored((in + af::sum(in, 0)).as(u8));
    EXPECT_EQ(counters().launches - launches, 1);
    const auto sumOf = [&](dim_t column) { return sumOfSawtooth(column * rows(), rows()); };
    EXPECT_TRUE(matchesAtLandmarks(out, u8, elements(),
                                   [&](dim_t i) { return (i % period + sumOf(i / rows())) % 256; }));
    EXPECT_TRUE(equalsEverywhere(out, in + Host::generate(u8, {1, columns()}, sumOf).upload()));
}

TEST_P(LargeStore, AScatterOfAFewValues) {
    KILN_NEEDS_BYTES_EACH(1);
    af::array target = sawtooth();
    const std::vector<dim_t> places = landmarks(elements());
    const af::array indices(std::ssize(places), places.data());
    target(indices) += af::constant(4, indices.dims(), u8);
    EXPECT_TRUE(matchesAtLandmarks(target, u8, elements(), [](dim_t i) { return i % period + 4; }));
    EXPECT_EQ(af::sum<dim_t>(target.as(s64)), sumOfSawtooth(0, elements()) + 4 * std::ssize(places));
}

TEST_P(LargeStore, AScatterOfNearlyAllColumns) {
    KILN_NEEDS_BYTES_EACH(2);
    const af::array in = asMatrix(sawtooth());
    af::array target = af::constant(255, in.dims(), u8);
    target(span, af::range(columns()) > 0) = in(span, between(1, columns()));
    EXPECT_TRUE(
        matchesAtLandmarks(target, u8, elements(), [&](dim_t i) { return i < rows() ? 255 : i % period; }));
    EXPECT_EQ(af::count<dim_t>(target != in), rows());
}

TEST_P(LargeStore, AHistogram) {
    KILN_NEEDS_BYTES_EACH(1);
    const af::array counts = scatter(af::constant(0, period, u64), sawtooth(), af::constant(1, 1, u64));
    EXPECT_TRUE(matches(counts, Host::generate(u64, {period}, [&](dim_t) { return elements() / period; })));
}

}  // namespace
}  // namespace kiln::test
