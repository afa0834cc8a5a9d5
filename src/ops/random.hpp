// Random arrays.
#pragma once

#include <cstdint>

#include "ops/common.hpp"

namespace kiln::ops {

Array randomUniform(const Dims& dims, Type type);
Array randomNormal(const Dims& dims, Type type);
/// Restarts the process's Philox stream, which all backends share.
void setSeed(std::uint64_t seed);
std::uint64_t seed();

}  // namespace kiln::ops
