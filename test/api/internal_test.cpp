// Strided arrays, and how arrays lie in memory.
#include <af/internal.h>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;
using af::seq;

struct Strided {
    dim_t offset;
    dim4 dims;
    dim4 strides;

    array over(Host& data) const {
        return af::createStridedArray(data.data(), offset, dims, strides, data.type(), afHost);
    }

    Host pickedFrom(const Host& data) const {
        Host picked(data.type(), dims);
        for (dim_t i = 0; i < picked.elements(); ++i) {
            dim_t position = offset;
            for (int axis = 0; axis < 4; ++axis) position += picked.coordinatesOf(i)[axis] * strides[axis];
            picked.copy(i, data, position);
        }
        return picked;
    }
};

const Strided gaps{3, {3, 3, 2, 2}, {1, 5, 20, 41}};
const Strided overlapping{0, {4, 4}, {1, 2}};
const Strided repeating{2, {3, 3}, {1, 0, 1}};
const Strided backwards{30, {3, 3}, {-1, -7}};
const Strided byRows{0, {5, 5}, {5, 1}};

KILN_SUITE(StridedArrays, everyBackend());

TEST_P(StridedArrays, KeepTheirLayoutInEveryType) {
    for (const af::dtype type : allTypes) {
        Host data = Host::random(type, 77, 1);
        const array a = gaps.over(data);
        EXPECT_EQ(af::getStrides(a), gaps.strides);
        EXPECT_EQ(af::getOffset(a), gaps.offset);
        EXPECT_TRUE(af::isOwner(a));
        EXPECT_FALSE(af::isLinear(a));
        EXPECT_TRUE(matches(a, gaps.pickedFrom(data)));
    }
}

TEST_P(StridedArrays, WorkAsOperandsWhateverTheirStrides) {
    Host data = Host::randomWhole(f32, 77, 1);
    for (const Strided& layout : {gaps, overlapping, repeating, backwards, byRows}) {
        SCOPED_TRACE(describe(f32, layout.strides));
        const array a = layout.over(data);
        const array dense = layout.pickedFrom(data).upload();
        EXPECT_TRUE(matches(af::matmul(a, a), af::matmul(dense, dense)));
        EXPECT_TRUE(matches(af::sum(a, 1), af::sum(dense, 1)));
        EXPECT_TRUE(matches(af::flat(a)(seq(1, 7, 2)), af::flat(dense)(seq(1, 7, 2))));
    }
}

TEST_P(StridedArrays, AWriteChangesOneElementAndNoOtherArray) {
    Host data = Host::randomWhole(f32, 77, 1);
    for (const Strided& layout : {gaps, overlapping, repeating, backwards, byRows}) {
        SCOPED_TRACE(describe(f32, layout.strides));
        array a = layout.over(data);
        const array firstRow = a.row(0);
        Host expected = layout.pickedFrom(data);
        a(2, 0, 0, 0) = 99;
        expected.set(2, 99);
        EXPECT_TRUE(matches(a, expected));
        EXPECT_TRUE(matches(firstRow, expected.upload().row(0)));
    }
}

TEST_P(StridedArrays, APreallocatedOutputMayOverlap) {
    Host data = Host::randomWhole(f32, 77, 1);
    const array in = Host::randomWhole(f32, {4, 4}, 2).upload();
    const array out = overlapping.over(data);
    af_array handle = out.get();
    const float one = 1;
    check(af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, &one, in.get(), in.get(), &one));
    EXPECT_TRUE(matches(out, af::matmul(in, in) + overlapping.over(data)));
}

TEST_P(StridedArrays, TakeOverDeviceMemoryThatTheyStayInside) {
    const Meter meter;
    const Host data = Host::random(f32, 256, 1);
    float* block = data.upload().device<float>();
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"createStridedArray", "1028 bytes", "1024"}, [&] {
        af::createStridedArray(block, 1, {4, 2}, {1, 252}, f32, afDevice);
    }));
    {
        const array a = af::createStridedArray(block, gaps.offset, gaps.dims, gaps.strides, f32, afDevice);
        EXPECT_EQ(af::getRawPtr(a), block);
        EXPECT_TRUE(matches(a, gaps.pickedFrom(data)));
    }
    EXPECT_EQ(meter.usedBuffers(), 0);
}

TEST_P(StridedArrays, RefuseBadLayouts) {
    Host data(f32, 8);
    const auto making = [&](const Strided& layout) { return [&data, layout] { layout.over(data); }; };
    EXPECT_TRUE(throws(AF_ERR_ARG, {"offset is -1"}, making({-1, 2, 1})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"2 elements before data"}, making({1, {2, 2}, {1, -3}})));
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"strides[1]"}, making({0, {2, 5}, {1, dim_t{1} << 62}})));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"data"}, [] { af::createStridedArray(nullptr, 0, 2, 1, f32, afHost); }));
    af_array out = nullptr;
    EXPECT_TRUE(
        failed(AF_ERR_ARG, {"strides is null"},
               af_create_strided_array(&out, data.data(), 0, 1, data.dims().get(), nullptr, f32, afHost)));
    EXPECT_EQ((Strided{0, {2, 0, 1}, {1, 2}}).over(data).dims(), dim4(2, 0, 1));
}

KILN_SUITE(Placement, everyBackend());

TEST_P(Placement, ASliceLiesInItsArrayEvenIfThatIsPending) {
    const array a = af::randu(10, 8);
    const array part = a(seq(1, 5), seq(2, 4));
    EXPECT_EQ(part.allocated(), a.allocated());
    EXPECT_EQ(af::getStrides(part), dim4(1, 10, 80, 80));
    EXPECT_EQ(af::getOffset(part), 21);
    EXPECT_EQ(af::getRawPtr(part), af::getRawPtr(a));
    EXPECT_TRUE(af::isOwner(a) && af::isLinear(a) && af::isLinear(a.cols(2, 3)));
    EXPECT_FALSE(af::isOwner(part) || af::isLinear(part) || a.isLocked());
    EXPECT_TRUE(af::isOwner(part.copy()));
    EXPECT_EQ(af::getStrides(a(seq(9, 0, -3), af::span))[0], -3);
}

TEST_P(Placement, OfAPendingResultIsKnownWithoutComputingIt) {
    const Meter meter;
    const array huge = af::constant(1, 1 << 24, 1 << 24) + 1;
    EXPECT_EQ(af::getStrides(huge)[1], 1 << 24);
    EXPECT_TRUE(af::isOwner(huge) && af::isLinear(huge));
    std::size_t bytes = 1;
    check(af_get_allocated_bytes(&bytes, huge.get()));
    EXPECT_EQ(bytes, 0U);
    EXPECT_EQ(meter.launches(), 0);
    EXPECT_EQ(af::getRawPtr(array()), nullptr);
}

}  // namespace
}  // namespace kiln::test
