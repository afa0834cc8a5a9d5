#include "backend/cuda/target.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"

namespace kiln::cuda {
namespace {

using core::concat;
using core::fail;
using core::Status;

// Each list is named for the toolkit that introduced it.
constexpr std::array from12_0{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
constexpr std::array from12_8{50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120};
constexpr std::array from12_9{50, 52, 53, 60, 61,  62,  70,  72,  75, 80,
                              86, 87, 89, 90, 100, 101, 103, 120, 121};
constexpr std::array from13_0{75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
constexpr std::array from13_4{75, 80, 86, 87, 88, 89, 90, 100, 103, 107, 110, 120, 121};

// clang-format off
constexpr std::array toolkits{
    Toolkit{{12, 0}, "525.60.13", from12_0},
    Toolkit{{12, 1}, "530.30.02", from12_0},
    Toolkit{{12, 2}, "535.54.03", from12_0},
    Toolkit{{12, 3}, "545.23.06", from12_0},
    Toolkit{{12, 4}, "550.54.14", from12_0},
    Toolkit{{12, 5}, "555.42.02", from12_0},
    Toolkit{{12, 6}, "560.28.03", from12_0},
    Toolkit{{12, 8}, "570.26",    from12_8},
    Toolkit{{12, 9}, "575.51.03", from12_9},
    Toolkit{{13, 0}, "580.65.06", from13_0},
    Toolkit{{13, 1}, "590.44.01", from13_0},
    Toolkit{{13, 2}, "595.45.04", from13_0},
    Toolkit{{13, 3}, "610.43.02", from13_0},
    Toolkit{{13, 4}, "615",       from13_4},
};
// clang-format on

/// Tegra chips share no machine code with the other GPUs of their generation.
constexpr std::array tegra{53, 62, 72, 87, 88, 101, 110};

bool contains(std::span<const Capability> list, Capability capability) {
    return std::find(list.begin(), list.end(), capability) != list.end();
}

bool runsOn(Capability cubin, Capability device) {
    return cubin / 10 == device / 10 && cubin <= device && !contains(tegra, cubin) &&
           !contains(tegra, device);
}

const Toolkit* findToolkit(Version version) {
    const auto row = std::find_if(toolkits.begin(), toolkits.end(),
                                  [&](const Toolkit& toolkit) { return toolkit.version == version; });
    return row == toolkits.end() ? nullptr : &*row;
}

std::string driverFor(Version version) {
    const Toolkit* toolkit = findToolkit(version);
    return concat("a driver for CUDA ", version, " or later",
                  toolkit ? concat(" (driver version ", toolkit->driver, " or later)") : "");
}

/// The way out for a device that the toolkit has dropped, if the table has one.
std::string lastToolkitFor(Capability device) {
    const auto row = std::find_if(toolkits.rbegin(), toolkits.rend(), [&](const Toolkit& toolkit) {
        return contains(toolkit.capabilities, device);
    });
    return row == toolkits.rend() ? "" : concat("; build Kiln with CUDA ", row->version, " to use this GPU");
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Version version) {
    return out << version.release << '.' << version.update;
}

std::string spell(Capability capability) { return concat(capability / 10, '.', capability % 10); }

std::ostream& operator<<(std::ostream& out, Target target) {
    return out << (target.format == Target::Format::cubin ? "sm_" : "compute_") << target.capability;
}

std::span<const Toolkit> knownToolkits() { return toolkits; }

void requireDriver(Version toolkit, Version driver) {
    // Libraries and cubins run on every driver of their toolkit's release.
    const Version floor{toolkit.release, 0};
    if (driver == Version{}) {
        fail(Status::driver, "no NVIDIA driver was found (no usable libcuda.so.1); install ",
             driverFor(floor));
    }
    if (driver < floor) {
        fail(Status::driver, "the NVIDIA driver is too old: it supports CUDA ", driver, ", and CUDA ",
             toolkit, " needs ", driverFor(floor), ", so update it");
    }
}

Target chooseTarget(Version toolkit, std::span<const Capability> supported, Version driver,
                    Capability device) {
    requireDriver(toolkit, driver);
    if (supported.empty()) {
        const Toolkit* row = findToolkit(toolkit);
        if (!row) fail(Status::runtime, "NVRTC ", toolkit, " does not say which GPUs it supports");
        supported = row->capabilities;
    }
    if (contains(supported, device)) return {device, Target::Format::cubin};
    if (device < supported.front()) {
        fail(Status::device, "the GPU is too old: its compute capability is ", spell(device), ", and CUDA ",
             toolkit, " needs ", spell(supported.front()), " or later", lastToolkitFor(device));
    }

    // A driver refuses PTX from a toolkit newer than itself, whatever the target.
    const auto older = std::find_if(supported.rbegin(), supported.rend(),
                                    [&](Capability capability) { return capability < device; });
    if (driver >= toolkit) return {*older, Target::Format::ptx};
    const auto compatible =
        std::find_if(older, supported.rend(), [&](Capability cubin) { return runsOn(cubin, device); });
    if (compatible != supported.rend()) return {*compatible, Target::Format::cubin};
    fail(Status::driver, "the NVIDIA driver is too old: it supports CUDA ", driver, ", and CUDA ", toolkit,
         " reaches compute capability ", spell(device), " only through PTX, which needs ",
         driverFor(toolkit));
}

Target forcePtx(Capability wanted, std::span<const Capability> supported, Capability device) {
    if (wanted <= device && contains(supported, wanted)) return {wanted, Target::Format::ptx};
    std::string choices;
    for (const Capability capability : supported) {
        if (capability <= device) choices += concat(choices.empty() ? "" : ", ", capability);
    }
    fail(Status::argument, "KILN_CUDA_PTX is ", wanted, ", but for this GPU NVRTC has only: ", choices);
}

}  // namespace kiln::cuda
