// Index arrays, masks, lookup and kiln::scatter.
#include <cmath>
#include <numeric>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::seq;
using af::span;

using Positions = std::vector<dim_t>;
/// The positions that are picked along each axis.
using Grid = std::array<Positions, 4>;

Positions upTo(dim_t count) {
    Positions all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

Grid gridOf(const af::dim4& dims, int axis, const Positions& along) {
    Grid grid{upTo(dims[0]), upTo(dims[1]), upTo(dims[2]), upTo(dims[3])};
    grid[axis] = along;
    return grid;
}

af::dim4 dimsOf(const Grid& grid) {
    return {std::ssize(grid[0]), std::ssize(grid[1]), std::ssize(grid[2]), std::ssize(grid[3])};
}

dim_t placeOf(const Host& whole, const Grid& grid, const Coordinates& at) {
    return whole.indexOf({grid[0][at[0]], grid[1][at[1]], grid[2][at[2]], grid[3][at[3]]});
}

Host picked(const Host& in, const Grid& grid) {
    Host out(in.type(), dimsOf(grid));
    for (dim_t i = 0; i < out.elements(); ++i) out.copy(i, in, placeOf(in, grid, out.coordinatesOf(i)));
    return out;
}

Host combined(Host target, const Grid& grid, const Host& values,
              const std::function<Number(Number, Number)>& join) {
    for (dim_t i = 0; i < values.elements(); ++i) {
        const dim_t place = placeOf(target, grid, values.coordinatesOf(i));
        target.set(place, join(target[place], values[i]));
    }
    return target;
}

Host assigned(const Host& target, const Grid& grid, const Host& values) {
    return combined(target, grid, values, [](Number, Number next) { return next; });
}

af::array upload(const Positions& positions, af::dtype type = s32) {
    return Host::generate(type, {std::ssize(positions)}, [&](dim_t i) { return positions[i]; }).upload();
}

Positions randomPositions(dim_t count, int extent) {
    const Host drawn = Host::randomWhole(s32, {count}, 7, 0, extent - 1);
    Positions positions(count);
    for (dim_t i = 0; i < count; ++i) positions[i] = static_cast<dim_t>(drawn[i].real());
    return positions;
}

Positions wherePositive(const Host& in) {
    Positions positions = upTo(in.elements());
    std::erase_if(positions, [&](dim_t i) { return !(in[i].real() > 0); });
    return positions;
}

Host ints(const std::vector<Number>& values) { return Host::column(s32, values); }

/// The launches and the bytes stored.
std::pair<unsigned long long, unsigned long long> costOf(const std::function<void()>& work) {
    const Counters before = counters();
    work();
    return {counters().launches - before.launches, counters().bytesStored - before.bytesStored};
}

constexpr std::array indexTypes{s8, u8, s16, u16, s32, u32, s64, u64, f16, f32, f64};

KILN_SUITE(IndexArray, everyBackend());
KILN_SUITE_OVER(IndexArrayType, everyBackend(), indexTypes);
KILN_SUITE_OVER(IndexArrayView, everyBackend(), allViews);
KILN_SUITE_OVER(IndexArraySize, everyTarget(), typeOfEachSize);
KILN_SUITE(Mask, everyBackend());
KILN_SUITE(Scatter, everyBackend());
KILN_SUITE_OVER(ScatterType, everyBackend(), allTypes);

TEST_P(IndexArrayType, ServesAnExtentThatItCannotHold) {
    const Host in = Host::generate(s32, {70000}, [](dim_t i) { return i; });
    EXPECT_TRUE(matches(in.upload()(upload({127, 0, 5, 5}, subject())), ints({127, 0, 5, 5})));
}

TEST_P(IndexArray, MirrorsPositionsOutsideTheArray) {
    af::array a = ints({10, 11, 12, 13}).upload();
    EXPECT_TRUE(matches(a(upload({4, 5, 7, 8, -1, -2, -4, -5})), ints({13, 12, 10, 13, 10, 11, 13, 10})));
    EXPECT_TRUE(matches(a(upload({(1LL << 40) + 1, -(1LL << 40) - 3}, s64)), ints({12, 12})));
    EXPECT_TRUE(matches(a(Host::column(f32, {2.75, -0.5, NAN}).upload()), ints({12, 10, 10})));
    a(upload({5, -1})) = ints({1, 2}).upload();
    EXPECT_TRUE(matches(a, ints({2, 11, 1, 13})));
}

TEST_P(IndexArraySize, ReadsAndWritesManyTiles) {
    constexpr dim_t count = 70001;
    const Host in = Host::random(subject(), {count}, 1, 0, 100);
    const Host values = Host::random(subject(), {count}, 2, 0, 100);
    Positions shuffled = upTo(count);
    for (dim_t& position : shuffled) position = position * 7919 % count;
    const Grid grid = gridOf(in.dims(), 0, shuffled);
    af::array a = in.upload();
    EXPECT_TRUE(matches(a(upload(shuffled)), picked(in, grid)));
    a(upload(shuffled)) = values.upload();
    EXPECT_TRUE(matches(a, assigned(in, grid, values)));
}

TEST_P(IndexArrayView, PicksTheOuterProductAmongSequences) {
    auto [in, a] = makeOperand(Host::random(f32, {9, 8, 4, 3}, 1), subject());
    const Grid grid{{{8, 0, 3}, {7, 5, 3, 1}, {1, 2}, {2, 0}}};
    const auto part = [&, &a = a] { return a(upload(grid[0]), seq(7, 1, -2), seq(1, 2), upload(grid[3])); };
    EXPECT_TRUE(matches(part(), picked(in, grid)));
    const Host values = Host::random(f32, dimsOf(grid), 2);
    part() = values.upload();
    EXPECT_TRUE(matches(a, assigned(in, grid, values)));
}

TEST_P(IndexArrayView, OneIndexOfAnyShapeRunsOverAllElements) {
    const auto [in, a] = makeOperand(Host::random(f32, {6, 5, 2}, 1), subject());
    const auto [indices, i] = makeOperand(Host::randomWhole(s32, {4, 3}, 2, 0, 59), subject());
    const auto elementAt = [&, &in = in, &indices = indices](dim_t k) {
        return in[static_cast<dim_t>(indices[k].real())];
    };
    EXPECT_TRUE(matches(a(i), Host::generate(f32, {12}, elementAt)));
}

TEST_P(IndexArray, WorksAlongEachAxis) {
    const Host in = Host::random(f32, {33, 17, 19, 7}, 1);
    const Positions positions{6, 0, 3, 4, 1};
    for (int axis = 0; axis < 4; ++axis) {
        const Grid grid = gridOf(in.dims(), axis, positions);
        af::array a = in.upload();
        EXPECT_TRUE(matches(af::lookup(a, upload(positions), axis), picked(in, grid)));

        std::array<af::index, 4> indices;
        indices[axis] = upload(positions);
        const Host values = Host::random(f32, dimsOf(grid), 2);
        af::copy(a, values.upload(), indices[0], indices[1], indices[2], indices[3]);
        EXPECT_TRUE(matches(a, assigned(in, grid, values)));
    }
}

TEST_P(IndexArray, ARowStaysARowExceptInC) {
    const af::array row = Host(s32, {1, 4}, {5, 6, 7, 8}).upload();
    const af::index i = upload({3, 0});
    EXPECT_TRUE(matches(row(i), Host(s32, {1, 2}, {8, 5})));
    EXPECT_TRUE(matches(af::lookup(row, upload({3, 0})), Host(s32, {1, 2}, {8, 5})));
    EXPECT_TRUE(matches(resultOf(af_index_gen, row.get(), 1, &i.get()), ints({8, 5})));
}

TEST_P(IndexArray, AssignmentReadsOldValuesAndLeavesCopiesAlone) {
    af::array a = ints({2, 0, 1, 30}).upload();
    const af::array before = a;
    a(upload({0, 1, 3})) = a(upload({1, 3, 0}));
    EXPECT_TRUE(matches(a, ints({0, 30, 1, 2})));
    EXPECT_TRUE(matches(before, ints({2, 0, 1, 30})));

    a = ints({2, 0, 1}).upload();
    a(a) = ints({7, 8, 9}).upload();
    EXPECT_TRUE(matches(a, ints({8, 9, 7})));
}

TEST_P(IndexArray, CompoundOperatorsCountARepeatedIndexOnce) {
    af::array a = ints({10, 20, 30, 40}).upload();
    a(upload({1, 1, 3})) += 1;
    a(upload({0, 2})) *= Host::column(f32, {0.5, 1.5}).upload();
    EXPECT_TRUE(matches(a, ints({5, 21, 45, 41})));
}

TEST_P(IndexArray, WritesThroughAPartOfAPart) {
    af::array a = af::constant(0, 3, 2, s32);
    a(upload({2, 0}), span).col(1) = ints({1, 2}).upload();
    EXPECT_TRUE(matches(a, Host(s32, {3, 2}, {0, 0, 0, 2, 0, 1})));
}

TEST_P(IndexArray, AnIndexAndAProxyOwnTheirArray) {
    af::array a = ints({10, 20, 30}).upload();
    af::index kept;
    {
        const af::index original = upload({2, 1});
        kept = original;
    }
    EXPECT_FALSE(kept.isspan());
    auto part = a(af::index(kept));
    kept = 0;
    EXPECT_TRUE(matches(part, ints({30, 20})));
}

TEST_P(IndexArray, NoIndicesPickNothing) {
    const Host in = Host::random(f32, {4, 3}, 1);
    af::array a = in.upload();
    EXPECT_EQ(a(af::array(), span).dims(), af::dim4(0, 3));
    EXPECT_EQ(af::lookup(a, af::array(), 1).dims(), af::dim4(4, 0, 1));
    a(af::array()) = 1;
    a(af::array(), span) += 1;
    EXPECT_TRUE(matches(a, in));
}

TEST_P(IndexArray, AReadFusesWithItsNeighbours) {
    const Host in = Host::randomWhole(s32, {1000}, 1);
    const Positions positions = randomPositions(3001, 999);
    const af::array a = in.upload();
    const af::array i = upload(positions);
    af::array total;
    EXPECT_EQ(costOf([&] { af::eval(total = af::sum((a * 2)(i + 1) + 1)); }).first, 1U);
    Number expected = 0;
    for (const dim_t position : positions) expected += in[position + 1] * 2.0L + 1.0L;
    EXPECT_TRUE(matches(total, ints({expected})));
}

TEST_P(IndexArray, UpdatingASmallPartCostsTheSameInAnyArray) {
    const af::array some = upload({5, 900, 17});
    const af::array step = Host::column(f64, {1, 1, 1}).upload();
    for (const af::index& i : {af::index(5), af::index(seq(5, 7)), af::index(some)}) {
        const auto costAt = [&](dim_t count) {
            af::array a = af::constant(1, count).copy();
            const auto cost = costOf([&] {
                a(i) = a(i) + 1;
                a(i) += 1;
                a(i) += step(seq(static_cast<double>(a(i).elements())));
            });
            EXPECT_EQ(a(5).scalar<float>(), 4);
            return cost;
        };
        EXPECT_EQ(costAt(1000), costAt(10'000'000));
    }
}

TEST_P(IndexArray, ASmallResultDoesNotMakeTheNextWriteCopyItsSource) {
    const af::array some = upload({5, 900, 17});
    const auto costAt = [&](dim_t count) {
        af::array a = af::range(count).copy();
        a.eval();
        const auto cost = costOf([&] {
            a(some) = af::lookup(a, some) - 0.5;
            const af::array places = searchSorted(a, some);
            a(places) = -1;
        });
        EXPECT_TRUE(matches(a(seq(4, 6)), Host::column(f32, {4, 4.5, -1})));
        return cost;
    };
    EXPECT_EQ(costAt(1 << 15).second, costAt(1 << 14 | 1).second);
}

TEST_P(IndexArray, RefusalsLeaveTheTargetUnchanged) {
    const Host in = Host::random(f32, {4, 3}, 1);
    af::array a = in.upload();
    const af::array complex = af::constant(0, 2, c32);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"operator=", "index 1", "c32"}, [&] { a(span, complex) = 1; }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"operator=", "2x3", "4x3"}, [&] { a(upload({0, 1}), span) = a; }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"operator=", "c32"}, [&] { a(a > 0) = complex(0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"lookup", "indices", "4x3"}, [&] { af::lookup(a, a); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"lookup", "indices", "b8"}, [&] { af::lookup(a, a.col(0) > 0); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"lookup", "dim"}, [&] { af::lookup(a, upload({0}), 4); }));
    const af::array many = af::constant(0, dim_t{1} << 30, s32);
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"too large"}, [&] { a(many, many) = 1; }));

    af_array out = nullptr;
    const af_index_t null{{.arr = nullptr}, false, false};
    EXPECT_TRUE(failed(AF_ERR_ARG, {"indices", "null"}, af_index_gen(&out, a.get(), 1, &null)));
    EXPECT_TRUE(matches(a, in));
}

