// Comparing a template with every window of an image.
#pragma once

#include "ops/common.hpp"

namespace kiln::ops {

enum class Measure { absolute, squared, correlation, hamming };
/// How the template is fitted to the mean of each window first: not at all, by an offset, or by a factor.
enum class Fit { none, offset, gain };

/// See af_match_template.
Array matchTemplate(Array image, Array pattern, Measure measure, Fit fit);

}  // namespace kiln::ops
