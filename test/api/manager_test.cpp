// Users' memory managers.
#include <af/internal.h>

#include <map>
#include <optional>
#include <thread>

#include "core/meter.hpp"
#include "library/signals.hpp"

namespace kiln::test {
namespace {

using af::array;

/// Frees a block as soon as both of its uses are over, and checks all that it is told. It takes no lock.
class Manager {
public:
    struct Block {
        void* native;
        std::size_t count;
        unsigned elementSize;
        int device;
        bool usedByArrays;
        bool usedByUser;
    };

    Manager() {
        check(af_create_memory_manager(&handle));
        af_memory_manager_set_payload(handle, this);
        af_memory_manager_set_initialize_fn(handle, forward<&Manager::initialize>);
        af_memory_manager_set_shutdown_fn(handle, forward<&Manager::shutDown>);
        af_memory_manager_set_alloc_fn(handle, forward<&Manager::allocate>);
        af_memory_manager_set_unlock_fn(handle, forward<&Manager::unlock>);
        af_memory_manager_set_allocated_fn(handle, forward<&Manager::sizeOf>);
        af_memory_manager_set_signal_memory_cleanup_fn(handle, forward<&Manager::cleanUp>);
        af_memory_manager_set_user_lock_fn(handle, forward<&Manager::userLock>);
        af_memory_manager_set_user_unlock_fn(handle, forward<&Manager::userUnlock>);
        af_memory_manager_set_get_memory_pressure_fn(handle, forward<&Manager::getPressure>);
        af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(handle, forward<&Manager::exceeds>);
    }
    Manager(const Manager&) = delete;
    Manager& operator=(const Manager&) = delete;

    ~Manager() {
        af_unset_memory_manager();
        af_unset_memory_manager_pinned();
        af_release_memory_manager(handle);
        EXPECT_TRUE(blocks.empty());
    }

    void set() const { check(af_set_memory_manager(handle)); }
    void release() { check(af_release_memory_manager(std::exchange(handle, nullptr))); }

    af_err allocate(void** block, int forUser, unsigned ndims, dim_t* dims, unsigned elementSize) {
        EXPECT_EQ(ndims, 1U);
        if (whenAllocating) whenAllocating();
        if (refusals > 0) return --refusals, refusal;
        void* native = nullptr;
        const auto count = static_cast<std::size_t>(dims[0]);
        if (const af_err error = af_memory_manager_native_alloc(caller_, &native, count * elementSize + skew))
            return error;
        *block = static_cast<char*>(native) + skew;
        blocks[*block] = {native, count, elementSize, activeDevice(), forUser == 0, forUser != 0};
        ++allocations;
        allocationsOfBytes += elementSize == 1;
        return AF_SUCCESS;
    }

    af_memory_manager handle = nullptr;
    std::map<void*, Block> blocks;
    int initializations = 0;
    std::vector<int> shutDownOn;
    int allocations = 0;
    int allocationsOfBytes = 0;
    int cleanups = 0;

    /// Added to each aligned address.
    std::size_t skew = 0;
    int refusals = 0;
    af_err refusal = AF_ERR_NO_MEM;
    af_err initialization = AF_SUCCESS;
    af_err locking = AF_SUCCESS;
    float pressure = 0;
    std::size_t mostPendingBytes = 0;
    std::function<void()> whenAllocating;
    std::function<void()> whenFreeing;

private:
    template <auto method, class... Arguments>
    static af_err forward(af_memory_manager caller, Arguments... arguments) {
        void* payload = nullptr;
        check(af_memory_manager_get_payload(caller, &payload));
        static_cast<Manager*>(payload)->caller_ = caller;
        return (static_cast<Manager*>(payload)->*method)(arguments...);
    }

    int activeDevice() const {
        int device = -1;
        check(af_memory_manager_get_active_device_id(caller_, &device));
        return device;
    }

    af_err initialize() { return ++initializations, initialization; }
    af_err cleanUp() { return ++cleanups, AF_SUCCESS; }
    af_err shutDown() { return shutDownOn.push_back(activeDevice()), AF_SUCCESS; }
    af_err getPressure(float* out) { return *out = pressure, AF_SUCCESS; }
    af_err exceeds(int* out, std::size_t bytes) { return *out = bytes > mostPendingBytes, AF_SUCCESS; }
    af_err userUnlock(void* block) { return unlock(block, 1); }

    af_err sizeOf(std::size_t* bytes, void* block) {
        const auto found = blocks.find(block);
        *bytes = found == blocks.end() ? 0 : found->second.count * found->second.elementSize;
        return AF_SUCCESS;
    }

    af_err userLock(void* block) {
        if (locking == AF_SUCCESS) blocks.at(block).usedByUser = true;
        return locking;
    }