TEST_P(Mask, PicksAndAssignsInOrder) {
    const Host in = Host::random(f32, {301, 233}, 1);
    const Host flat = model::reshape(in, {in.elements()});
    const Grid grid = gridOf(flat.dims(), 0, wherePositive(in));
    af::array a = in.upload();
    EXPECT_TRUE(matches(a(a > 0), picked(flat, grid)));
    const Host values = Host::random(f32, dimsOf(grid), 2);
    a(a > 0) = values.upload();
    EXPECT_TRUE(matches(a, model::reshape(assigned(flat, grid, values), in.dims())));
}

TEST_P(Mask, PicksAlongOneAxis) {
    const Host in = Host::randomWhole(s32, {37, 41}, 1);
    const Host signs = Host::random(f32, {41}, 2);
    const Grid grid = gridOf(in.dims(), 1, wherePositive(signs));
    af::array a = in.upload();
    EXPECT_TRUE(matches(a(span, signs.upload() > 0), picked(in, grid)));
    a(span, signs.upload() > 0) *= 2;
    EXPECT_TRUE(matches(a, combined(in, grid, picked(in, grid), std::plus())));
}

TEST_P(Mask, OneValueIsOneFusedKernel) {
    af::array a = Host::column(f32, {1, -2, NAN, 4, -5, 6}).upload();
    const auto cost = costOf([&] {
        a(af::isNaN(a)) = 3;
        a(a < 0) *= -1;
        a.eval();
    });
    EXPECT_EQ(cost.first, 1U);
    EXPECT_TRUE(matches(a, Host::column(f32, {1, 2, 3, 4, 5, 6})));
}

