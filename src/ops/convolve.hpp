// Convolution along leading axes, with zeros beyond the edges. The other axes are a batch, and stretch.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

/// Which outputs are kept along an axis: as many as the signal has, from the middle or from the start, or
/// all.
enum class Extent { centred, causal, full };
/// In the order of af_conv_domain.
enum class Domain { automatic, spatial, frequency };

/// Checks that the axes from `rank` on stretch to one shape.
void checkBatches(const Array& signal, const char* signalName, const Array& filter, const char* filterName,
                  int rank);

/// `rank` is 1 to 3. See af_convolve1 for the type of the result.
Array convolve(Array signal, Array filter, int rank, Extent extent, Domain domain);
Array convolveSeparably(Array signal, Array alongColumns, Array alongRows, Extent extent);

/// Filters spread their lanes along axis 0, so such an array is worth transposing first.
inline bool hasShortColumns(const Dims& dims) { return dims[0] < 16 && dims[1] >= 8 * dims[0]; }

}  // namespace kiln::ops