    af_err unlock(void* address, int byUser) {
        if (!blocks.contains(address)) return ADD_FAILURE() << "not this manager's block", AF_ERR_ARG;
        Block& block = blocks[address];
        EXPECT_TRUE(std::exchange(byUser != 0 ? block.usedByUser : block.usedByArrays, false));
        EXPECT_EQ(block.device, activeDevice());
        if (block.usedByArrays || block.usedByUser) return AF_SUCCESS;
        check(af_memory_manager_native_free(caller_, block.native));
        blocks.erase(address);
        if (whenFreeing) whenFreeing();
        return AF_SUCCESS;
    }

    af_memory_manager caller_ = nullptr;
};

Host floats(const std::vector<Number>& values) { return Host::column(f32, values); }

KILN_SUITE(Managers, everyBackend());

TEST_P(Managers, AreToldTheCountAndTheElementSize) {
    Manager manager;
    manager.set();
    const array made(3, 5, c64);
    const array drawn = af::randu(7, s16);
    const array computed = af::constant(1, 9, f64) + 1;
    EXPECT_EQ(manager.allocations, 2);
    for (const array& each : {made, drawn, computed}) {
        const Manager::Block& block = manager.blocks.at(af::getRawPtr(each));
        EXPECT_EQ(block.count, each.elements());
        EXPECT_EQ(block.elementSize, sizeOf(each.type()));
        EXPECT_EQ(each.allocated(), each.bytes());
    }
    EXPECT_EQ(manager.initializations, 1);
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"getMemStepSize", "manager"}, af::getMemStepSize));
    EXPECT_TRUE(throws(AF_ERR_NOT_SUPPORTED, {"setMemStepSize"}, [] { af::setMemStepSize(64); }));
    af::deviceGC();
    EXPECT_EQ(manager.cleanups, 1);
}

TEST_P(Managers, GetTheirOwnBlocksBackAfterASwap) {
    const Meter meter;
    Manager first;
    Manager second;
    std::optional<array> pooled = floats({1, 2}).upload();
    first.set();
    std::optional<array> ofFirst = floats({10, 20}).upload();
    void* usersOwn = af::allocV2(8);
    second.set();
    first.release();
    std::optional<array> total = *pooled + *ofFirst;
    total->eval();
    check(af_unset_memory_manager());
    EXPECT_TRUE(matches(*total - *ofFirst, floats({1, 2})));
    EXPECT_EQ(first.blocks.size(), 2U);
    EXPECT_EQ(second.blocks.size(), 1U);
    EXPECT_TRUE(first.shutDownOn.empty());

    ofFirst.reset();
    EXPECT_EQ(std::ssize(first.shutDownOn), af::getDeviceCount());
    af::freeV2(usersOwn);
    EXPECT_TRUE(first.blocks.empty());
    EXPECT_TRUE(second.shutDownOn.empty());
    total.reset();
    pooled.reset();
    EXPECT_EQ(std::ssize(second.shutDownOn), af::getDeviceCount());
    EXPECT_EQ(meter.usedBuffers(), 0);
}

TEST_P(Managers, AreInitializedAgainOnlyAfterAShutdown) {
    Manager manager;
    manager.set();
    {
        const array alive(1);
        manager.set();
        check(af_unset_memory_manager());
        manager.set();
    }
    EXPECT_EQ(manager.initializations, 1);
    EXPECT_TRUE(manager.shutDownOn.empty());
    check(af_unset_memory_manager());
    manager.set();
    EXPECT_EQ(manager.initializations, 2);
}

TEST_P(Managers, KeepALockedBlockUntilItIsFreed) {
    for (const bool hearsOfLocks : {true, false}) {
        Manager manager;
        if (!hearsOfLocks) af_memory_manager_set_user_lock_fn(manager.handle, nullptr);
        manager.set();
        array a = floats({1, 2}).upload();
        float* address = a.device<float>();
        EXPECT_EQ(manager.blocks.at(address).usedByUser, hearsOfLocks);
        a.unlock();
        EXPECT_FALSE(manager.blocks.at(address).usedByUser);
        a.lock();
        a = array();
        EXPECT_EQ(manager.blocks.at(address).usedByArrays, !hearsOfLocks);
        af::freeV2(address);
    }
}

TEST_P(Managers, TakeBackWhatAnArrayTookOver) {
    Manager manager;
    manager.set();
    void* direct = nullptr;
    dim_t count = 2;
    check(manager.allocate(&direct, 0, 1, &count, sizeof(float)));
    void* foreign = nullptr;
    check(af_memory_manager_native_alloc(manager.handle, &foreign, 8));
    for (void* block : {af::allocV2(8), direct, foreign}) {
        array a(2, static_cast<float*>(block), afDevice);
        a(af::span) = 3;
        a.lock();
        a.unlock();
        EXPECT_EQ(manager.blocks.contains(block), block != foreign);
        EXPECT_TRUE(matches(a, floats({3, 3})));
    }
}

