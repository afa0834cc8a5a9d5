#include "backend/cuda/target.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "backend/cuda/compiler.hpp"
#include "cuda/fails.hpp"

namespace kiln::cuda {
namespace {

using core::concat;
using core::Status;
using test::fails;

constexpr auto cubin = Target::Format::cubin;
constexpr auto ptx = Target::Format::ptx;

Target fromTables(Version toolkit, Version driver, Capability device) {
    return chooseTarget(toolkit, {}, driver, device);
}

TEST(CudaTarget, PtxCanBeForcedForAnyTargetUpToTheDevice) {
    const std::array supported{75, 80, 90, 100};
    EXPECT_EQ(forcePtx(75, supported, 90), (Target{75, ptx}));
    EXPECT_EQ(forcePtx(90, supported, 90), (Target{90, ptx}));
    for (const Capability wanted : {70, 100})
        EXPECT_TRUE(fails(Status::argument, {"KILN_CUDA_PTX", ": 75, 80, 90"},
                          [&] { forcePtx(wanted, supported, 90); }));
}

TEST(CudaTarget, VersionsAreDecodedAndOrderedAsNumbers) {
    EXPECT_EQ(Version::decode(12080), (Version{12, 8}));
    EXPECT_EQ(Version::decode(13100), (Version{13, 10}));
    EXPECT_LT((Version{13, 9}), (Version{13, 10}));
    EXPECT_LT((Version{12, 9}), (Version{13, 0}));
}

TEST(CudaTarget, TheTableIsInOrder) {
    const auto toolkits = knownToolkits();
    EXPECT_TRUE(std::is_sorted(toolkits.begin(), toolkits.end(),
                               [](const Toolkit& a, const Toolkit& b) { return a.version < b.version; }));
    for (const Toolkit& toolkit : toolkits) {
        EXPECT_TRUE(std::is_sorted(toolkit.capabilities.begin(), toolkit.capabilities.end()))
            << toolkit.version;
    }
}

TEST(CudaTarget, TheTableAgreesWithTheInstalledCompiler) {
    for (const Toolkit& toolkit : knownToolkits()) {
        if (toolkit.version != compilerVersion()) continue;
        EXPECT_EQ(std::vector(toolkit.capabilities.begin(), toolkit.capabilities.end()),
                  supportedCapabilities());
        return;
    }
    GTEST_SKIP() << "the table has no row for NVRTC " << compilerVersion();
}

TEST(CudaTarget, AKnownDeviceGetsItsOwnCubinFromAnyDriverOfTheRelease) {
    for (const Toolkit& toolkit : knownToolkits()) {
        for (const Version driver : {Version{toolkit.version.release, 0}, toolkit.version, Version{99, 0}}) {
            for (const Capability device : toolkit.capabilities) {
                EXPECT_EQ(fromTables(toolkit.version, driver, device), (Target{device, cubin}))
                    << "toolkit " << toolkit.version << ", driver " << driver;
            }
        }
    }
}

TEST(CudaTarget, ADeviceNewerThanTheToolkitGetsPtxForTheHighestTargetBelowIt) {
    for (const Toolkit& toolkit : knownToolkits()) {
        EXPECT_EQ(fromTables(toolkit.version, toolkit.version, 200),
                  (Target{toolkit.capabilities.back(), ptx}));
    }
    EXPECT_EQ(fromTables({12, 6}, {12, 8}, 120), (Target{90, ptx}));
    EXPECT_EQ(fromTables({13, 0}, {13, 4}, 107), (Target{103, ptx}));
}

TEST(CudaTarget, ADriverTooOldForPtxGetsACubinOfTheSameGeneration) {
    EXPECT_EQ(fromTables({13, 3}, {13, 1}, 107), (Target{103, cubin}));
    // 10.1 is nearer, but it is a Tegra.
    EXPECT_EQ(fromTables({12, 8}, {12, 6}, 103), (Target{100, cubin}));
    EXPECT_TRUE(fails(Status::driver, {"8.8", "PTX"}, [] { fromTables({12, 9}, {12, 2}, 88); }));
}

TEST(CudaTarget, PtxNeedsTheDriverThatMatchesTheToolkit) {
    EXPECT_TRUE(
        fails(Status::driver, {"supports CUDA 12.4", "capability 10.0", "for CUDA 12.6", "560.28.03"}, [] {
            fromTables({12, 6}, {12, 4}, 100);
        }));
}

TEST(CudaTarget, TheCompilersListOverrulesTheTable) {
    const std::vector supported{80, 90, 130};
    EXPECT_EQ(chooseTarget({13, 0}, supported, {13, 0}, 130), (Target{130, cubin}));
    EXPECT_EQ(chooseTarget({13, 0}, supported, {13, 0}, 120), (Target{90, ptx}));
}

TEST(CudaTarget, AnUnknownToolkitWorksFromTheCompilersList) {
    const Version toolkit{27, 3};
    const std::vector supported{90, 100, 200, 205};
    EXPECT_EQ(chooseTarget(toolkit, supported, {27, 0}, 200), (Target{200, cubin}));
    EXPECT_EQ(chooseTarget(toolkit, supported, {28, 0}, 210), (Target{205, ptx}));
    EXPECT_TRUE(fails(Status::driver, {"supports CUDA 13.4", "for CUDA 27.0"}, [&] {
        chooseTarget(toolkit, supported, {13, 4}, 90);
    }));
    EXPECT_TRUE(fails(Status::device, {"is 8.6", "CUDA 27.3 needs 9.0"},
                      [&] { chooseTarget(toolkit, supported, toolkit, 86); }));
    EXPECT_TRUE(fails(Status::runtime, {"NVRTC 27.3"}, [&] { fromTables(toolkit, toolkit, 90); }));
}

TEST(CudaTarget, ADeviceThatIsTooOldIsRefused) {
    for (const Toolkit& toolkit : knownToolkits()) {
        const char* lowest = toolkit.version.release == 12 ? "5.0" : "7.5";
        EXPECT_TRUE(fails(Status::device, {"is 3.7", concat("CUDA ", toolkit.version, " needs ", lowest)},
                          [&] { fromTables(toolkit.version, toolkit.version, 37); }));
    }
    EXPECT_TRUE(fails(Status::device, {"is 7.0", "CUDA 13.0 needs 7.5", "build Kiln with CUDA 12.9"}, [] {
        fromTables({13, 0}, {13, 0}, 70);
    }));
}

TEST(CudaTarget, ADriverThatIsTooOldOrMissingIsRefused) {
    for (const Toolkit& toolkit : knownToolkits()) {
        const Version old{toolkit.version.release - 1, 8};
        const char* needed = toolkit.version.release == 12 ? "525.60.13" : "580.65.06";
        EXPECT_TRUE(
            fails(Status::driver,
                  {"too old", concat("supports CUDA ", old), concat("CUDA ", toolkit.version), needed},
                  [&] { fromTables(toolkit.version, old, 80); }));
        EXPECT_TRUE(
            fails(Status::driver, {"no NVIDIA driver", needed}, [&] { requireDriver(toolkit.version, {}); }));
    }
}

}  // namespace
}  // namespace kiln::cuda
