#include <algorithm>
#include <set>

#include "ops/ordering.hpp"

namespace kiln::test {
namespace {

using Set = std::set<long double, decltype(&isBelow)>;

Set setOf(std::initializer_list<Host> arrays) {
    Set set(isBelow);
    for (const Host& in : arrays) {
        for (dim_t i = 0; i < in.elements(); ++i) set.insert(in[i].real());
    }
    return set;
}

Host columnOf(af::dtype type, const Set& set) { return Host::column(type, {set.begin(), set.end()}); }

void expectSets(const Operand& a, const Operand& b) {
    const af::dtype type = a.host.type();
    SCOPED_TRACE(describe(type, a.host.dims()));
    const Set first = setOf({a.host});
    const Set second = setOf({b.host});
    Set common = first;
    std::erase_if(common, [&](long double value) { return !second.contains(value); });
    const Host both = columnOf(type, setOf({a.host, b.host}));

    EXPECT_TRUE(matches(af::setUnique(a.array), columnOf(type, first)));
    EXPECT_TRUE(matches(af::setUnion(a.array, b.array), both));
    EXPECT_TRUE(matches(af::setIntersect(a.array, b.array), columnOf(type, common)));
    const af::array x = columnOf(type, first).upload();
    const af::array y = columnOf(type, second).upload();
    EXPECT_TRUE(matches(af::setUnion(x, y, true), both));
    EXPECT_TRUE(matches(af::setIntersect(y, x, true), columnOf(type, common)));
}

KILN_SUITE(Sets, everyBackend());

TEST_P(Sets, HoldEachValueOnce) {
    for (const af::dtype type : {u8, f16, f32, s64}) {
        expectSets(makeOperand(randomTies(type, 61, 1), View::dense),
                   makeOperand(randomTies(type, 9, 2), View::dense));
    }
    expectSets(makeOperand(Host::randomWhole(s32, {1, 50021}, 3, -30000, 30000), View::stepped),
               makeOperand(Host::randomWhole(s32, 20011, 4, 0, 60000), View::reversed));
}

TEST_P(Sets, KeepTheOrderOfSortedInput) {
    const af::array falling = Host::column(s32, {3, 3, 2, 1, 1}).upload();
    EXPECT_TRUE(matches(af::setUnique(falling, true), Host::column(s32, {3, 2, 1})));
    EXPECT_TRUE(matches(af::setUnique(falling * 0 + 4, true), Host::column(s32, {4})));
}

TEST_P(Sets, TakeEmptyInputAndRefuseBadInput) {
    const af::array some = Host::column(s32, {2, 1, 2}).upload();
    EXPECT_TRUE(af::setUnique(af::array()).isempty());
    EXPECT_TRUE(matches(af::setUnion(af::array(), some), Host::column(s32, {1, 2})));
    EXPECT_TRUE(af::setIntersect(some, af::array()).isempty());
    EXPECT_TRUE(matches(af::setIntersect(some, some + 5), Host(s32, 0)));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"setUnique", "in is 3x2", "vector"},
                       [&] { af::setUnique(af::tile(some, 1, 2)); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"setUnion", "second is f32"}, [&] { af::setUnion(some, some.as(f32)); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"setIntersect", "first is c32"},
                       [&] { af::setIntersect(some.as(c32), some.as(c32)); }));
}

}  // namespace
}  // namespace kiln::test