TEST_P(Managers, MayGiveMemoryOfAnyAlignment) {
    const Host in = Host::randomWhole(f64, {300, 300}, 1);
    const auto compute = [&] {
        const array a = in.upload();
        const array square = a(af::seq(8), af::seq(8)) + 100 * af::identity(8, 8, f64);
        return std::vector<array>{af::sum(af::flat(a)),       af::accum(af::flat(a)),
                                  af::sort(af::flat(a)),      af::matmul(a, a),
                                  hasFft() ? af::fft2(a) : a, af::solve(square, square.T())};
    };
    std::vector<Host> expected;
    for (const array& result : compute()) expected.emplace_back(result);
    for (const std::size_t skew : {1, 8, 16}) {
        Manager manager;
        manager.skew = skew;
        manager.set();
        const std::vector<array> results = compute();
        for (std::size_t i = 0; i < results.size(); ++i)
            EXPECT_TRUE(matches(results[i], expected[i], {.absolute = 1e-8})) << skew << ", " << i;
    }
}

TEST_P(Managers, SupplyWorkspaces) {
    KILN_NEEDS_FFT();
    const array in = Host::randomWhole(f64, {300, 300}, 1).upload();
    Manager manager;
    manager.set();
    // On the CPU the first needs one, and on a GPU the second.
    af::fft2(in).eval();
    af::accum(af::flat(in)).eval();
    EXPECT_GT(manager.allocationsOfBytes, 0);
}

TEST_P(Managers, MayFail) {
    Manager manager;
    manager.set();
    const array a = floats({1, 2}).upload();
    const array pending = a * 2;

    manager.refusals = 2;
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"eval", "8 bytes"}, [&] { pending.eval(); }));
    EXPECT_EQ(manager.cleanups, 1);
    manager.refusals = 1;
    manager.refusal = AF_ERR_DRIVER;
    EXPECT_TRUE(throws(AF_ERR_DRIVER, {"randu", "alloc_fn"}, [] { af::randu(2); }));
    manager.whenAllocating = [] { throw af::exception("my own", AF_ERR_NONFREE); };
    EXPECT_TRUE(throws(AF_ERR_NONFREE, {"my own"}, [&] { pending.eval(); }));
    manager.whenAllocating = nullptr;
    manager.locking = AF_ERR_RUNTIME;
    EXPECT_TRUE(throws(AF_ERR_RUNTIME, {"user_lock_fn"}, [&] { a.lock(); }));
    EXPECT_FALSE(a.isLocked());

    manager.refusals = 1;
    manager.refusal = AF_ERR_NO_MEM;
    manager.whenFreeing = [] { throw std::runtime_error("ignored"); };
    EXPECT_TRUE(matches(pending, floats({2, 4})));
    EXPECT_TRUE(throws(AF_ERR_NO_MEM, {"randu"}, [] { af::randu(dim_t{1} << 48); }));
}

TEST_P(Managers, ThatCannotServeAreRefusedAndChangeNothing) {
    Manager working;
    Manager broken;
    void* block = nullptr;
    EXPECT_TRUE(
        failed(AF_ERR_ARG, {"never been set"}, af_memory_manager_native_alloc(broken.handle, &block, 1)));
    working.set();
    broken.initialization = AF_ERR_RUNTIME;
    EXPECT_TRUE(failed(AF_ERR_RUNTIME, {"initialize_fn"}, af_set_memory_manager(broken.handle)));
    af_memory_manager_set_alloc_fn(broken.handle, nullptr);
    EXPECT_TRUE(failed(AF_ERR_ARG, {"alloc_fn"}, af_set_memory_manager(broken.handle)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"handle is null"}, af_set_memory_manager(nullptr)));
    EXPECT_TRUE(failed(AF_ERR_ARG, {"another kind"}, af_set_memory_manager_pinned(working.handle)));
    const array served(1);
    EXPECT_EQ(working.allocations, 1);
    EXPECT_TRUE(broken.shutDownOn.empty());
}

TEST_P(Managers, PrintWithTheCallersOwnMessage) {
    static std::pair<const void*, int> printed;
    const Manager manager;
    check(af_memory_manager_set_print_info_fn(manager.handle, [](af_memory_manager, char* message, int id) {
        return printed = {message, id}, AF_SUCCESS;
    }));
    manager.set();
    const std::string message = "After the first step";
    af::printMemInfo(message.c_str());
    EXPECT_EQ(printed.first, message.data());
    EXPECT_EQ(printed.second, af::getDevice());
}

