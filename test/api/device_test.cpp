// Backends, devices, memory, printing and timing.
#include <af/internal.h>

#include <bit>
#include <thread>

#include "support/support.hpp"

namespace kiln::test {
namespace {

using af::array;
using af::dim4;

std::string take(const char* text) {
    std::string copy = text;
    af::freeHost(text);
    return copy;
}

std::size_t bytesInUse() {
    std::size_t bytes = 0;
    af::deviceMemInfo(nullptr, nullptr, &bytes, nullptr);
    return bytes;
}

std::size_t idleBytes() {
    std::size_t bytes = 0;
    af::deviceMemInfo(&bytes, nullptr, nullptr, nullptr);
    return bytes - bytesInUse();
}

KILN_SUITE(Backends, everyBackend());

TEST_P(Backends, AreCountedAndChosen) {
    const auto available = static_cast<unsigned>(af::getAvailableBackends());
    EXPECT_EQ(available & (backend() | oracle | AF_BACKEND_ONEAPI), backend() | oracle);
    EXPECT_EQ(static_cast<int>(af::getBackendCount()), std::popcount(available));
    EXPECT_EQ(af::getActiveBackend(), backend());
    af::setBackend(AF_BACKEND_DEFAULT);
    EXPECT_EQ(af::getActiveBackend(), available & AF_BACKEND_CUDA ? AF_BACKEND_CUDA : AF_BACKEND_CPU);
}

TEST_P(Backends, AnUnavailableOneGivesItsReasonAndChangesNothing) {
    EXPECT_TRUE(throws(AF_ERR_LOAD_LIB, {"setBackend", "oneapi", "unavailable"},
                       [] { af::setBackend(AF_BACKEND_ONEAPI); }));
    EXPECT_TRUE(
        throws(AF_ERR_LOAD_LIB, {"kiln::to", "oneapi"}, [] { to(af::constant(1, 1), AF_BACKEND_ONEAPI); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"setBackend", "backend is 3"}, [] { af::setBackend(af::Backend(3)); }));
    EXPECT_EQ(af::getActiveBackend(), backend());
}

TEST_P(Backends, EachThreadHasItsOwn) {
    af::Backend madeOn = AF_BACKEND_DEFAULT;
    std::thread([&] {
        af::setBackend(oracle);
        madeOn = af::getBackendId(af::constant(1, 1));
    }).join();
    EXPECT_EQ(madeOn, oracle);
    EXPECT_EQ(af::getBackendId(af::constant(1, 1)), backend());
}

TEST_P(Backends, ScalarsFollowTheirArrayAndNotTheActiveBackend) {
    array a = Host::column(f32, {1, 2, 3}).upload();
    const BackendScope elsewhere(oracle);
    a = af::clamp(af::pow(2 * a + 1, 2), 0, 30);
    a += 1;
    a(0) = 5;
    a(1) -= 6;
    af::replace(a, a > 5, 0.0);
    a = af::select(a < 30, -a, 1.0);
    EXPECT_EQ(af::getBackendId(a), backend());
    EXPECT_TRUE(matches(a, Host::column(f32, {0, -20, 1})));
}

TEST_P(Backends, DoNotMixUntilAnArrayIsMoved) {
    const Host values = Host::column(f32, {1, 2});
    array here = values.upload();
    const array there = to(here, oracle);
    EXPECT_EQ(af::getBackendId(there), oracle);
    EXPECT_EQ(af::getActiveBackend(), backend());
    const std::vector<std::pair<std::string, std::function<void()>>> mixtures{
        {"operator+", [&] { here + there; }},
        {"operator*=", [&] { here *= there; }},
        {"operator=", [&] { here(af::span) = there; }},
        {"select", [&] { af::select(there > 0, here, here); }},
        {"join", [&] { af::join(0, here, there); }},
        {"matmulTN", [&] { af::matmulTN(here, there); }},
        {"solve", [&] { af::solve(here, there); }},
        {"sumByKey", [&] { af::sumByKey(here, here, there.as(s32), here); }},
    };
    for (const auto& [name, call] : mixtures)
        EXPECT_TRUE(throws(AF_ERR_ARR_BKND_MISMATCH, {name, "kiln::to"}, call));
    EXPECT_TRUE(matches(here + to(there, backend()), Host::column(f32, {2, 4})));
}

TEST_P(Backends, ToMovesPendingViewsAndEmptyArrays) {
    for (const af::dtype type : typeOfEachSize) {
        const array view =
            af::flip(Host::random(type, dim4(5, 4), 1).upload(), 0)(af::seq(1, 3), af::seq(0, 3, 2));
        const array moved = to(view, oracle);
        EXPECT_TRUE(matches(to(moved, backend()), view));
    }
    EXPECT_EQ(to(array(2, 0, s16), oracle).dims(), dim4(2, 0, 1));
}

KILN_SUITE(Devices, everyBackend());

TEST_P(Devices, DescribeThemselves) {
    char name[64], platform[10], toolkit[64], compute[10];
    af::deviceInfo(name, platform, toolkit, compute);
    EXPECT_STREQ(platform, onGpu() ? "CUDA" : "CPU");
    const std::string text = take(af::infoString());
    EXPECT_TRUE(text.starts_with("Kiln " KILN_VERSION)) << text;
    EXPECT_NE(text.find(std::string("[0] ") + name), std::string::npos) << text;
    EXPECT_EQ(af::getDeviceId(af::constant(1, 1)), af::getDevice());
    EXPECT_TRUE(af::isDoubleAvailable(0) && af::isHalfAvailable(0));

    const int missing = af::getDeviceCount();
    EXPECT_TRUE(throws(AF_ERR_DEVICE, {"setDevice", "device is"}, [&] { af::setDevice(missing); }));
    EXPECT_TRUE(throws(AF_ERR_DEVICE, {"sync", "device is"}, [&] { af::sync(missing); }));
    EXPECT_EQ(af::getDevice(), 0);
}

TEST_P(Devices, UsersMemoryIsCountedUntilItIsFreed) {
    const std::size_t before = bytesInUse();
    void* block = af::allocV2(1);
    EXPECT_EQ(bytesInUse(), before + af::getMemStepSize());
    af::freeV2(block);
    EXPECT_EQ(bytesInUse(), before);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"freeV2", "ptr"}, [&] { af::freeV2(block); }));
    EXPECT_GT(idleBytes(), 0U);
    af::deviceGC();
    EXPECT_EQ(idleBytes(), 0U);
}

