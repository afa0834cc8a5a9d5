#include <algorithm>

#include "core/meter.hpp"
#include "ops/ordering.hpp"

namespace kiln::test {
namespace {

Host ascending(const Host& in) { return takeAlong(in, 0, sortedPositions(in, 0, true)); }

void expectFinds(const Operand& sorted, const Operand& values) {
    SCOPED_TRACE(describe(sorted.host.type(), sorted.host.dims()) + ", " + nameOf(values.host.type()));
    std::vector<long double> line(sorted.host.elements());
    for (dim_t i = 0; i < std::ssize(line); ++i) line[i] = sorted.host[i].real();
    for (const bool right : {false, true}) {
        const Host expected = model::map(u32, values.host, [&](Number value) {
            const auto [first, last] = std::equal_range(line.begin(), line.end(), value.real(), isBelow);
            return static_cast<long double>((right ? last : first) - line.begin());
        });
        EXPECT_TRUE(matches(searchSorted(sorted.array, values.array, right), expected))
            << (right ? "right" : "left");
    }
}

void expectFinds(const Host& sorted, const Host& values) {
    expectFinds(makeOperand(sorted, View::dense), makeOperand(values, View::dense));
}

KILN_SUITE(SearchSorted, everyBackend());

TEST_P(SearchSorted, FindsEitherSideOfEqualValues) {
    for (const dim_t length : {0, 1, 2, 3, 4, 63})
        expectFinds(ascending(randomTies(f32, length, 1)), randomTies(f32, {9, 2, 3}, 2));
    const Host row = model::transpose(ascending(Host::randomWhole(s32, 70001, 3, -20000, 20000)));
    expectFinds(makeOperand(row, View::reversed),
                makeOperand(Host::randomWhole(s32, {301, 40}, 4, -21000, 21000), View::transposed));
}

TEST_P(SearchSorted, ComparesMixedTypesExactly) {
    std::vector<Number> near{0x1p-60L, -1 + 0x1p-53L, 0.5, -0.5};
    for (const long double edge : {0.0L, 0x1p11L, 0x1p24L, 0x1p31L, 0x1p53L, 0x1p63L, 0x1p64L}) {
        for (const int offset : {-2, -1, 0, 1, 2}) near.insert(near.end(), {edge + offset, -edge + offset});
    }
    const auto of = [&](af::dtype type) {
        Host values = Host::generate(type, std::ssize(near), [&](dim_t i) {
            return std::clamp(isFloating(type) ? near[i].real() : std::trunc(near[i].real()), lowestOf(type),
                              highestOf(type));
        });
        return isFloating(type) ? model::join(0, values, Host::column(type, {NAN, INFINITY, -INFINITY}))
                                : values;
    };
    for (const auto& [sorted, values] :
         {std::pair{s32, u32}, {f32, s32}, {u8, f16}, {s64, u64}, {s64, f64}, {f32, u64}})
        expectFinds(ascending(of(sorted)), of(values));
}

TEST_P(SearchSorted, TakesFewLaunchesAndNoCopyOfTheVector) {
    af::array sorted = af::range(1 << 20);
    sorted.eval();
    const Meter meter;
    EXPECT_TRUE(matches(searchSorted(sorted, af::range(3, 1, 1, 1, 0, f64) * 1000.5),
                        Host::column(u32, {0, 1001, 2001})));
    EXPECT_LE(meter.launches(), 3U);
    EXPECT_LT(meter.bytesStored(), 100U);
}

TEST_P(SearchSorted, TakesNoValuesAndRefusesBadInput) {
    const af::array some = af::range(3);
    EXPECT_TRUE(matches(searchSorted(some, af::array(0, 2)), Host(u32, {0, 2})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"searchSorted", "sorted is 3x2"},
                       [&] { searchSorted(af::constant(1, 3, 2), some); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"values is c32"}, [&] { searchSorted(some, some.as(c32)); }));
    EXPECT_TRUE(
        throws(AF_ERR_SIZE, {"sorted", "u32"}, [&] { searchSorted(af::constant(0, dim_t{1} << 32), some); }));
}

}  // namespace
}  // namespace kiln::test
