// Arrays with more elements than 31 or 32 bits can count.
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::seq;

KILN_SUITE(Huge, everyBackend());

TEST_P(Huge, AReductionCountsPast32Bits) {
    constexpr dim_t rows = 65537;
    constexpr dim_t columns = 65539;
    const af::array column = Host::generate(u8, {rows}, [](dim_t i) { return i > 0; }).upload();
    EXPECT_EQ(af::count<double>(af::tile(column, 1, columns)), (rows - 1) * columns);
    EXPECT_EQ(af::count<double>(af::iota({rows, columns}, {1}, s64) >= (1LL << 32)),
              rows * columns - (1LL << 32));
}

TEST_P(Huge, ACountPast31BitsIsExactOrRefused) {
    const af::array ones = af::constant(1, 2'200'000'000, u8);
    EXPECT_EQ(af::count<unsigned>(ones), 2'200'000'000);
    EXPECT_TRUE(matches(af::count(ones), Host::column(u32, {2'200'000'000})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"count", "2200000000", "s32"}, [&] { af::count<int>(ones); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"nonzeros", "2200000000", "s32"}, [&] { ones.nonzeros(); }));
}

TEST_P(Huge, ACountPast32BitsIsExactOrRefused) {
    const af::array trues = af::constant(1, 1LL << 32, b8);
    EXPECT_EQ(af::sum<double>(trues), 0x1p32);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"count", "4294967296", "u32"}, [&] { af::count(trues, 0); }));
}

TEST_P(Huge, ACountMustFitANarrowTypeToo) {
    const af::array trues = af::constant(1, 256, b8);
    EXPECT_EQ(af::count<unsigned char>(trues(seq(255))), 255);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"count", "256", "u8"}, [&] { af::count<unsigned char>(trues); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"sum", "256", "u8"}, [&] { af::sum<unsigned char>(trues); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"count", "256"}, [&] { af::count<char>(trues); }));
}

TEST_P(Huge, ASubscriptOf64BitsIsExact) {
    const af::array positions = af::range(af::dim4(5'000'000'000), 0, s64);
    EXPECT_EQ(positions(positions.elements() - 1).scalar<long long>(), 4'999'999'999);
    EXPECT_EQ(positions(af::end - std::size_t{1}).scalar<long long>(), 4'999'999'998);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"4294967296", "out of range"}, [] { af::range(3)(1LL << 32).eval(); }));
}

TEST_P(Huge, StoresAndLoadsPast31Bits) {
    constexpr dim_t rows = 32771;
    constexpr dim_t columns = 65537;
    const Host column = Host::random(u8, {rows}, 1, 0, 100);
    const Host row = Host::random(u8, {1, columns}, 2, 0, 100);
    {
        af::array a = column.upload() + row.upload();
        a(rows - 3, columns - 1) = 255;

        const model::Region corners{{{0, 2, rows - 1}, {0, 2, columns - 1}}};
        const Host expected = model::map(u8, model::slice(column, {corners[0]}),
                                         model::slice(row, {model::Pick(), corners[1]}), std::plus());
        EXPECT_TRUE(matches(a(corners[0].seq(), corners[1].seq()), expected));
        EXPECT_EQ(af::max<int>(a), 255);
        EXPECT_EQ(af::flat(a)(seq(-3, -3)).scalar<unsigned char>(), 255);

        // The offsets need 64 bits although the indices have 32 or fewer.
        const af::array lastRows = Host::column(s16, {32767, 2}).upload();
        const af::array lastColumn = Host::column(s32, {columns - 1}).upload();
        a(lastRows, lastColumn) = Host::column(u8, {201, 202}).upload();
        EXPECT_TRUE(matches(a(lastRows, lastColumn), Host::column(u8, {201, 202})));
        const af::array linear = Host::column(u32, {rows * (columns - 1) + 2}).upload();
        a(linear) += 1;
        EXPECT_EQ(a(2, columns - 1).scalar<unsigned char>(), 203);
    }
    af::deviceGC();
}

}  // namespace
}  // namespace kiln::test