TEST_P(Devices, TheStepSizeRoundsAllocations) {
    const std::size_t step = af::getMemStepSize();
    af::setMemStepSize(8192);
    const std::size_t allocated = array(1, u8).allocated();
    af::setMemStepSize(step);
    EXPECT_EQ(allocated, 8192U);
}

TEST_P(Devices, MemoryThatWasHandedOverKeepsItsAddressInPlace) {
    auto* block = static_cast<float*>(af::allocV2(4 * sizeof(float)));
    array a(2, 2, block, afDevice);
    a(af::span, af::span) = 9 * af::identity(2, 2);
    af::choleskyInPlace(a);
    EXPECT_TRUE(matches(a, 3 * af::identity(2, 2)));
    EXPECT_EQ(af::getRawPtr(a), block);
}

TEST_P(Devices, AnArrayTakesOverDeviceMemory) {
    const std::size_t before = bytesInUse();
    {
        const array source = Host::column(s32, {4, 5}).upload();
        array adopted(2, static_cast<const int*>(af::allocV2(8)), afDevice);
        adopted.write(source.device<int>(), 8, afDevice);
        source.unlock();
        EXPECT_TRUE(matches(adopted, source));
    }
    EXPECT_EQ(bytesInUse(), before);
}

TEST_P(Devices, ALockedBufferIsUnsharedAndKeepsItsAddress) {
    array a = Host(s32, dim4(2, 2), {1, 2, 3, 4}).upload();
    const array copy = a;
    const int* address = a.device<int>();
    EXPECT_TRUE(a.isLocked());
    EXPECT_FALSE(copy.isLocked());
    a(0) += 10;
    af::transposeInPlace(a);
    af::replace(a, a != 4, 0.0);
    EXPECT_EQ(a.device<int>(), address);
    EXPECT_TRUE(matches(a, Host(s32, dim4(2, 2), {11, 3, 2, 0})));

    const std::size_t locked = bytesInUse();
    a = array();
    EXPECT_EQ(bytesInUse(), locked);
    af::freeV2(address);
    EXPECT_LT(bytesInUse(), locked);
}

