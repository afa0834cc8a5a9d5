// Keypoints that survive changes of scale and rotation: see af_sift and af_gloh.
#pragma once

#include "ops/vision/features.hpp"
#include "ops/vision/sift/describe.hpp"

namespace kiln::ops::sift {

/// In the order of af_sift's arguments.
struct Settings {
    Index intervals;
    double contrast;
    double edgeRatio;
    double sigma;
    bool doublesInput;
    double intensityScale;
    double featureRatio;
};

struct Described {
    Features features;
    Array descriptors;
};

/// Waits for the number of keypoints after each stage.
Described findAndDescribe(const Array& image, const Settings& settings, Cells cells);

}  // namespace kiln::ops::sift
