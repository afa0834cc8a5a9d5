// What each thread has to itself, and the state of the library that all of them share.
#include <cstdlib>
#include <set>
#include <string>

#include "threads/crowd.hpp"

namespace kiln::test {
namespace {

using af::array;

[[noreturn]] void startEverythingAtOnce() {
    std::barrier start(crowdSize);
    const auto work = [&](std::size_t thread) {
        start.arrive_and_wait();
        // Half of them race for the CPU's plug-in, and the others for the list of backends.
        if (thread % 2 == 0) af::setBackend(AF_BACKEND_CPU);
        const std::vector<Place> places = everyPlace();
        for (std::size_t i = 0; i < places.size(); ++i) {
            places[(thread / 2 + i) % places.size()].enter();
            const array ones = af::ceil(af::randu(4, 4) / 2 + 0.25);
            EXPECT_EQ(af::sum<float>(af::matmul(ones, ones)), 64);
            EXPECT_EQ(af::max<float>(af::abs(af::fft(ones))), 4);
        }
    };
    std::vector<std::jthread> threads;
    threads.reserve(crowdSize);
    for (int thread = 0; thread < crowdSize; ++thread) threads.emplace_back(work, thread);
    threads.clear();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
}

// In a new process, where nothing is loaded yet.
TEST(FirstUse, ComesFromManyThreads) { EXPECT_EXIT(startEverythingAtOnce(), testing::ExitedWithCode(0), ""); }

KILN_SUITE(Runtime, everyBackendAndOracle());

TEST_P(Runtime, ThreadsSwitchBackendsAndMoveSharedArrays) {
    constexpr int rounds = 24;
    const std::vector<Place> places = everyPlace();
    const array stored = af::range(af::dim4(100), 0, s32).copy();
    std::vector<array> pending;
    pending.reserve(rounds);
    for (int round = 0; round < rounds; ++round) pending.push_back(stored + round);

    inLockstep(backend(), rounds, [&](int thread, int round) {
        const Place& place = places[(thread + round) % places.size()];
        place.enter();
        const array moved = kiln::to(pending[round], place.backend) + af::constant(thread, 100, s32);
        EXPECT_EQ(af::getBackendId(moved), place.backend);
        EXPECT_EQ(af::getDeviceId(moved), place.device);
        EXPECT_EQ(af::sum<int>(moved), 4950 + 100 * (round + thread));
        EXPECT_EQ(af::sum<int>(pending[round]), 4950 + 100 * round);
        af::sync();
        EXPECT_EQ(af::getActiveBackend(), place.backend);
        EXPECT_EQ(af::getDevice(), place.device);
    });
    EXPECT_EQ(af::getActiveBackend(), backend());
}

TEST_P(Runtime, EachThreadHasItsOwnLastError) {
    const array shared = af::constant(1, 3);
    std::barrier allHaveFailed(crowdSize);
    inLockstep(backend(), 5, [&](int thread, int) {
        const unsigned axis = 100 + thread;
        af_array out = nullptr;
        const af_err error = af_flip(&out, shared.get(), axis);
        allHaveFailed.arrive_and_wait();
        EXPECT_TRUE(failed(AF_ERR_ARG, {"af_flip", std::to_string(axis)}, error));
        EXPECT_TRUE(throws(AF_ERR_ARG, {"flip", std::to_string(axis)}, [&] { af::flip(shared, axis); }));
    });
}

TEST_P(Runtime, ThreadsMarkAndAwaitOneEvent) {
    af::event event;
    inLockstep(backend(), 10, [&](int thread, int) {
        const array total = af::sum(af::constant(thread, 10, s32));
        event.mark();
        thread % 2 == 0 ? event.block() : event.enqueue();
        EXPECT_EQ(total.scalar<int>(), 10 * thread);
    });
}

/// A memory manager with no lock, since Kiln promises to call it from one thread at a time.
struct Ledger {
    static Ledger& of(af_memory_manager manager) {
        void* payload = nullptr;
        check(af_memory_manager_get_payload(manager, &payload));
        return *static_cast<Ledger*>(payload);
    }

    static af_err lend(af_memory_manager manager, void** block, int, unsigned, dim_t* dims, unsigned size) {
        check(af_memory_manager_native_alloc(manager, block, dims[0] * size));
        EXPECT_TRUE(of(manager).blocks.insert(*block).second);
        ++of(manager).loans;
        return AF_SUCCESS;
    }

    static af_err takeBack(af_memory_manager manager, void* block, int) {
        EXPECT_EQ(of(manager).blocks.erase(block), 1);
        return af_memory_manager_native_free(manager, block);
    }

    std::set<void*> blocks;
    int loans = 0;
};

TEST_P(Runtime, AMemoryManagerComesAndGoesWhileThreadsWork) {
    Ledger ledger;
    af_memory_manager manager = nullptr;
    check(af_create_memory_manager(&manager));
    check(af_memory_manager_set_payload(manager, &ledger));
    check(af_memory_manager_set_alloc_fn(manager, Ledger::lend));
    check(af_memory_manager_set_unlock_fn(manager, Ledger::takeBack));
    {
        std::vector<array> kept(crowdSize, af::constant(0, 10, s32));
        inLockstep(backend(), 40, [&](int thread, int round) {
            if (thread == round % crowdSize)
                check(round % 2 == 0 ? af_set_memory_manager(manager) : af_unset_memory_manager());
            kept[thread] = (kept[thread] + 1).copy();
            EXPECT_EQ(af::sum<int>(kept[thread]), 10 * (round + 1));
        });
    }
    check(af_release_memory_manager(manager));
    EXPECT_GT(ledger.loans, 0);
    EXPECT_TRUE(ledger.blocks.empty());
}

}  // namespace
}  // namespace kiln::test
