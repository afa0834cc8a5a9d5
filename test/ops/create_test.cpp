#include <cmath>

#include "support/support.hpp"

namespace kiln::test {
namespace {

Host byCoordinates(af::dtype type, const af::dim4& dims,
                   const std::function<dim_t(const Coordinates&)>& value) {
    const Host shape(u8, dims);
    return Host::generate(type, dims, [&](dim_t i) { return value(shape.coordinatesOf(i)); });
}

Host identityOf(af::dtype type, const af::dim4& dims) {
    return byCoordinates(type, dims, [](const Coordinates& at) { return at[0] == at[1]; });
}

Host rangeOf(af::dtype type, const af::dim4& dims, int axis) {
    return byCoordinates(type, dims, [&](const Coordinates& at) { return at[axis]; });
}

Host counting(af::dtype type, const af::dim4& dims) {
    return Host::generate(type, dims, [](dim_t i) { return i; });
}

KILN_SUITE(Create, everyTarget());
KILN_SUITE_OVER(CreateType, everyTarget(), allTypes);

TEST_P(CreateType, ConstantRangeIotaAndIdentity) {
    const af::dtype type = subject();
    const af::dim4 dims(5, 4, 3, 2);
    Batch batch;
    batch.add("constant", af::constant(1, dims, type), Host::generate(type, dims, [](dim_t) { return 1; }));
    batch.add("identity", af::identity(dims, type), identityOf(type, dims));
    if (type != b8 && !isComplex(type)) {
        batch.add("iota", af::iota(dims, {1}, type), counting(type, dims));
        for (int axis = 0; axis < 4; ++axis)
            batch.add("range", af::range(dims, axis, type), rangeOf(type, dims, axis));
    }
    EXPECT_TRUE(batch.allMatch());
}

TEST_P(Create, AConstantKeepsAllItsBits) {
    EXPECT_TRUE(matches(af::constant((1LL << 62) + 1, 1, s64), Host::column(s64, {0x1p62L + 1})));
    EXPECT_TRUE(matches(af::constant(~0ULL, 1, u64), Host::column(u64, {0x1p64L - 1})));
    EXPECT_TRUE(matches(af::constant(af::cdouble(0.1, -2), 1, c64), Host::column(c64, {{0.1, -2}})));
    EXPECT_TRUE(matches(af::constant(0.1, 1, f16), Host::column(f16, {0.1})));
    EXPECT_TRUE(matches(af::constant(-0.0, 1), Host::column(f32, {-0.0}), {.signedZeros = true}));
    EXPECT_TRUE(matches(af::constant(NAN, 1, f64), Host::column(f64, {NAN})));
}

TEST_P(Create, EveryLength) {
    for (const dim_t length : edgeSizes()) {
        EXPECT_TRUE(matches(af::range(length), counting(f32, {length})));
        EXPECT_TRUE(
            matches(af::constant(3, length, u8), Host::generate(u8, {length}, [](dim_t) { return 3; })));
    }
}

TEST_P(Create, EveryShape) {
    for (const af::dim4& dims : edgeMatrices()) {
        Batch batch;
        batch.add("range", af::range(dims, 1, s32), rangeOf(s32, dims, 1));
        batch.add("iota", af::iota(dims, {1}, s32), counting(s32, dims));
        batch.add("identity", af::identity(dims, s32), identityOf(s32, dims));
        EXPECT_TRUE(batch.allMatch());
    }
}

TEST_P(Create, IotaRepeatsItsBlock) {
    const af::dim4 block(3, 2, 1, 2);
    const af::dim4 repeats(2, 1, 3, 2);
    EXPECT_TRUE(matches(af::iota(block, repeats), model::tile(counting(f32, block), repeats)));
}

TEST_P(Create, CoordinatesFollowAnIndexMap) {
    const model::Region region{{{6, 3, -2}, {1, 4}}};
    const auto pick = [&](const af::array& a) -> af::array { return a(region[0].seq(), region[1].seq()); };
    EXPECT_TRUE(matches(pick(af::identity(7, 6)), model::slice(identityOf(f32, {7, 6}), region)));
    EXPECT_TRUE(matches(af::shift(af::iota({7, 6}).T(), 2, -1),
                        model::shift(model::transpose(counting(f32, {7, 6})), {2, -1})));
    EXPECT_TRUE(matches(af::flat(af::range({7, 6}, 1)), model::reshape(rangeOf(f32, {7, 6}, 1), {42})));
}

TEST_P(Create, PositionsBeyond32BitsNeedNoMemory) {
    const dim_t side = dim_t{1} << 20;
    const af::array corner = af::iota({side, side}, {1}, s64)(af::seq(-2, -1), af::seq(-2, -1));
    const long double last = 0x1p40L - 1;
    EXPECT_TRUE(matches(corner, Host(s64, {2, 2}, {last - side - 1, last - side, last - 1, last})));
}

TEST_P(Create, AZeroExtentGivesAnEmptyArray) {
    EXPECT_EQ(af::constant(1, 3, 0).dims(), af::dim4(0));
    EXPECT_EQ(af::array(3, 0).dims(), af::dim4(3, 0, 1, 1));
    for (const af::array& none :
         {af::range(0), af::iota({0}), af::identity(0, 3), af::randu(0), af::randn(2, 0)}) {
        EXPECT_TRUE(none.isempty());
    }
}

TEST_P(Create, RefusesImpossibleSizes) {
    const dim_t huge = dim_t{1} << 40;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"constant", "-3"}, [] { af::constant(1, af::dim4(-3)); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"identity", "-1"}, [] { af::identity(2, -1); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"range"}, [&] { af::range({huge, huge}); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"iota"}, [&] { af::iota({huge}, {1, huge}); }));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"randu"}, [&] { af::randu(huge, huge, huge, huge); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"range", "4"}, [] { af::range(af::dim4(3), 4); }));
}

}  // namespace
}  // namespace kiln::test
