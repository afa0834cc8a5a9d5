// The convolutional layer of a network, and its gradients: see af_convolve2_nn.
#pragma once

#include <array>

#include "ops/common.hpp"

namespace kiln::ops {

/// Each along axes 0 and 1.
struct Spacing {
    std::array<Index, 2> stride;
    std::array<Index, 2> padding;
    std::array<Index, 2> dilation;
};

Array convolveLayer(Array signal, Array filter, const Spacing& spacing);

enum class Gradient { filter, signal, bias };

/// `incoming` is the gradient with respect to `output`, of which only the shape matters.
Array layerGradient(Gradient wanted, Array incoming, Array signal, Array filter, const Array& output,
                    const Spacing& spacing);

}  // namespace kiln::ops