TEST_P(Devices, TheHandleThatLockedKeepsTheMemoryAndItsCopiesMove) {
    const Host before = Host::column(f32, {1, 2});
    const std::size_t atStart = bytesInUse();
    for (const bool writesLocker : {true, false}) {
        array a = before.upload();
        const array earlier = a * 1;
        a.lock();
        const void* address = af::getRawPtr(a);
        array copy = a;
        (writesLocker ? a : copy)(0) = 5;
        EXPECT_EQ(af::getRawPtr(a), address);
        EXPECT_TRUE(a.isLocked());
        EXPECT_FALSE(copy.isLocked());
        EXPECT_TRUE(matches(writesLocker ? a : copy, Host::column(f32, {5, 2})));
        EXPECT_TRUE(matches(writesLocker ? copy : a, before));
        EXPECT_TRUE(matches(earlier, before));
        a.unlock();
    }
    EXPECT_EQ(bytesInUse(), atStart);
}

TEST_P(Devices, AMisalignedPointerIsNotTakenOver) {
    char* block = static_cast<char*>(af::allocV2(64));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"data", "aligned"},
                       [&] { array(2, reinterpret_cast<const double*>(block + 4), afDevice); }));
    EXPECT_TRUE(throws(AF_ERR_ARG, {"aligned", "16 bytes"},
                       [&] { array(2, reinterpret_cast<const af::cdouble*>(block + 8), afDevice); }));
    af::freeV2(block);
}

TEST_P(Devices, NoResultSharesALockedBuffer) {
    const Host before = Host::column(f32, {1, 2, 3});
    const Host after = Host::column(f32, {7, 8, 9});
    array a = before.upload();
    a.device<float>();
    array largest, positions, keys, sums;
    af::max(largest, positions, a, 1);
    af::sumByKey(keys, sums, af::constant(0, 1, s32), a, 1);
    af_array assigned = nullptr;
    ASSERT_EQ(af_assign_seq(&assigned, a.get(), 1, &af_span, array().get()), AF_SUCCESS);
    const std::vector<array> results{
        af::flat(a), af::tile(a, 1),        af::tile(a, dim4(1)),    af::shift(a, 3),        a.as(f32),
        af::real(a), af::moddims(a, 3),     af::flip(a, 1),          af::sum(a, 1),          a(af::span),
        a.col(0),    array(a.col(0).get()), af::join(0, a, array()), kiln::to(a, backend()), largest,
        sums,        array(assigned)};
    af_array retained = nullptr;
    ASSERT_EQ(af_retain_array(&retained, a.get()), AF_SUCCESS);
    EXPECT_TRUE(array(retained).isLocked());
    EXPECT_TRUE(array(a).isLocked());

    for (std::size_t i = 0; i < results.size(); ++i) EXPECT_FALSE(results[i].isLocked()) << i;
    a(af::span) = after.upload();
    EXPECT_TRUE(a.isLocked());
    EXPECT_TRUE(matches(a, after));
    for (std::size_t i = 0; i < results.size(); ++i) EXPECT_TRUE(matches(results[i], before)) << i;
    a.unlock();
}

TEST_P(Devices, PinnedMemoryIsHostMemory) {
    auto* elements = af::pinned<double>(2);
    af::constant(1.5, 2, f64).host(elements);
    elements[1] = 2;
    EXPECT_TRUE(matches(array(2, elements), Host::column(f64, {1.5, 2})));
    af::freePinned(elements);
}

TEST_P(Devices, SyncRunsPendingReductions) {
    const array total = af::sum(af::range(100));
    af::sync();
    const auto before = counters().launches;
    EXPECT_EQ(total.scalar<float>(), 4950);
    EXPECT_EQ(counters().launches, before);
}

TEST_P(Devices, TimeitRunsReductionsThatNothingReads) {
    static unsigned long long calls;
    calls = 0;
    const auto before = counters().launches;
    EXPECT_GT(af::timeit([] { ++calls, af::sum(af::range(1000)); }), 0);
    EXPECT_GT(calls, 1U);
    EXPECT_GE(counters().launches - before, calls);
}

TEST(Settings, TheKernelCacheDirectoryIsReadBackWhole) {
    const auto directory = [] {
        std::size_t length = 0;
        check(af_get_kernel_cache_directory(&length, nullptr));
        std::string path(length, '?');
        check(af_get_kernel_cache_directory(&length, path.data()));
        return path;
    };
    const std::string original = directory();
    check(af_set_kernel_cache_directory("/some where", 1));
    EXPECT_EQ(directory(), "/some where");
    char tooShort[4];
    std::size_t length = sizeof tooShort;
    EXPECT_TRUE(failed(AF_ERR_SIZE, {"length is 4", "11"}, af_get_kernel_cache_directory(&length, tooShort)));
    check(af_set_kernel_cache_directory(original.c_str(), 0));
    EXPECT_EQ(directory(), original);
}

