// The pool, as `deviceMemInfo` shows it.
#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::seq;

KILN_SUITE(Pool, everyBackend());

TEST_P(Pool, RoundsUpToTheStep) {
    ASSERT_EQ(af::getMemStepSize(), 1024);
    for (const auto& [count, bytes] : {std::pair{1, 1024}, {256, 1024}, {257, 2048}}) {
        const Meter meter;
        const af::array a(count);
        EXPECT_EQ(meter.peakBytes(), bytes);
        EXPECT_EQ(a.allocated(), bytes);
    }

    af::setMemStepSize(4096);
    const std::size_t coarse = af::array(1).allocated();
    af::setMemStepSize(1024);
    EXPECT_EQ(coarse, 4096);
}

TEST_P(Pool, KeepsAFreedBufferForTheNextArray) {
    const Meter meter;
    af::array a = af::randu(256);
    for (int round = 0; round < 20; ++round) a = af::randu(256);
    EXPECT_EQ(meter.usedBuffers(), 1);
    EXPECT_EQ(meter.peakBytes(), 2048);
    af::deviceGC();
    EXPECT_EQ(meter.peakBytes(), 1024);
}

TEST_P(Pool, ASteadyLoopStopsAllocating) {
    const af::array keys = af::range(af::dim4(100000), 0, s32) / 100;
    af::array a = af::randu(100000);
    const auto round = [&] {
        af::array groups;
        af::array sums;
        af::sumByKey(groups, sums, keys, af::accum(a));
        a = a / af::max(sums);
        a.eval();
    };
    for (int i = 0; i < 3; ++i) round();
    const Memory before = memory();
    for (int i = 0; i < 10; ++i) round();
    EXPECT_EQ(memory().allocatedBytes, before.allocatedBytes);
    EXPECT_EQ(memory().usedBytes, before.usedBytes);
}

TEST_P(Pool, NothingIsLeftOnceTheArraysAreGone) {
    const Meter meter;
    {
        af::array a = af::randn(300, 200);
        af::array value;
        af::array position;
        af::max(value, position, af::accum(a * a, 1) - af::mean(a, 0), 0);
        a(0, af::span) = value;
        EXPECT_GT(af::sum<double>(af::join(0, a, a.row(0)).row(300)), 0);
    }
    EXPECT_EQ(meter.usedBuffers(), 0);
    af::deviceGC();
    EXPECT_EQ(meter.peakBytes(), 0);
}

TEST_P(Pool, DrawsTakeTheirBufferAtTheCallAndConstantsTakeNone) {
    const Meter meter;
    const af::array ones = af::constant(1, 1000, 1000);
    EXPECT_EQ(meter.usedBuffers(), 0);
    const af::array noise = af::randu(256);
    const af::array tiled = af::tile(noise, 1, 1000);
    EXPECT_EQ(meter.usedBuffers(), 1);
    noise.eval();
    EXPECT_EQ(meter.peakBytes(), 1024);
    EXPECT_EQ(meter.launches(), 1);
}

TEST_P(Pool, SlicesAndReshapesShareTheirParentsBuffer) {
    const af::array parent = Host::random(f32, {100, 100}, 1).upload();
    const Meter meter;
    const af::array block = parent(seq(10, 19), seq(20, 29));
    const af::array reshaped = af::moddims(parent.cols(3, 6), 20, 20);
    block.eval();
    reshaped.eval();
    EXPECT_EQ(meter.peakBytes(), 0);
    EXPECT_EQ(meter.launches(), 0);
    EXPECT_EQ(block.allocated(), parent.allocated());
    const af::array copy = block.copy();
    EXPECT_EQ(meter.peakBytes(), 1024);
}

TEST_P(Pool, GroupsDoNotKeepTheWorstCaseAllocation) {
    af::array keys;
    af::array sums;
    af::sumByKey(keys, sums, af::range(af::dim4(1000000), 0, s32) / 100000, af::constant(1, 1000000));
    EXPECT_EQ(keys.allocated(), 1024);
    EXPECT_EQ(sums.allocated(), 1024);
}

TEST_P(Pool, FusedWorkTakesLittleBeyondItsResult) {
    constexpr dim_t side = 2048;
    const af::array x = Host::random(f32, {side, side}, 1).upload();
    constexpr dim_t many = side * side / 16;
    const af::array points = af::moddims(x, 16, 1, many);
    const std::pair<const char*, std::function<af::array()>> workloads[] = {
        {"element-wise", [&] { return af::exp(x) * x.T() + 1; }},
        {"stencil", [&] { return x(seq(0, side - 3), af::span) + x(seq(2, side - 1), af::span); }},
        {"sum across", [&] { return af::sum(x * x, 0); }},
        {"sum down", [&] { return af::sum(x * x, 1); }},
        {"softmax", [&] { return af::exp(x) / af::sum(af::exp(x), 0); }},
        {"nearest", [&] { return af::min(af::sum(af::abs(points - x(seq(16), seq(8))), 0), 1); }},
        {"scan across", [&] { return af::accum(x * x, 0); }},
        {"scan down", [&] { return af::accum(af::moddims(x * x, 4, side * side / 4), 1); }},
        {"least squares", [&] { return af::solve(af::moddims(x, many, 16), af::flat(x)(seq(many))); }},
    };
    for (const auto& [name, workload] : workloads) {
        const Meter meter;
        const af::array result = workload();
        result.eval();
        // A temporary of the input's size could not hide in this.
        EXPECT_LE(meter.peakBytes(), result.bytes() + x.bytes() / 4) << name;
    }
}

TEST_P(Pool, UsersMemoryComesFromIt) {
    const Meter meter;
    const void* block = af::allocV2(2000);
    af::deviceGC();
    EXPECT_EQ(meter.peakBytes(), 2048);
    EXPECT_EQ(meter.usedBuffers(), 1);
    af::freeV2(block);
    EXPECT_EQ(meter.usedBuffers(), 0);
}

TEST_P(Pool, AnImpossibleAllocationFailsCleanly) {
    const dim_t tooMany = dim_t{1} << 48;
    const af::array a = Host::column(f32, {1, 2}).upload();
    const Meter meter;
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"randu", "bytes"}, [&] { af::randu(tooMany); }));
    const af::array pending = af::range({1, tooMany}, 1) + a;
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"bytes"}, [&] { pending.eval(); }));
    EXPECT_EQ(meter.usedBuffers(), 0);
    EXPECT_TRUE(matches(pending.col(3) * 2, Host::column(f32, {8, 10})));
}

}  // namespace
}  // namespace kiln::test
