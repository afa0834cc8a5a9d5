// What an af_features points to.
#pragma once

#include <af/features.h>

#include "api/c/call.hpp"
#include "api/lent_handle.hpp"
#include "ops/vision/features.hpp"

namespace kiln::api {

/// It owns the handles that the `af_get_features` functions lend.
struct FeaturesHandle {
    LentHandle x, y, score, orientation, size;
};

inline af_features newFeatures(const ops::Features& found) {
    return new FeaturesHandle{{found.x}, {found.y}, {found.score}, {found.orientation}, {found.size}};
}

/// Checks both outputs first, and gives them the two members of what `compute` returns: an `ops::Features`
/// and an array.
template <class Compute>
void setDescribed(af_features* features, Output descriptors, const Compute& compute) {
    auto [found, described] = compute();
    *features = newFeatures(found);
    descriptors.set(std::move(described));
}

}  // namespace kiln::api

#define PRODUCE_FEATURES(out, ...) PRODUCE(out, kiln::api::newFeatures(__VA_ARGS__))
#define PRODUCE_DESCRIBED(features, descriptors, ...)                              \
    GUARD(kiln::api::setDescribed(REQUIRED(features), {descriptors, #descriptors}, \
                                  [&] { return __VA_ARGS__; }))
