// Principal component analysis: a thin SVD recovers the components that were planted in noisy data.
#include <arrayfire.h>
#include <kiln/kiln.h>

#include <cmath>
#include <cstdio>

#include "checks.hpp"

namespace {

constexpr int samples = 100'000;
constexpr int features = 32;
constexpr int planted = 3;
constexpr double noiseVariance = 0.25;

/// The leading components: a row of variances, and a column of length 1 for each.
struct Components {
    af::array variances;
    af::array directions;
};

/// Cosine waves across the features, which are orthogonal.
Components plantedComponents() {
    const double variances[planted] = {25, 9, 4};
    const af::array position = (af::range(af::dim4(features), 0, f64) + 0.5) / features;
    const af::array frequency = af::range(af::dim4(1, planted), 1, f64) + 1;
    return {af::array(1, planted, variances),
            std::sqrt(2.0 / features) * af::cos(af::Pi * position * frequency)};
}

/// A row for each sample, with noise, and with a different mean for each feature.
af::array drawSamples(const Components& components) {
    const af::array scores = af::randn(samples, planted, f64) * af::sqrt(components.variances);
    const af::array noise = std::sqrt(noiseVariance) * af::randn(samples, features, f64);
    const af::array means = af::range(af::dim4(1, features), 1, f64);
    return af::matmulNT(scores, components.directions) + noise + means;
}

/// A full SVD would need a U of samples x samples, which is 80 GB.
Components bySvd(const af::array& centred) {
    af::array u;
    af::array s;
    af::array vt;
    kiln::thinSvd(u, s, vt, centred);
    const af::array variances = s * s / (samples - 1);
    return {variances(af::seq(planted)).T(), vt(af::seq(planted), af::span).T()};
}

Components byCovariance(const af::array& centred) {
    af::array values;
    af::array vectors;
    kiln::eigh(values, vectors, af::matmulTN(centred, centred) / (samples - 1));
    const af::seq largestFirst(features - 1, features - planted, -1);
    return {values(largestFirst).T(), vectors(af::span, largestFirst)};
}

void compare(const Components& found, const Components& expected, double limit) {
    check("  relative error of the variances", af::norm(found.variances / expected.variances - 1), limit);
    // A direction and its opposite are the same component.
    const af::array signs = af::round(af::sum(found.directions * expected.directions, 0));
    check("  error of the directions", af::norm(found.directions * signs - expected.directions), limit);
}

void analyse() {
    af::setSeed(1);
    const Components truth = plantedComponents();
    const af::array data = drawSamples(truth);
    const af::array centred = data - af::mean(data, 0);
    const Components found = bySvd(centred);

    const double totalVariance = af::sum<double>(centred * centred) / (samples - 1);
    for (int i = 0; i < planted; ++i) {
        const double variance = found.variances(i).scalar<double>();
        std::printf("  component %d has a variance of %6.3f, or %4.1f%% of the total\n", i + 1, variance,
                    100 * variance / totalVariance);
    }

    // The noise adds its variance in every direction. Sampling errors are a few times 1 / sqrt(samples).
    std::puts("  against what was planted");
    compare(found, {truth.variances + noiseVariance, truth.directions}, 3e-2);
    std::puts("  against the eigenvectors of the covariance");
    compare(found, byCovariance(centred), 1e-10);
}

}  // namespace

int main() { return runOnEachBackend(analyse); }
