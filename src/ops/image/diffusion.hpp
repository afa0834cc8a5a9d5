// Diffusion that slows down across edges.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// How the conductance falls as the slope grows.
enum class Flux { exponential, quadratic };
/// Perona and Malik's, or Whitaker and Xue's modified curvature diffusion.
enum class Diffusion { gradient, curvature };

/// See af_anisotropic_diffusion.
Array diffuse(const Array& in, double timestep, double conductance, Index iterations, Flux flux,
              Diffusion equation);

}  // namespace kiln::ops
