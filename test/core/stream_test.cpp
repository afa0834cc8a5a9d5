// The oracle throws where two streams could race, so these hold for every timing that a GPU might have.
#include <af/internal.h>

#include <random>

#include "oracle/observer.hpp"
#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;

constexpr dim_t length = 64;

Host filled(double value) {
    return Host::generate(s32, length, [&](dim_t) { return Number(value); });
}

array stored(const array& value) { return value.eval(), value; }

template <class Work>
auto on(const Stream& stream, const Work& work) {
    const Stream::Scope scope(stream);
    return work();
}

KILN_SUITE(Streams, everyBackendAndOracle());

TEST_P(Streams, AReadFollowsAnotherStreamsWrite) {
    const Stream first;
    const Stream second;
    const array a = on(first, [] { return stored(filled(1).upload() + 1); });
    const array b = on(second, [&] { return stored(a * 3); });
    EXPECT_TRUE(matches(b + a, filled(8)));
}

TEST_P(Streams, AWriteFollowsOtherStreamsReads) {
    const Stream first;
    const Stream second;
    array a = filled(1).upload();
    const void* address = af::getRawPtr(a);
    const array b = on(first, [&] { return stored(a + 1); });
    const array c = on(second, [&] { return stored(a + 2); });
    a(af::span) = 7;
    EXPECT_EQ(af::getRawPtr(a), address);
    EXPECT_TRUE(matches(a + b + c, filled(12)));
}

TEST_P(Streams, ADrawIsFilledOnTheStreamThatEvaluatesIt) {
    const Stream side;
    af::randomEngine engine(AF_RANDOM_ENGINE_PHILOX, 5);
    stored(filled(1).upload() + 1);  // leaves blocks that are still being written
    const array drawn = af::randu(length, f32, engine);
    on(side, [&] { drawn.eval(); });
    af::randomEngine again(AF_RANDOM_ENGINE_PHILOX, 5);
    EXPECT_TRUE(matches(drawn, af::randu(length, f32, again)));
}

TEST_P(Streams, AMersenneEngineServesAnyStream) {
    const Stream side;
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, 5);
    af::randomEngine again(AF_RANDOM_ENGINE_MERSENNE, 5);
    const array first = af::randu(length, u32, engine);
    const array second = on(side, [&] { return af::randu(300000, u32, engine); });
    const array third = af::randu(length, u32, engine);
    for (const array& drawn : {first, second, third})
        EXPECT_TRUE(matches(drawn, af::randu(drawn.dims(), u32, again)));
}

TEST_P(Streams, AStepIsCapturedAndReplayedOnAnyStream) {
    array a = filled(0).upload();
    std::optional<Step> step;
    {
        const Stream brief;
        const array given = on(brief, [] { return stored(filled(1).upload() + 1); });
        step = on(brief, [&] { return capture({&a}, [&] { a = stored(a + given) + 1; }); });
    }
    const Stream streams[2];
    array seen = filled(0).upload();
    for (int round = 0; round < 5; ++round) {
        on(streams[round % 2], *step);
        seen = stored(seen + a);
    }
    (*step)();
    step.reset();
    EXPECT_TRUE(matches(on(streams[0], [&] { return stored(stored(a + seen) + 0); }), filled(18 + 45)));
}

TEST_P(Streams, AStepMayNotEnterOne) {
    const Stream side;
    array a = filled(0).upload();
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"enters a stream"},
                       [&] { capture({&a}, [&] { on(side, [&] { a += 1; }); }); }));
}

/// Keeps the blocks that come back, and hands them out again at once, as a manager for one queue may.
class CachingManager {
public:
    CachingManager() {
        check(af_create_memory_manager(&handle_));
        af_memory_manager_set_alloc_fn(
            handle_, [](af_memory_manager self, void** block, int, unsigned, dim_t*, unsigned) {
                if (idle.empty()) return af_memory_manager_native_alloc(self, block, 1U << 16U);
                *block = idle.back();
                return idle.pop_back(), AF_SUCCESS;
            });
        af_memory_manager_set_unlock_fn(
            handle_, [](af_memory_manager, void* block, int) { return idle.push_back(block), AF_SUCCESS; });
        check(af_set_memory_manager(handle_));
    }
    CachingManager(const CachingManager&) = delete;
    CachingManager& operator=(const CachingManager&) = delete;
    ~CachingManager() {
        for (void* block : std::exchange(idle, {})) af_memory_manager_native_free(handle_, block);
        af_unset_memory_manager();
        af_release_memory_manager(handle_);
    }

private:
    static inline std::vector<void*> idle;
    af_memory_manager handle_ = nullptr;
};

