#include <map>

#include "ops/ordering.hpp"

namespace kiln::test {
namespace {

constexpr std::array groupOps{KILN_GROUP_SUM, KILN_GROUP_MIN, KILN_GROUP_MAX, KILN_GROUP_COUNT,
                              KILN_GROUP_MEAN};

Host aggregate(kiln_group_op op, const Host& slices, int axis) {
    switch (op) {
        case KILN_GROUP_SUM: return model::reduce(model::Reduction::sum, slices, axis);
        case KILN_GROUP_MIN: return model::reduce(model::Reduction::min, slices, axis);
        case KILN_GROUP_MAX: return model::reduce(model::Reduction::max, slices, axis);
        case KILN_GROUP_MEAN: return model::mean(slices, axis);
        default: return aggregate(KILN_GROUP_SUM, model::map(u32, slices, [](Number) { return 1; }), axis);
    }
}

void expectGroups(kiln_group_op op, const Operand& keys, const Operand& values, int axis) {
    SCOPED_TRACE(describe(values.host.type(), values.host.dims()) + " by " + nameOf(keys.host.type()) +
                 ", op " + std::to_string(op));
    std::map<long double, std::vector<dim_t>, decltype(&isBelow)> members(isBelow);
    for (dim_t i = 0; i < keys.host.elements(); ++i) members[keys.host[i].real()].push_back(i);
    std::vector<Number> expectedKeys;
    std::optional<Host> expected;
    for (const auto& group : members) {
        af::dim4 dims = values.host.dims();
        dims[axis] = std::ssize(group.second);
        Host positions(u32, dims);
        for (dim_t i = 0; i < positions.elements(); ++i)
            positions.set(i, static_cast<long double>(group.second[positions.coordinatesOf(i).at(axis)]));
        const Host result = aggregate(op, takeAlong(values.host, axis, positions), axis);
        expected = expected ? model::join(axis, *expected, result) : result;
        expectedKeys.emplace_back(group.first);
    }
    af::array keysOut, valuesOut;
    groupBy(keysOut, valuesOut, keys.array, values.array, op, axis);
    EXPECT_TRUE(matches(keysOut, Host::column(keys.host.type(), expectedKeys)));
    EXPECT_TRUE(matches(valuesOut, *expected, {.ulps = 1}));
}

KILN_SUITE(GroupBy, everyBackend());

TEST_P(GroupBy, CombinesEachGroupOfUnsortedKeys) {
    Host floats = Host::randomWhole(f32, 203, 1);
    floats.set(5, NAN);
    const Operand keys = makeOperand(randomTies(f32, 203, 2), View::dense);
    for (const kiln_group_op op : groupOps) {
        expectGroups(op, keys, makeOperand(floats, View::dense), 0);
        expectGroups(op, keys, makeOperand(Host::randomWhole(u8, {3, 203}, 3), View::dense), 1);
    }
}

TEST_P(GroupBy, TakesAnyKeysOnAnyAxis) {
    const Host wide =
        model::map(s64, Host::randomWhole(s64, 40, 4), [](Number key) { return key + 0x1p62L; });
    expectGroups(KILN_GROUP_SUM, makeOperand(wide, View::reversed),
                 makeOperand(Host::randomWhole(c32, {2, 3, 40, 2}, 5), View::stepped), 2);
    expectGroups(KILN_GROUP_MAX, makeOperand(randomTies(f16, {1, 40}, 6), View::dense),
                 makeOperand(Host::random(f16, {2, 1, 1, 40}, 7), View::dense), 3);
    expectGroups(KILN_GROUP_MEAN, makeOperand(Host::column(b8, {1}), View::dense),
                 makeOperand(Host::random(f32, {1, 3}, 8), View::dense), 0);
    expectGroups(KILN_GROUP_SUM, makeOperand(Host::randomWhole(s32, 70001, 9, -40, 40), View::dense),
                 makeOperand(Host::randomWhole(f32, 70001, 10), View::dense), 0);
}

TEST_P(GroupBy, SumsAlongTheFirstLongAxisByDefault) {
    af::array keys = Host::column(s32, {7, -1, 7, 3}).upload();
    af::array values = af::range(1, 4, 1, 1, 1) + 1;
    groupBy(keys, values, keys, values);
    EXPECT_TRUE(matches(keys, Host::column(s32, {-1, 3, 7})));
    EXPECT_TRUE(matches(values, Host(f32, {1, 3}, {2, 4, 4})));
}

TEST_P(GroupBy, GivesTheSameBitsEveryTime) {
    const af::array keys = Host::randomWhole(s32, 100003, 11).upload();
    const af::array values = Host::random(f32, 100003, 12).upload();
    const auto sums = [&] {
        af::array keysOut, valuesOut;
        groupBy(keysOut, valuesOut, keys, values);
        return Host(valuesOut);
    };
    const Host first = sums();
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(matches(sums(), first));
}

TEST_P(GroupBy, TakesEmptyInputAndRefusesBadInput) {
    af::array keys, values;
    for (const auto& [op, type] :
         {std::pair{KILN_GROUP_SUM, s32}, {KILN_GROUP_COUNT, u32}, {KILN_GROUP_MEAN, f32}}) {
        groupBy(keys, values, af::array(0, f64), af::array(0, 3, s8), op, 0);
        EXPECT_TRUE(matches(keys, Host(f64, 0)));
        EXPECT_TRUE(matches(values, Host(type, {0, 3})));
        groupBy(keys, values, af::constant(1, 3), af::array(3, 0, s8), op, 0);
        EXPECT_TRUE(matches(values, Host(type, {1, 0, 1})));
    }
    const af::array four = af::range(4);
    const auto group = [&](const af::array& by, int op = KILN_GROUP_SUM, int dim = 0) {
        return [&, by, op, dim] { groupBy(keys, values, by, four, static_cast<kiln_group_op>(op), dim); };
    };
    EXPECT_TRUE(throws(AF_ERR_ARG, {"groupBy", "keys is 3x1", "4x1"}, group(af::range(3))));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"keys is 2x2", "vector"}, group(af::constant(1, 2, 2))));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"keys is c32"}, group(four.as(c32))));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"op is 5"}, group(four, 5)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim is 4"}, group(four, KILN_GROUP_SUM, 4)));
}

}  // namespace
}  // namespace kiln::test
