// Which code NVRTC is to make for a device. Nothing here calls CUDA.
#pragma once

#include <compare>
#include <optional>
#include <ostream>
#include <span>
#include <vector>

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

struct Target {
    /// A cubin is machine code; PTX is translated by the driver when it is loaded.
    enum class Format { cubin, ptx };

    Capability capability = 0;
    Format format = Format::cubin;

    bool operator==(const Target&) const = default;
};

/// As NVRTC names it: sm_90 or compute_90.
std::ostream& operator<<(std::ostream& out, Target target);

}  // namespace kiln::cuda