/// Work of every kind that reads, writes, shares or frees memory, each piece on one of the streams or on
/// none.
std::vector<Host> randomProgram(unsigned seed, const std::vector<Stream>& streams) {
    std::mt19937 random(seed);
    std::vector<array> arrays(4);
    for (array& each : arrays) each = Host::randomWhole(s32, length, random()).upload();
    const array positions = Host::column(u32, {5, 1, 9}).upload();
    for (int step = 0; step < 60; ++step) {
        const std::size_t which = random() % 4;
        std::optional<Stream::Scope> scope;
        if (which < streams.size()) scope.emplace(streams[which]);
        array& a = arrays[random() % arrays.size()];
        const array& b = arrays[random() % arrays.size()];
        switch (random() % 11) {
            case 0: a = stored(a + b); break;
            case 1: a = a - b; break;
            case 2: a = b; break;
            case 3: a(af::seq(8)) = b(af::seq(8, 15)); break;
            case 4: a(positions) = 3; break;
            case 5: a = af::accum(b & 7); break;
            case 6: a = b.copy(); break;
            case 7: a.write(static_cast<int*>(Host(b).data()), b.bytes()); break;
            case 8: a = b - af::tile(af::max(a), length); break;
            case 9: a.device<int>(), a.unlock(); break;
            default: random() % 4 == 0 ? af::sync() : a.eval();
        }
    }
    return {arrays.begin(), arrays.end()};
}

void expectProgramsAgree(unsigned count) {
    const std::vector<Stream> streams(3);
    for (unsigned seed = 0; seed < count; ++seed) {
        const std::vector<Host> results = randomProgram(seed, streams);
        const BackendScope scope(AF_BACKEND_CPU);
        const std::vector<Host> expected = randomProgram(seed, {});
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_TRUE(matches(results[i], expected[i])) << seed;
    }
}

TEST_P(Streams, ChangeNoResult) { expectProgramsAgree(onGpu() ? 10 : 100); }

TEST_P(Streams, ChangeNoResultUnderAUsersManager) {
    const CachingManager manager;
    expectProgramsAgree(onGpu() ? 10 : 40);
}

TEST_P(Streams, AreLeftOnlyOnce) {
    kiln_stream stream = nullptr;
    check(kiln_create_stream(&stream));
    check(kiln_enter_stream(stream));
    EXPECT_EQ(kiln_leave_stream(stream), AF_SUCCESS);
    EXPECT_TRUE(failed(AF_ERR_ARG, {"kiln_leave_stream", "entered"}, kiln_leave_stream(stream)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"kiln_sync_stream", "stream is null"}, kiln_sync_stream(nullptr)));
    EXPECT_EQ(kiln_release_stream(stream), AF_SUCCESS);
}

class StreamOrder : public testing::Test {
protected:
    StreamOrder() { af::deviceGC(), af::sync(); }

    BackendScope scope_{oracle};
    Stream side_;
};

TEST_F(StreamOrder, ACopyDoesNotWaitForLaterWorkOnTheStreamThatMadeItsArray) {
    const array x = stored(filled(1).upload() + 1);
    const array y = stored(x * 2);
    EXPECT_TRUE(matches(on(side_, [&] { return Host(x); }), filled(2)));
    EXPECT_EQ(unfinishedOnOracle(), 1);
    af::sync();
    EXPECT_EQ(unfinishedOnOracle(), 0);
}

TEST_F(StreamOrder, SyncWaitsForEveryStreamAndAStreamForItself) {
    const array x = filled(1).upload();
    const array y = on(side_, [&] { return stored(x + 1); });
    const array z = stored(x + 2);
    side_.sync();
    EXPECT_EQ(unfinishedOnOracle(), 1);
    const array w = on(side_, [&] { return stored(x + 3); });
    af::sync();
    EXPECT_EQ(unfinishedOnOracle(), 0);
}

TEST_F(StreamOrder, AFreedBlockGoesToAnotherStreamOnlyWhenItsWorkIsDone) {
    const array x = filled(1).upload();
    const auto addressOfNew = [&] { return af::getRawPtr(stored(x + 1)); };
    const void* freed = on(side_, addressOfNew);
    EXPECT_EQ(on(side_, addressOfNew), freed);
    const array meanwhile = stored(x + 1);
    EXPECT_NE(af::getRawPtr(meanwhile), freed);
    side_.sync();
    EXPECT_EQ(addressOfNew(), freed);
}

TEST_F(StreamOrder, APipelineReachesASteadyState) {
    const Stream copies;
    array result = filled(0).upload();
    const auto round = [&] {
        const array piece = on(copies, [] { return filled(1).upload(); });
        result = stored(result + piece);
        EXPECT_EQ(unfinishedOnOracle(), 1);
        return result.scalar<int>();
    };
    for (int i = 0; i < 4; ++i) round();
    const auto before = counters().allocations;
    for (int i = 0; i < 20; ++i) EXPECT_EQ(round(), 5 + i);
    EXPECT_EQ(counters().allocations, before);
}

}  // namespace
}  // namespace kiln::test