TEST_P(Mask, ALockedArrayKeepsItsAddress) {
    af::array a = ints({1, -2, 3}).upload();
    const int* address = a.device<int>();
    a(a < 0) = 0;
    EXPECT_EQ(a.device<int>(), address);
    a.unlock();
    EXPECT_TRUE(matches(a, ints({1, 0, 3})));
}

TEST_P(Mask, MayBeOfAnotherLengthOrAllFalse) {
    af::array row = Host(s32, {1, 3}, {5, 6, 7}).upload();
    EXPECT_TRUE(matches(row(row != 6), Host(s32, {1, 2}, {5, 7})));
    EXPECT_TRUE(matches(row(Host::column(b8, {0, 1}).upload()), ints({6})));
    EXPECT_TRUE(row(row > 9).isempty());
    row(row > 9) = row(row > 9) + 1;
    row(Host::column(b8, {0, 0, 0, 1}).upload()) = 0;
    EXPECT_TRUE(matches(row, Host(s32, {1, 3}, {5, 6, 0})));
}

Number least(Number a, Number b) { return b.real() < a.real() ? b : a; }
Number greatest(Number a, Number b) { return b.real() > a.real() ? b : a; }

TEST_P(ScatterType, CountsEveryRepeat) {
    const af::dtype type = subject();
    const Positions positions = randomPositions(61, 13);
    const Host in = Host::randomWhole(type, {13, 3}, 1, 0, 1);
    const Host values = Host::randomWhole(type, {61, 3}, 2, 0, type == b8 ? 1 : 9);
    const Grid grid = gridOf(in.dims(), 0, positions);
    const af::array a = in.upload();
    const auto by = [&](af::binaryOp op) { return scatter(a, upload(positions), values.upload(), op); };
    EXPECT_TRUE(matches(by(AF_BINARY_ADD), type == b8 ? combined(in, grid, values, greatest)
                                                      : combined(in, grid, values, std::plus())));
    if (isComplex(type)) {
        EXPECT_TRUE(
            throws(AF_ERR_TYPE, {"scatter", nameOf(type), "min and max"}, [&] { by(AF_BINARY_MIN); }));
    } else {
        EXPECT_TRUE(matches(by(AF_BINARY_MIN), combined(in, grid, values, least)));
        EXPECT_TRUE(matches(by(AF_BINARY_MAX), combined(in, grid, values, greatest)));
    }
    EXPECT_TRUE(matches(a, in));
}

