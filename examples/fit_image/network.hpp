// A multilayer perceptron from a pixel's position to its colour. A batch has a column for each pixel.
#pragma once

#include "adam.hpp"
#include "picture.hpp"

namespace fit_image {

struct Settings {
    int width = 64;
    int hiddenLayers = 3;
    int batch = 1 << 14;
    int steps = 1000;
};

class Network {
public:
    Network(const Picture& picture, const Settings& settings);

    /// Learns from a batch of random pixels.
    void step();
    /// All that `step` changes.
    std::vector<af::array*> state();

    /// The mean squared error on the latest batch.
    double batchLoss() const { return loss_.scalar<float>(); }
    /// Of a channel, on average.
    double pictureVariance() const;

    struct Rendering {
        Picture picture;
        double loss;
    };
    /// All pixels, from the averaged weights.
    Rendering render() const;

private:
    struct Layer {
        Weights matrix;
        Weights bias;
    };

    af::array encode(const af::array& pixels) const;
    af::array coloursOf(const af::array& pixels) const;
    kiln_activation activationOf(const Layer& layer) const;

    int columns_;
    int rows_;
    int batch_;
    af::array samples_;
    /// Of each input: which coordinate it is a wave along, and that wave's frequency and phase.
    af::array isAlongX_;
    af::array frequencies_;
    af::array phases_;
    std::vector<Layer> layers_;
    Adam optimizer_;
    af::array loss_;
};

}  // namespace fit_image
