// Which code NVRTC is to make for a device. Nothing here calls CUDA.
#pragma once

#include <compare>
#include <ostream>
#include <span>
#include <string>

namespace kiln::cuda {

/// A toolkit's version, or the newest toolkit that a driver matches.
struct Version {
    int release = 0;
    int update = 0;

    /// From CUDA's encoding, in which 12.8 is 12080.
    static constexpr Version decode(int number) { return {number / 1000, number % 1000 / 10}; }
    bool operator==(const Version&) const = default;
    std::strong_ordering operator<=>(const Version&) const = default;
};

std::ostream& operator<<(std::ostream& out, Version version);

/// A compute capability as NVRTC writes it: 8.6 is 86.
using Capability = int;

/// As people write it: "8.6".
std::string spell(Capability capability);

struct Target {
    /// A cubin is machine code; PTX is translated by the driver when it is loaded.
    enum class Format { cubin, ptx };

    Capability capability = 0;
    Format format = Format::cubin;

    bool operator==(const Target&) const = default;
};

/// As NVRTC names it: sm_90 or compute_90.
std::ostream& operator<<(std::ostream& out, Target target);

struct Toolkit {
    Version version;
    /// The Linux driver that was released with it.
    const char* driver;
    /// In rising order.
    std::span<const Capability> capabilities;
};

/// The toolkits that Kiln knows, oldest first. It also works with newer ones.
std::span<const Toolkit> knownToolkits();

/// Throws Status::driver, with the versions found and needed, if the driver cannot run the toolkit's
/// libraries. A driver of version 0.0 is one that is not there.
void requireDriver(Version toolkit, Version driver);

/// `supported` is NVRTC's own list, in rising order; the table's row stands in for an empty one.
/// Throws Status::driver or Status::device, with the versions found and needed, if no code would run.
Target chooseTarget(Version toolkit, std::span<const Capability> supported, Version driver,
                    Capability device);

/// The target that KILN_CUDA_PTX asks for. Throws Status::argument unless NVRTC has it and the device can run
/// it.
Target forcePtx(Capability wanted, std::span<const Capability> supported, Capability device);

}  // namespace kiln::cuda
