// The sources of the kernels that are written by hand. Each has one entry, which takes a struct of
// kernels/jobs.cuh.
#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "backend/cuda/jit/spelling.hpp"
#include "backend/cuda/kernels/jobs.cuh"
#include "core/library.hpp"

namespace kiln::cuda {

struct NamedSource {
    const char* name;
    Spelling spelling;

    std::string entry() const { return std::string("kiln_") + name; }
    std::string text() const { return spelling.text(); }
};

/// The threads that share a small matrix.
int crewFor(core::Index rows);
/// A routine of kernels/small, with the flags that follow its type, for batches of `count` matrices.
NamedSource smallSource(const char* routine, core::Type type, std::initializer_list<bool> flags,
                        std::span<const SmallJob::Batch> operands, core::Index count);
NamedSource rowOrderSource();
NamedSource triangleSource(core::Type type);

inline constexpr int convolutionThreads = 128;
/// How many neighbours along axis 1 a thread computes.
int stripOf(core::Type type, const scalar::Convolution& convolution);
NamedSource convolutionSource(core::Type type, const scalar::Convolution& convolution);
NamedSource recurrenceSource(core::Type type, core::Index order);
NamedSource rankFilterSource(const core::RankFilter& filter);

}  // namespace kiln::cuda
