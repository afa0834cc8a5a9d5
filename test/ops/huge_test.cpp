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
