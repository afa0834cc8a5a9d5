#include "network.hpp"

#include <cmath>
#include <numbers>

namespace fit_image {
namespace {

using af::array;

constexpr int octaves = 8;
/// A sine and a cosine of each coordinate in each octave.
constexpr int inputs = 4 * octaves;
constexpr double learningRate = 0.01;

}  // namespace

Network::Network(const Picture& picture, const Settings& settings)
    : columns_(picture.width),
      rows_(picture.height),
      batch_(settings.batch),
      samples_(Picture::channels, dim_t{columns_} * rows_, picture.samples.data()),
      optimizer_(learningRate, settings.steps) {
    const array input = af::range(af::dim4(inputs), 0, s32);
    isAlongX_ = input % 4 < 2;
    frequencies_ = std::numbers::pi * (1 << input / 4).as(f32);
    phases_ = std::numbers::pi / 2 * (input % 2).as(f32);
    af::eval(isAlongX_, frequencies_, phases_);

    for (int layer = 0; layer <= settings.hiddenLayers; ++layer) {
        const int in = layer == 0 ? inputs : settings.width;
        const int out = layer == settings.hiddenLayers ? Picture::channels : settings.width;
        const double bound = 1 / std::sqrt(in);
        layers_.push_back({Weights(bound * (2 * af::randu(out, in) - 1)), Weights(af::constant(0, out))});
    }
}

array Network::encode(const array& pixels) const {
    const array x = ((pixels % columns_).as(f32) + 0.5) / columns_;
    const array y = ((pixels / columns_).as(f32) + 0.5) / rows_;
    af::eval(x, y, pixels);
    return af::sin(frequencies_ * af::select(isAlongX_, x, y) + phases_).as(f16);
}

array Network::coloursOf(const array& pixels) const { return af::lookup(samples_, pixels, 1).as(f32) / 255; }

kiln_activation Network::activationOf(const Layer& layer) const {
    return &layer == &layers_.back() ? KILN_ACTIVATION_NONE : KILN_ACTIVATION_RELU;
}

void Network::step() {
    const array pixels = af::randu(1, batch_, u32) % static_cast<unsigned>(samples_.dims(1));
    std::vector<array> values{encode(pixels)};
    for (const Layer& layer : layers_)
        values.push_back(
            kiln::linear(layer.matrix.half, values.back(), layer.bias.half, activationOf(layer)));
    const array error = values.back().as(f32) - coloursOf(pixels);

    // The loss is a mean, so its derivatives would vanish in f16. They are scaled up on their way back.
    const double lossScale = batch_;
    array delta = (error * (2 * lossScale / static_cast<double>(error.elements()))).as(f16);
    optimizer_.advance();
    for (std::size_t i = layers_.size(); i-- > 0;) {
        const array ofMatrix = kiln::linear(delta, values[i], {}, KILN_ACTIVATION_NONE,
                                            {.formB = AF_MAT_TRANS, .scale = 1 / lossScale, .type = f32});
        const array ofBias = af::sum(delta, 1) / lossScale;
        if (i > 0) {
            const array back = kiln::linear(layers_[i].matrix.half, delta, {}, KILN_ACTIVATION_NONE,
                                            {.formA = AF_MAT_TRANS});
            delta = af::select(values[i] > 0, back, 0.0);
        }
        optimizer_.update(layers_[i].matrix, ofMatrix);
        optimizer_.update(layers_[i].bias, ofBias);
    }
    loss_ = af::mean(af::flat(error * error));
}

std::vector<array*> Network::state() {
    std::vector<array*> all = optimizer_.state();
    for (Layer& layer : layers_) {
        for (Weights* weights : {&layer.matrix, &layer.bias}) {
            for (array* each : weights->state()) all.push_back(each);
        }
    }
    all.push_back(&loss_);
    return all;
}

double Network::pictureVariance() const {
    return af::mean<double>(af::var(samples_.as(f64) / 255, AF_VARIANCE_POPULATION, 1));
}

Network::Rendering Network::render() const {
    constexpr dim_t pixelsAtOnce = 1 << 16;
    const dim_t count = samples_.dims(1);
    Rendering rendering{{columns_, rows_, std::vector<unsigned char>(samples_.elements())}, 0};
    for (dim_t first = 0; first < count; first += pixelsAtOnce) {
        const array pixels = af::range(af::dim4(1, std::min(pixelsAtOnce, count - first)), 1, u32) +
                             static_cast<unsigned>(first);
        array values = encode(pixels);
        for (const Layer& layer : layers_)
            values =
                kiln::linear(layer.matrix.average.as(f16), values, layer.bias.average, activationOf(layer));
        const array error = values.as(f32) - coloursOf(pixels);
        rendering.loss += af::sum<double>(error * error) / static_cast<double>(samples_.elements());
        af::round(255 * af::clamp(values.as(f32), 0.0, 1.0))
            .as(u8)
            .host(&rendering.picture.samples[first * Picture::channels]);
    }
    return rendering;
}

}  // namespace fit_image