TEST_P(Scatter, WorksAlongEachAxisOfViews) {
    const Positions positions = randomPositions(11, 3);
    for (int axis = 0; axis < 4; ++axis) {
        const auto [in, a] = makeOperand(Host::randomWhole(s32, {9, 5, 4, 3}, 1), View::stepped);
        const Grid grid = gridOf(in.dims(), axis, positions);
        const auto [values, b] = makeOperand(Host::randomWhole(s32, dimsOf(grid), 2), View::reversed);
        EXPECT_TRUE(matches(scatter(a, upload(positions), b, AF_BINARY_ADD, axis),
                            combined(in, grid, values, std::plus())));
    }
}

TEST_P(Scatter, CombinesManyValuesIntoFewElements) {
    for (const auto& [type, dims, axis] : {std::tuple(f32, af::dim4(8192), 0),
                                           {s64, af::dim4(3, 50), 1},
                                           {f64, af::dim4(7, 3), 0},
                                           {c32, af::dim4(300), 0}}) {
        SCOPED_TRACE(describe(type, dims));
        const Host in = Host::randomWhole(type, dims, 1);
        const Positions positions =
            randomPositions(140'001 * dims[axis] / dims.elements(), static_cast<int>(dims[axis]) - 1);
        const Grid grid = gridOf(dims, axis, positions);
        const Host values = Host::randomWhole(type, dimsOf(grid), 2, -999, 999);
        const auto by = [&, along = axis](af::binaryOp op) {
            return scatter(in.upload(), upload(positions), values.upload(), op, along);
        };
        EXPECT_TRUE(matches(by(AF_BINARY_ADD), combined(in, grid, values, std::plus())));
        if (isComplex(type)) continue;
        EXPECT_TRUE(matches(by(AF_BINARY_MIN), combined(in, grid, values, least)));
        EXPECT_TRUE(matches(by(AF_BINARY_MAX), combined(in, grid, values, greatest)));
    }
}

TEST_P(Scatter, OneValueMakesAHistogram) {
    const Positions positions = randomPositions(dim_t{1201} * 999, 100);
    Host expected(u32, {100});
    for (const dim_t bin : positions) expected.set(bin, expected[bin] + 1.0L);
    const af::array image = af::moddims(upload(positions, u8), 1201, 999);
    EXPECT_TRUE(matches(scatter(af::constant(0, 100, u32), image, af::constant(1, 1)), expected));
}

TEST_P(Scatter, MinAndMaxSkipNanValues) {
    const af::array in = Host::column(f32, {0, 0, 0}).upload();
    const af::array indices = upload({0, 0, 0, 1, 3});
    const af::array values = Host::column(f32, {-1, NAN, 2, NAN, -3}).upload();
    EXPECT_TRUE(matches(scatter(in, indices, values, AF_BINARY_MIN), Host::column(f32, {-1, 0, -3})));
    EXPECT_TRUE(matches(scatter(in, indices, values, AF_BINARY_MAX), Host::column(f32, {2, 0, 0})));
    EXPECT_TRUE(matches(scatter(in, indices, values), Host::column(f32, {NAN, NAN, -3})));
    const Host missing = Host::column(f32, {NAN, NAN, NAN});
    EXPECT_TRUE(matches(scatter(missing.upload(), indices, values, AF_BINARY_MAX), missing));
}

TEST_P(Scatter, TakesNoIndicesAndRefusesBadArguments) {
    const af::array in = af::constant(1, 4, 3);
    const af::array two = upload({0, 1});
    EXPECT_TRUE(matches(scatter(in, af::array(), af::array()), in));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"scatter", "values", "2x3"}, [&] { scatter(in, two, two); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"scatter", "no slice"}, [&] { scatter(af::array(), two, two); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"scatter", "values", "c32"},
                       [&] { scatter(in, two, af::constant(1, 1, c32)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"scatter", "indices", "b8"}, [&] { scatter(in, two > 0, in(0)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"scatter", "dim"}, [&] { scatter(in, two, in(0), AF_BINARY_ADD, 4); }));
    EXPECT_TRUE(
        throws(AF_ERR_NOT_SUPPORTED, {"scatter", "op"}, [&] { scatter(in, two, in(0), AF_BINARY_MUL); }));
}

}  // namespace
}  // namespace kiln::test
