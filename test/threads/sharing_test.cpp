// Threads that share arrays, stored and pending.
#include <af/internal.h>

#include <chrono>
#include <future>
#include <mutex>
#include <set>

#include "core/meter.hpp"
#include "oracle/observer.hpp"
#include "threads/crowd.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::seq;

KILN_SUITE(Sharing, everyBackendAndOracle());

/// Each thread first does something else with its own handle.
void useInTurn(int turn, array& mine) {
    switch (turn % 6) {
        case 0: mine.eval(); break;
        case 1: mine = af::flip(mine, 0) + 0; break;
        case 2: mine(0) = mine(0) + 0; break;
        case 3: mine = mine(seq(af::end, 0, -1)).copy(); break;
        case 4: EXPECT_FALSE(kiln::explain(mine).empty()); break;
        default: af::sync();
    }
}

TEST_P(Sharing, ArraysAndStreamsAcrossScopes) {
    constexpr int rounds = 50;
    const array ones = af::constant(1, 64, s32).copy();
    const Stream common;
    // Each round reads what a neighbour made in the last, on a stream that is its own, shared or already
    // closed.
    std::vector made(2, std::vector(crowdSize, ones));
    inLockstep(backend(), rounds, [&](int thread, int round) {
        const Stream::Scope scope((thread + round) % 2 == 0 ? Stream() : common);
        array& mine = made[(round + 1) % 2][thread];
        mine = made[round % 2][(thread + 1) % crowdSize] + ones;
        mine(0) += 0;
    });
    for (const array& result : made[rounds % 2])
        EXPECT_TRUE(matches(result, af::constant(rounds + 1, 64, s32)));
}

TEST_P(Sharing, PendingExpressionsAndReductions) {
    constexpr int rounds = 60;
    const Host in = Host::randomWhole(s32, {onGpu() ? 20011 : 211}, 1);
    const auto total = static_cast<int>(model::reduceAll(model::Reduction::sum, in)[0].real());
    const array a = in.upload();
    array shifted;
    array sum;
    std::barrier made(crowdSize);
    inLockstep(backend(), rounds, [&](int thread, int round) {
        if (thread == 0) {
            shifted = a + round;
            sum = af::sum(shifted * 2);
        }
        made.arrive_and_wait();
        const int expected = total + round * static_cast<int>(in.elements());
        array mine = shifted;
        useInTurn(thread + round, mine);
        EXPECT_EQ(af::sum<int>(mine), expected);
        EXPECT_EQ(sum.scalar<int>(), 2 * expected);
    });
    EXPECT_TRUE(matches(a, in));
}

TEST_P(Sharing, APendingDrawReadsTheSameInEachThread) {
    constexpr int rounds = 20;
    af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, 5);
    af::randomEngine twin(AF_RANDOM_ENGINE_PHILOX, 5);
    std::vector<array> draws;
    std::vector<Host> expected;
    for (int round = 0; round < rounds; ++round) {
        draws.push_back(af::randu(af::dim4(1000), f32, engine));
        expected.emplace_back(af::randu(af::dim4(1000), f32, twin));
    }
    inLockstep(backend(), rounds, [&](int thread, int round) {
        array mine = draws[round];
        EXPECT_TRUE(matches(mine, expected[round]));
        mine(seq(10)) = thread;
        EXPECT_TRUE(matches(draws[round], expected[round]));
    });
}

TEST_P(Sharing, WritesToCopiesOfOneArrayStayApart) {
    const Meter meter;
    {
        const array zeros = af::constant(0, 500, s32).copy();
        inLockstep(backend(), 30, [&](int thread, int) {
            array mine = zeros;
            mine(seq(100)) = thread + 1;
            EXPECT_EQ(af::sum<int>(mine), 100 * (thread + 1));
        });
        EXPECT_EQ(af::sum<int>(zeros), 0);
    }
    EXPECT_EQ(meter.usedBuffers(), 0);
}

// A write moves small slices out of its target, while their own threads read and write them.
TEST_P(Sharing, SlicesKeepTheirValuesWhileTheirParentIsWritten) {
    constexpr int length = 30;
    array parent = af::constant(0, length, 2 * crowdSize, s32).copy();
    std::barrier sliced(crowdSize);
    inLockstep(backend(), 60, [&](int thread, int round) {
        array column = thread == 0 ? array() : array(parent.col(thread));
        sliced.arrive_and_wait();
        if (thread == 0) {
            parent(af::span, af::span) = round + 1;
            return;
        }
        if (thread % 2 == 0) column(0) = round;
        EXPECT_TRUE(matches(column, Host::generate(s32, {length}, [&](dim_t) { return round; })));
        EXPECT_EQ(af::sum<int>(column), length * round);
    });
}

