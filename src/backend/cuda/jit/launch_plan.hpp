// The part of a launch that is not compiled in: its grid, its geometry and its workspace.
#pragma once

#include <optional>

#include "backend/cuda/jit/variant.hpp"
#include "backend/cuda/kernels/geometry.cuh"

namespace kiln::cuda {

/// Geometry's fields, before they take the width of the variant's indices.
struct Launch {
    core::Index blocks = 1;
    /// gridDim.y: the blocks that share each output of a reduction, or each line of a scan.
    core::Index splits = 1;
    core::Space steps;
    core::Index combinedSteps = 1;
    int lanes = 1;
    int blocksAhead = 0;
    bool onlyFindsTotals = false;
};

struct LaunchPlan {
    Launch main;
    std::optional<Launch> finish;
    std::size_t workspaceBytes = 0;
    bool clearsWorkspace = false;
    std::size_t parkedBytes = 0;
};

LaunchPlan planLaunch(const core::Kernel& kernel, const Variant& variant, int multiprocessors);

/// For u32 and u64.
template <class Count>
Geometry<Count> geometryOf(const core::Kernel& kernel, const Launch& launch, void* workspace, void* parked);

}  // namespace kiln::cuda
