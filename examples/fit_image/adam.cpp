#include "adam.hpp"

namespace fit_image {
namespace {

constexpr double beta1 = 0.9;
constexpr double beta2 = 0.99;
constexpr double epsilon = 1e-10;
constexpr double wholeDecay = 0.05;
constexpr double averageDecay = 0.95;

}  // namespace

Weights::Weights(const af::array& initial)
    : half(initial.as(f16)),
      master(initial),
      momentum(af::constant(0, initial.dims())),
      variance(momentum),
      average(initial) {}

void Adam::advance() {
    step_ += 1;
    const af::array t = step_.as(f32);
    // The three running means start from nothing, for which these make up.
    rate_ = firstRate_ * af::pow(wholeDecay, t / steps_) * af::sqrt(1 - af::pow(beta2, t)) /
            (1 - af::pow(beta1, t));
    shareOfAverage_ = (1 - averageDecay) / (1 - af::pow(averageDecay, t));
    af::eval(step_, rate_, shareOfAverage_);
}

void Adam::update(Weights& weights, const af::array& gradient) const {
    auto& [half, master, momentum, variance, average] = weights;
    momentum = beta1 * momentum + (1 - beta1) * gradient;
    variance = beta2 * variance + (1 - beta2) * gradient * gradient;
    master -= rate_ * momentum / (af::sqrt(variance) + epsilon);
    average += shareOfAverage_ * (master - average);
    half = master.as(f16);
    af::eval(half, master, momentum, variance, average);
}

}  // namespace fit_image
