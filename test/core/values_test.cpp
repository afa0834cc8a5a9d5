// However work is deferred, fused or shared, a program sees arrays as plain values.
#include <kiln/kiln.h>

#include <cmath>

#include "core/meter.hpp"

namespace kiln::test {
namespace {

using af::seq;

Host floats(const std::vector<Number>& values) { return Host::column(f32, values); }

/// What lies in device memory, read without taking it over.
af::array readFloats(const float* memory, dim_t count) {
    af::array seen(count);
    seen.write(memory, seen.bytes(), afDevice);
    return seen;
}

KILN_SUITE(Values, everyBackend());
KILN_SUITE(Locking, everyBackend());
KILN_SUITE(Fusion, everyTarget());
KILN_SUITE(Backends, everyBackend());

TEST_P(Values, AWriteToAnOperandDoesNotAlterPendingResults) {
    const std::array<float, 3> nines{9, 9, 9};
    const std::array<std::function<void(af::array&)>, 3> writes{
        [](af::array& a) { a(af::span) = 9; },
        [&](af::array& a) { a.write(nines.data(), sizeof nines); },
        [](af::array& a) { a = 9; },
    };
    for (const auto& write : writes) {
        af::array a = floats({1, 2, 3}).upload();
        const af::array doubled = a * 2;
        const af::array total = af::sum(a);
        const af::array flipped = af::flip(a, 0);
        const af::array part = a(seq(2));
        const af::array same = a;
        write(a);
        EXPECT_TRUE(matches(a, floats({9, 9, 9})));
        EXPECT_TRUE(matches(doubled, floats({2, 4, 6})));
        EXPECT_TRUE(matches(total, floats({6})));
        EXPECT_TRUE(matches(flipped, floats({3, 2, 1})));
        EXPECT_TRUE(matches(part, floats({1, 2})));
        EXPECT_TRUE(matches(same, floats({1, 2, 3})));
    }
}

TEST_P(Values, OnePendingReaderIsEnoughToProtectAnOperand) {
    af::array a = floats({1, 2, 3}).upload();
    const af::array reader = af::sum(a(seq(1, 2)) + 1);
    a(1) = 100;
    EXPECT_TRUE(matches(reader, floats({7})));
}

TEST_P(Values, AWriteToASliceLeavesItsParentAlone) {
    const af::array parent = floats({1, 2, 3}).upload();
    af::array part = parent(seq(1, 2));
    part(0) = 9;
    EXPECT_TRUE(matches(part, floats({9, 3})));
    EXPECT_TRUE(matches(parent, floats({1, 2, 3})));
}

TEST_P(Values, AWriteToABroadcastChangesOneElement) {
    af::array repeated = af::tile(floats({1, 2}).upload(), 1, 2);
    repeated.eval();
    repeated(0, 0) = 9;
    EXPECT_TRUE(matches(repeated, Host(f32, {2, 2}, {9, 2, 1, 2})));
}

TEST_P(Values, ResultsEvaluatedTogetherDoNotShareWrites) {
    const af::array a = floats({1, 2}).upload();
    af::array first = a * a;
    af::array second = a * a;
    af::array third = first;
    af::eval(first, second, third);
    first(0) = 9;
    EXPECT_TRUE(matches(second, floats({1, 4})));
    EXPECT_TRUE(matches(third, floats({1, 4})));
}

TEST_P(Values, APendingRandomArrayReadsTheSameEveryTime) {
    af::setSeed(5);
    const Host expected(af::randu(40, 30));
    af::setSeed(5);
    const af::array noise = af::randu(40, 30);
    af::setSeed(6);
    EXPECT_TRUE(matches(noise.T() * 1, model::transpose(expected)));
    EXPECT_TRUE(matches(af::max(noise, 1), model::reduce(model::Reduction::max, expected, 1)));
    EXPECT_TRUE(matches(noise, expected));
}

TEST_P(Values, OverlappingSlicesReadOldValues) {
    const dim_t length = 300001;
    const auto last = static_cast<double>(length - 1);
    const Host start = Host::generate(s32, {length}, [](dim_t i) { return i; });

    af::array a = start.upload();
    a(seq(1, last)) = a(seq(0, last - 1));
    EXPECT_TRUE(matches(a, Host::generate(s32, {length}, [](dim_t i) { return std::max<dim_t>(i - 1, 0); })));

    a = start.upload();
    a(seq(0, last - 1)) = a(seq(1, last)) * 2;
    EXPECT_TRUE(
        matches(a, Host::generate(s32, {length}, [&](dim_t i) { return i + 1 < length ? 2 * i + 2 : i; })));

    a = start.upload();
    a(seq(last, 0, -1)) = a;
    EXPECT_TRUE(matches(a, model::flip(start, 0)));

    const Host square = Host::random(f32, {200, 200}, 1);
    a = square.upload();
    a(af::span, af::span) = a.T();
    EXPECT_TRUE(matches(a, model::transpose(square)));
}

TEST_P(Values, ABadArgumentThrowsAtItsOwnCall) {
    const af::array pending = floats({1, 2, 3}).upload() + 1;
    const Meter meter;
    EXPECT_TRUE(throws(AF_ERR_SIZE, {"3x1", "4x1"}, [&] { pending* af::range(4); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"dim"}, [&] { af::sum(pending, 7); }));
    EXPECT_TRUE(throws(AF_ERR_TYPE, {"f32"}, [&] { pending << pending; }));
    EXPECT_EQ(meter.launches(), 0);
    EXPECT_TRUE(matches(pending, floats({2, 3, 4})));
}

TEST_P(Locking, DeviceEvaluatesAndLocks) {
    const af::array a = floats({1, 2, 3}).upload() + 1;
    const Meter meter;
    const float* pointer = a.device<float>();
    EXPECT_EQ(meter.launches(), 1);
    EXPECT_TRUE(a.isLocked());
    EXPECT_TRUE(matches(readFloats(pointer, 3), floats({2, 3, 4})));
    a.unlock();
    EXPECT_FALSE(a.isLocked());
    EXPECT_EQ(a.device<float>(), pointer);
    a.unlock();
}

TEST_P(Locking, DeviceCopiesWhatIsSharedOrAView) {
    const af::array parent = floats({1, 2, 3, 4}).upload();
    const std::array<float, 2> nines{9, 9};
    for (const bool isView : {false, true}) {
        af::array other = isView ? static_cast<af::array>(parent(seq(3, 0, -2))) : parent;
        const float* pointer = other.device<float>();
        EXPECT_FALSE(parent.isLocked());
        EXPECT_TRUE(
            matches(readFloats(pointer, other.elements()), isView ? floats({4, 2}) : floats({1, 2, 3, 4})));
        other.write(nines.data(), sizeof nines);
        EXPECT_TRUE(matches(parent, floats({1, 2, 3, 4})));
        other.unlock();
    }
}

TEST_P(Locking, WorkThatReadsALockedBufferRunsAtOnce) {
    const af::array a = floats({1, 2, 3}).upload();
    float* pointer = a.device<float>();
    const Meter meter;
    const af::array doubled = a * 2;
    EXPECT_EQ(meter.launches(), 1);
    const af::array total = af::sum(a);
    EXPECT_EQ(meter.launches(), 2);
    const af::array flipped = af::flip(a, 0);
    if (!onGpu()) pointer[0] = 100;
    EXPECT_TRUE(matches(doubled, floats({2, 4, 6})));
    EXPECT_TRUE(matches(total, floats({6})));
    EXPECT_TRUE(matches(flipped, floats({3, 2, 1})));
    EXPECT_TRUE(matches(a, floats({onGpu() ? 1.0L : 100.0L, 2, 3})));
    a.unlock();
}

TEST_P(Locking, AnAssignmentKeepsTheAddress) {
    af::array a = floats({1, 2, 3}).upload();
    const float* pointer = a.device<float>();
    a(seq(2)) = a(seq(1, 2)) + 10;
    EXPECT_TRUE(matches(readFloats(pointer, 3), floats({12, 13, 3})));
    a.unlock();
}

TEST_P(Locking, ALockedBufferOutlivesItsHandles) {
    const Meter meter;
    const float* pointer = floats({1, 2, 3}).upload().device<float>();
    af::deviceGC();
    EXPECT_EQ(meter.usedBuffers(), 1);
    EXPECT_TRUE(matches(readFloats(pointer, 3), floats({1, 2, 3})));
    af::freeV2(pointer);
    EXPECT_EQ(meter.usedBuffers(), 0);
}

TEST_P(Fusion, EveryStepNarrowsToItsType) {
    const af::array bytes = Host::column(u8, {200, 100}).upload();
    EXPECT_TRUE(matches(((bytes + bytes) / bytes).as(s32), Host::column(s32, {0, 2})));
    EXPECT_TRUE(matches(af::sum(bytes * bytes), Host::column(u32, {64 + 16})));

    const af::array halves = Host::column(f16, {2048, 60000}).upload();
    EXPECT_TRUE(matches(((halves + 1) - halves).as(f32), floats({0, 0})));
    EXPECT_TRUE(matches((halves + halves) / 2, Host::column(f16, {2048, INFINITY})));

    const af::array doubles = Host::column(f64, {0.1, -2.75}).upload();
    EXPECT_TRUE(matches(doubles.as(f32).as(f64), Host::column(f64, {0.1F, -2.75})));
    EXPECT_TRUE(matches(doubles.as(s32).as(f64), Host::column(f64, {0, -2})));
    EXPECT_TRUE(matches(doubles.as(b8).as(f64), Host::column(f64, {1, 1})));
}

TEST_P(Fusion, AgreesWithEvaluatingEveryStep) {
    const Host in = Host::random(f32, {5003}, 1, 1, 9);
    const auto compute = [&](bool stepwise) {
        const auto step = [&](const af::array& value) {
            if (stepwise) value.eval();
            return value;
        };
        const af::array a = in.upload();
        const af::array quotient = step(step(af::sqrt(a)) / step(a + 3));
        const af::array whole = step(step(step(quotient * 1000).as(s16)) % 7);
        return step(af::select(step(whole > 3), step(af::exp(quotient)), step(step(a.as(f16)).as(f32))));
    };
    EXPECT_TRUE(matches(compute(false), compute(true)));
}

TEST_P(Fusion, NoIdentityIsAssumedOfFloatingPoint) {
    const af::array a = floats({INFINITY, NAN, -0.0}).upload();
    const af::array& same = a;
    const Tolerance sameBits{.signedZeros = true};
    EXPECT_TRUE(matches(a * 0, floats({NAN, NAN, -0.0}), sameBits));
    EXPECT_TRUE(matches(a + 0, floats({INFINITY, NAN, 0}), sameBits));
    EXPECT_TRUE(matches(a - same, floats({NAN, NAN, 0}), sameBits));
    EXPECT_TRUE(matches(a == same, Host::column(b8, {1, 0, 1})));
}

TEST_P(Fusion, ScalarsThatWereEqualOnceMayDiffer) {
    const af::array a = floats({1, 2}).upload();
    EXPECT_TRUE(matches((a + 2) * (a + 2), floats({9, 16})));
    EXPECT_TRUE(matches((a + 2) * (a + 3), floats({12, 20})));
    const af::array b = floats({10, 20}).upload();
    EXPECT_TRUE(matches(a * a, floats({1, 4})));
    EXPECT_TRUE(matches(a * b, floats({10, 40})));
}

TEST_P(Backends, WorkRunsWhereItsOperandsLive) {
    const af::array a = floats({1, 2, 3}).upload();
    const BackendScope elsewhere(oracle);
    af::array b = af::select(a > 1, af::pow(a, 2), 0.0) + af::mean(a);
    b(0) = 7;
    EXPECT_EQ(af::getBackendId(b), backend());
    EXPECT_TRUE(matches(b, floats({7, 6, 11}), {.ulps = 4}));
}

TEST_P(Backends, MovingKeepsTheValuesOfEveryView) {
    for (const View view : allViews) {
        const auto [in, a] = makeOperand(Host::random(c32, {9, 5}, 1), view);
        const af::array there = kiln::to(a, oracle);
        EXPECT_EQ(af::getBackendId(there), oracle);
        EXPECT_EQ(af::getActiveBackend(), backend());
        EXPECT_TRUE(matches(kiln::to(there, backend()), in));
    }
}

TEST_P(Backends, OperandsOfTwoBackendsAreRefused) {
    af::array here = floats({1, 2}).upload();
    const af::array there = kiln::to(here, oracle);
    const auto refused = [](const std::function<void()>& call) {
        return throws(AF_ERR_ARR_BKND_MISMATCH, {"kiln::to"}, call);
    };
    EXPECT_TRUE(refused([&] { here + there; }));
    EXPECT_TRUE(refused([&] { af::join(0, here, there); }));
    EXPECT_TRUE(refused([&] { af::select(there > 0, here, here); }));
    EXPECT_TRUE(refused([&] { here(af::span) = there; }));
    EXPECT_TRUE(matches(here + kiln::to(there, backend()), floats({2, 4})));
}

}  // namespace
}  // namespace kiln::test
