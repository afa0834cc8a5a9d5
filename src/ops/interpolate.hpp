// Interpolation between evenly spaced samples: see af_approx1.
#pragma once

#include <vector>

#include "ops/common.hpp"

namespace kiln::ops {

enum class Interpolation { nearest, lower, linear, cosine, cubic, catmullRom };

/// Positions along one axis, where sample i stands at start + i step.
struct Query {
    const char* name;
    Array positions;
    Index axis;
    double start = 0;
    double step = 1;
};

/// Along the axes of one or two queries. Pending.
Array interpolate(Array in, std::vector<Query> queries, Interpolation method, double offGrid);

}  // namespace kiln::ops