TEST_P(Managers, MayCallKiln) {
    Manager manager;
    manager.set();
    std::optional<array> cached = floats({5}).upload();
    const array total = af::sum(floats({1, 2, 3}).upload());
    int calls = 0;
    manager.whenFreeing = [&] { calls += static_cast<int>(af::constant(1, 1).elements()); };
    manager.whenAllocating = [&] {
        if (!cached) return;
        std::exchange(cached, std::nullopt);
        af::sync();
        af::deviceGC();
    };
    EXPECT_TRUE(matches(total, floats({6})));
    EXPECT_GE(calls, 2);

    // `sync` is left with the last reference to this result, and lets go of it under the graph's mutex.
    cached = af::sum(af::range(4));
    calls = 0;
    af::sync();
    EXPECT_GE(calls, 1);
    EXPECT_EQ(manager.blocks.size(), 1U);
    manager.whenFreeing = nullptr;
    manager.whenAllocating = nullptr;
}

TEST_P(Managers, UnderPressureHavePendingWorkRun) {
    Manager manager;
    manager.set();
    const array a = floats({1, 2, 3}).upload();
    const auto runsAtOnce = [&] {
        const Meter meter;
        const array sum = a + 1;
        return meter.launches() == 1;
    };
    manager.pressure = 0.75;
    EXPECT_FALSE(runsAtOnce());
    check(af_memory_manager_set_memory_pressure_threshold(manager.handle, 0.5));
    EXPECT_TRUE(runsAtOnce());
    manager.mostPendingBytes = a.bytes();
    EXPECT_FALSE(runsAtOnce());
}

TEST_P(Managers, OfPinnedMemoryServeOnlyThat) {
    Manager manager;
    check(af_set_memory_manager_pinned(manager.handle));
    auto* elements = af::pinned<float>(2);
    floats({1, 2}).upload().host(elements);
    EXPECT_EQ(manager.allocations, 1);
    EXPECT_TRUE(manager.blocks.at(elements).usedByUser);
    std::size_t capacity = 0;
    check(af_memory_manager_get_max_memory_size(manager.handle, &capacity, 0));
    EXPECT_GT(capacity, 1U << 20U);
    check(af_unset_memory_manager_pinned());
    EXPECT_EQ(manager.shutDownOn, std::vector{0});
    EXPECT_EQ(elements[1], 2);
    af::freePinned(elements);
}

TEST(ManagersOnTwoDevices, SeeEachBlocksOwnDeviceAsActive) {
    const BackendScope scope(oracle);
    Manager manager;
    manager.set();
    af::setDevice(1);
    {
        const array a = floats({1, 2}).upload();
        void* usersOwn = af::allocV2(1);
        af::setDevice(0);
        EXPECT_EQ(manager.blocks.at(usersOwn).device, 1);
        af::freeV2(usersOwn);
        const BackendScope elsewhere(AF_BACKEND_CPU);
        const array unmanaged(1);
        const array doubled = a * 2;
        EXPECT_EQ(manager.blocks.at(af::getRawPtr(doubled)).device, 1);
        EXPECT_EQ(manager.blocks.size(), 2U);
        EXPECT_EQ(af::getActiveBackend(), AF_BACKEND_CPU);
    }
    std::size_t capacity = 0;
    EXPECT_TRUE(failed(AF_ERR_DEVICE, {"device is 2"},
                       af_memory_manager_get_max_memory_size(manager.handle, &capacity, 2)));
    check(af_unset_memory_manager());
    EXPECT_EQ(manager.shutDownOn, (std::vector{0, 1}));
    EXPECT_EQ(af::getDevice(), 0);
}

TEST(ManagersOnTwoDevices, CanBeSwappedWhileThreadsWork) {
    const BackendScope scope(oracle);
    std::array<Manager, 2> managers;
    for (Manager& manager : managers) manager.whenFreeing = [] { af::constant(1, 1); };
    {
        const array shared = floats({1, 2, 3}).upload();
        std::atomic<int> working = 4;
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (int thread = 0; thread < 4; ++thread) {
            threads.emplace_back([&, thread] {
                af::setBackend(oracle);
                af::setDevice(thread % 2);
                for (int round = 0; round < 200; ++round) {
                    array own = af::randu(3) * 0 + shared;
                    own(0) = round;
                    own.lock();
                    EXPECT_EQ(af::sum<float>(own), round + 5);
                    own.unlock();
                    af::event().mark();
                }
                --working;
            });
        }
        for (int swap = 0; working > 0; ++swap) {
            swap % 3 < 2 ? managers[swap % 3].set() : check(af_unset_memory_manager());
            std::this_thread::yield();
        }
    }
    check(af_unset_memory_manager());
    for (const Manager& manager : managers)
        EXPECT_EQ(manager.shutDownOn.size(), 2U * manager.initializations);
}

}  // namespace
}  // namespace kiln::test