// `sync`, and each new reduction, evaluate what other threads have left pending.
TEST_P(Sharing, OtherThreadsMayFinishAReductionAtAnyMoment) {
    const array a = Host::column(f32, {3, 9, 4}).upload();
    const Meanwhile syncing(backend(), [] { af::sync(); });
    const Meanwhile collecting(backend(), [] { af::deviceGC(); });
    inLockstep(backend(), 4, [&](int thread, int) {
        for (int i = 0; i < 100; ++i) {
            array value;
            array position;
            af::max(value, position, a + thread, 0);
            EXPECT_EQ(value.scalar<float>(), 9 + thread);
            EXPECT_EQ(position.scalar<unsigned>(), 1);
        }
    });
}

TEST_P(Sharing, OneEngineGivesEachThreadOtherNumbers) {
    constexpr int rounds = 10;
    for (const auto kind : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_MERSENNE}) {
        af::randomEngine engine(kind, 3);
        const auto draw = [&] { return af::randu(af::dim4(1), u64, engine).scalar<unsigned long long>(); };
        std::mutex mutex;
        std::multiset<unsigned long long> together;
        inLockstep(backend(), rounds, [&](int, int) {
            const auto value = draw();
            const std::scoped_lock lock(mutex);
            together.insert(value);
        });
        engine.setSeed(3);
        std::multiset<unsigned long long> alone;
        for (int i = 0; i < rounds * crowdSize; ++i) alone.insert(draw());
        EXPECT_EQ(together, alone);
    }
}

TEST_P(Sharing, AStepIsCapturedAndReplayedWhileOthersWork) {
    const array given = af::range(af::dim4(100), 0, s32) * 2;
    const Meanwhile syncing(backend(), [] { af::sync(), af::deviceGC(); });
    inLockstep(backend(), 8, [&](int thread, int round) {
        if ((thread + round) % 3 != 0) {
            for (int i = 0; i < 5; ++i) EXPECT_EQ(af::sum<int>(given + i), 9900 + 100 * i);
            return;
        }
        array total = af::constant(thread, 1, s32);
        const Step step = capture({&total}, [&] { total += af::sum(given); });
        for (int i = 0; i < 3; ++i) step();
        EXPECT_EQ(total.scalar<int>(), thread + 3 * 9900);
    });
}

TEST_P(Sharing, AValueFromAStepOutlastsItsReplays) {
    array counter = af::constant(0, 50, s32);
    const Step step = capture({&counter}, [&] { counter += 1; });
    std::barrier copied(crowdSize);
    inLockstep(backend(), 30, [&](int thread, int round) {
        const array mine = thread == 0 ? array() : counter;
        copied.arrive_and_wait();
        if (thread == 0) return step(), step();
        EXPECT_EQ(af::sum<int>(mine), 50 * 2 * round);
    });
}

/// Holds up another thread's `af::sync` on the oracle, just before its first kernel, while `work` runs.
/// Gives that kernel's first output. The hold ends early if `work` waits for the kernel.
void* whileAKernelIsUnderway(const std::function<void()>& work) {
    std::promise<void*> reached;
    std::promise<void> done;
    void* output = nullptr;
    const std::thread::id caller = std::this_thread::get_id();
    observeKernels(
        [&] {
            const std::jthread other([] { af::setBackend(oracle), af::sync(); });
            output = reached.get_future().get();
            work();
            done.set_value();
        },
        [&](const core::Kernel& kernel) {
            if (std::this_thread::get_id() == caller) return;
            reached.set_value(kernel.accesses.back().data);
            done.get_future().wait_for(std::chrono::milliseconds(200));
        });
    return output;
}

TEST(Overtaking, ADrawThatTwoThreadsComputeIsNotWrittenAgainOnceInUse) {
    const BackendScope scope(oracle);
    const array draw = af::randu(100);
    const void* slowersOutput = whileAKernelIsUnderway([&] { draw.eval(); });
    EXPECT_NE(af::getRawPtr(draw), slowersOutput);
}

TEST(Overtaking, APendingResultKeepsItsValuesThroughAWriteInPlace) {
    const BackendScope scope(oracle);
    const array ones = af::constant(1, 4, 4);
    const array target = ones.copy();
    const array before = af::sum(af::flat(target));
    whileAKernelIsUnderway([&] {
        const float one = 1;
        af_array handle = target.get();
        check(af_gemm(&handle, AF_MAT_NONE, AF_MAT_NONE, &one, ones.get(), ones.get(), &one));
    });
    EXPECT_EQ(before.scalar<float>(), 16);
    EXPECT_EQ(af::sum<float>(target), 80);
}

}  // namespace
}  // namespace kiln::test
