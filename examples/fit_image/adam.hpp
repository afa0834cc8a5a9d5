// Adam, with a rate that decays exponentially and a moving average of the weights.
#pragma once

#include <arrayfire.h>
#include <kiln/kiln.h>

#include <vector>

namespace fit_image {

struct Weights {
    explicit Weights(const af::array& initial);

    /// What the layers use. An update is often smaller than its last place, so it goes to the f32 copy.
    af::array half;
    af::array master;
    af::array momentum;
    af::array variance;
    af::array average;

    std::vector<af::array*> state() { return {&half, &master, &momentum, &variance, &average}; }
};

/// It counts its steps on the device, so that a captured step goes on counting.
class Adam {
public:
    /// The rate falls from `rate` to a twentieth of that over so many steps.
    Adam(double rate, int steps) : firstRate_(rate), steps_(steps) {}

    /// Once before each step's updates.
    void advance();
    /// One launch.
    void update(Weights& weights, const af::array& gradient) const;

    std::vector<af::array*> state() { return {&step_, &rate_, &shareOfAverage_}; }

private:
    double firstRate_;
    int steps_;
    af::array step_ = af::constant(0, 1, s32);
    af::array rate_;
    af::array shareOfAverage_;
};

}  // namespace fit_image