TEST(TwoDevices, EachCountsItsOwnMemoryAndEitherFreesIt) {
    const BackendScope scope(oracle);
    const std::size_t onFirst = bytesInUse();
    af::setDevice(1);
    const std::size_t onSecond = bytesInUse();
    void* block = af::allocV2(1);
    void* pinned = af::pinned<float>(1);
    EXPECT_GT(bytesInUse(), onSecond);
    af::setDevice(0);
    EXPECT_EQ(bytesInUse(), onFirst);
    EXPECT_TRUE(throws(AF_ERR_ARG, {"freePinned", "ptr"}, [&] { af::freePinned(block); }));
    af::freeV2(block);
    af::freePinned(pinned);
    af::setDevice(1);
    EXPECT_EQ(bytesInUse(), onSecond);
    af::setDevice(0);
}

TEST(Settings, AStackTraceFollowsTheMessageOnlyWhileItIsOn) {
    const auto message = [] {
        EXPECT_EQ(af_set_device(-2), AF_ERR_DEVICE);
        return takeLastError();
    };
    const std::string plain = message();
    EXPECT_EQ(plain.find('\n'), std::string::npos);
    check(af_set_enable_stacktrace(1));
    const std::string traced = message();
    check(af_set_enable_stacktrace(0));
    EXPECT_TRUE(traced.starts_with(plain + "\nStack trace:\n")) << traced;
    EXPECT_NE(traced.find("kiln", plain.size()), std::string::npos) << traced;
    EXPECT_EQ(message(), plain);
}

TEST(Settings, TheManualEvalFlagIsKept) {
    af::setManualEvalFlag(true);
    EXPECT_TRUE(af::getManualEvalFlag());
    af::setManualEvalFlag(false);
    EXPECT_FALSE(af::getManualEvalFlag());
}

KILN_SUITE(Printing, everyBackend());

TEST_P(Printing, LaysOutRowsColumnsAndSlices) {
    const array matrix = Host(f32, dim4(2, 2), {1, 2.26, -3, 4}).upload();
    EXPECT_EQ(take(af::toString("m", matrix, 1)), "m\n[2 2 1 1]\n    1.0    -3.0 \n    2.3     4.0 \n\n");
    EXPECT_EQ(take(af::toString("m", matrix, 1, false)),
              "m\n[2 2 1 1]\n    1.0     2.3 \n   -3.0     4.0 \n\n");
    EXPECT_EQ(take(af::toString("row", matrix.row(0), 0)), "row\n[1 2 1 1]\n     1     -3 \n");
    EXPECT_EQ(take(af::toString("deep", array(matrix, 1, 2, 2), 0)),
              "deep\n[1 2 2 1]\n     1      2 \n\n    -3      4 \n\n\n");
    EXPECT_EQ(take(af::toString("none", array())), "none\n[0 1 1 1]\n<empty>\n");
}

TEST_P(Printing, ShowsEveryTypeAsANumber) {
    const auto shown = [](const array& one) {
        return take(af::toString("", one, 1)).substr(sizeof "\n[1 1 1 1]");
    };
    EXPECT_EQ(shown(af::constant(1, 1, b8)), "      1 \n");
    EXPECT_EQ(shown(af::constant(-65, 1, s8)), "    -65 \n");
    EXPECT_EQ(shown(af::constant(~0ULL, 1)), "18446744073709551615 \n");
    EXPECT_EQ(shown(af::constant(1.5, 1, f16)), "    1.5 \n");
    EXPECT_EQ(shown(af::constant(af::cfloat(1, -2), 1)), "(1.0,-2.0) \n");
    EXPECT_EQ(shown(af::constant(-af::Inf, 1)), "   -inf \n");
}

TEST_P(Printing, TheMacroNamesItsExpression) {
    const array one = af::constant(1, 1);
    testing::internal::CaptureStdout();
    af_print(one % 2);
    af_print(one, 0);
    EXPECT_EQ(testing::internal::GetCapturedStdout(),
              "one % 2\n[1 1 1 1]\n    1.0000 \none\n[1 1 1 1]\n     1 \n");
}

}  // namespace
}  // namespace kiln::test
