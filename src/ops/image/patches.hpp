// Cutting images into patches, and adding patches up into images: see af_unwrap.
#pragma once

#include <array>

#include "ops/common.hpp"

namespace kiln::ops {

/// Where the patches lie in an image, along axes 0 and 1.
struct Patches {
    std::array<Index, 2> window;
    std::array<Index, 2> stride;
    std::array<Index, 2> padding;
    /// Else each is a row.
    bool areColumns;
};

Array unwrap(const Array& in, const Patches& patches);
Array wrap(const Array& in, Index rows, Index columns, const Patches& patches);

}  // namespace kiln::ops
