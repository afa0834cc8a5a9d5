// Conversions between colour spaces. Channels lie along axis 2, and a batch along axis 3.
#pragma once

#include <array>

#include "ops/common.hpp"

namespace kiln::ops {

using PerChannel = std::array<double, 3>;

/// What red, green and blue add to brightness, by ITU-R's recommendations.
inline constexpr PerChannel bt601{0.299, 0.587, 0.114};
inline constexpr PerChannel bt709{0.2126, 0.7152, 0.0722};
inline constexpr PerChannel bt2020{0.2627, 0.678, 0.0593};

// These two stay pending.
Array rgbToGray(const Array& in, const PerChannel& weights);
Array grayToRgb(const Array& in, const PerChannel& factors);

// These run at the call: one kernel writes all three channels, and so reads each pixel once.
Array rgbToHsv(const Array& in);
Array hsvToRgb(const Array& in);
Array rgbToYCbCr(const Array& in, const PerChannel& luma);
Array yCbCrToRgb(const Array& in, const PerChannel& luma);

}  // namespace kiln::ops
