// The sources of the kernels that are written by hand. Each has one entry, which takes a struct of
// kernels/jobs.cuh.
#pragma once

#include <initializer_list>
#include <string>

#include "core/library.hpp"

namespace kiln::cuda {

inline constexpr const char* namedEntry = "run";

/// A routine of kernels/small, with the flags that follow its type.
std::string smallSource(const char* routine, core::Type type, std::initializer_list<bool> flags,
                        std::size_t operands);
std::string rowOrderSource();

/// How many neighbours along axis 1 a thread computes.
int stripOf(core::Type type, const scalar::Convolution& convolution);
std::string convolutionSource(core::Type type, const scalar::Convolution& convolution);
std::string recurrenceSource(core::Type type, core::Index order);
std::string rankFilterSource(const core::RankFilter& filter);

}  // namespace kiln::cuda
