// diag, lower and upper.
#include <climits>
#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

Host triangleOf(const Host& in, int side, bool hasUnitDiagonal) {
    return Host::generate(in.type(), in.dims(), [&](dim_t i) -> Number {
        const auto [row, column, z, w] = in.coordinatesOf(i);
        if (row == column && hasUnitDiagonal) return 1;
        return (column - row) * side >= 0 ? in[i] : 0;
    });
}

Host matricesOf(const Host& columns, int number) {
    const dim_t size = columns.dims()[0] + std::abs(number);
    Host out(columns.type(), {size, size, columns.dims()[1]});
    for (dim_t i = 0; i < columns.elements(); ++i) {
        const auto [along, matrix, z, w] = columns.coordinatesOf(i);
        out.copy(out.indexOf({along + std::max(-number, 0), along + std::max(number, 0), matrix, 0}), columns,
                 i);
    }
    return out;
}

KILN_SUITE(Diagonal, everyBackend());
KILN_SUITE_OVER(DiagonalType, everyBackend(), allTypes);
KILN_SUITE_OVER(DiagonalView, everyBackend(), allViews);

TEST_P(DiagonalType, GoesIntoAMatrixAndComesBack) {
    const Host columns = Host::random(subject(), {5, 2}, 1);
    const af::array matrices = af::diag(columns.upload(), -2, false);
    EXPECT_TRUE(matches(af::upper(matrices.T(), true),
                        triangleOf(model::transpose(matricesOf(columns, -2)), 1, true)));
    EXPECT_TRUE(matches(af::diag(matrices, -2), model::reshape(columns, {5, 1, 2})));
}

TEST_P(DiagonalView, TakesTrianglesAndWholeDiagonalsOfRectangles) {
    const auto [in, a] = makeOperand(Host::random(f32, {5, 8, 2, 3}, 1), subject());
    EXPECT_TRUE(matches(af::lower(a), triangleOf(in, -1, false)));
    for (const auto& [number, length] : {std::pair{0, 5}, {2, 5}, {6, 2}, {-3, 2}}) {
        Host expected(f32, {length, 1, 2, 3});
        for (dim_t i = 0; i < expected.elements(); ++i) {
            const auto [along, y, z, w] = expected.coordinatesOf(i);
            expected.set(i, in(along + std::max(-number, 0), along + std::max(number, 0), z, w));
        }
        EXPECT_TRUE(matches(af::diag(a, number), expected));
    }
}

TEST_P(Diagonal, FillsManyTiles) {
    const Host column = Host::random(f32, {301}, 1);
    for (const int number : {0, 3})
        EXPECT_TRUE(matches(af::diag(column.upload(), number, false), matricesOf(column, number)));
    const Host in = Host::random(f32, {301, 259}, 2);
    EXPECT_TRUE(matches(af::lower(in.upload(), true), triangleOf(in, -1, true)));
}

TEST_P(Diagonal, FusesAndDropsNan) {
    const af::array a = Host(f32, {2, 2}, {1, NAN, 2, 3}).upload();
    const af::array column = Host::column(f32, {10, 20}).upload();
    const auto before = counters().launches;
    const af::array result = af::upper(a) + af::diag(column, 0, false);
    result.eval();
    EXPECT_EQ(counters().launches - before, 1U);
    EXPECT_TRUE(matches(result, Host(f32, {2, 2}, {11, 0, 2, 23})));
}

TEST_P(Diagonal, EdgesAndRefusals) {
    const af::array a = af::constant(7, 3, 3);
    EXPECT_TRUE(af::diag(a, 3).isempty());
    EXPECT_TRUE(af::diag(a, INT_MIN).isempty());
    EXPECT_TRUE(af::diag(af::array(), 1, false).isempty());
    EXPECT_TRUE(af::lower(af::array()).isempty());
    EXPECT_TRUE(matches(af::diag(a(0)), Host::column(f32, {7})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"diag", "column", "extract"}, [&] { af::diag(a.col(0)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"diag", "3x3x2"}, [&] { af::diag(af::tile(a, 1, 1, 2), 0, false); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"diag", "too large"}, [&] { af::diag(a, INT_MIN, false); }));
}

}  // namespace
}  // namespace kiln::test
