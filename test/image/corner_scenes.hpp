// What the tests of the corner detectors and of ORB share: drawn rectangles, and Harris's measure.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "support/support.hpp"

namespace kiln::test::corners {

/// Of a row and a column.
using Function = std::function<double(int, int)>;

template <class T = float>
std::vector<T> valuesOf(const af::array& in) {
    std::vector<T> values(in.elements());
    if (!values.empty()) in.host(values.data());
    return values;
}

inline Function pixelsOf(const Host& image) {
    return [&image](int row, int column) { return static_cast<double>(image(row, column).real()); };
}

inline Function harrisModel(const Function& pixel, const std::vector<double>& weights, double k) {
    return [=](int row, int column) {
        const int length = static_cast<int>(weights.size());
        const double total = std::reduce(weights.begin(), weights.end());
        double xx = 0, xy = 0, yy = 0;
        for (int i = 0; i < length * length; ++i) {
            const int r = row + i % length - (length - 1) / 2, c = column + i / length - (length - 1) / 2;
            const double weight = weights[i % length] * weights[i / length] / (total * total);
            const double x = (pixel(r, c + 1) - pixel(r, c - 1)) / 2,
                         y = (pixel(r + 1, c) - pixel(r - 1, c)) / 2;
            xx += weight * x * x;
            xy += weight * x * y;
            yy += weight * y * y;
        }
        return xx * yy - xy * xy - k * (xx + yy) * (xx + yy);
    };
}

/// Places are x + iy from the middle of the image.
using Place = std::complex<double>;

struct Rectangle {
    Place centre, halfSides, direction;
    double brightness;
};

/// Turns the scene about its middle, then moves it, and draws it with smooth edges.
inline Host drawn(const std::vector<Rectangle>& scene, dim_t side, double angle = 0, Place shift = {}) {
    std::vector<double> pixels(side * side, 40);
    const double middle = static_cast<double>(side - 1) / 2;
    for (const auto& [centre, halfSides, direction, brightness] : scene) {
        const Place at = centre * std::polar(1.0, angle) + shift + Place(middle, middle);
        const Place back = std::conj(direction * std::polar(1.0, angle));
        const auto bound = [&](double coordinate, double sign) {
            return std::clamp<dim_t>(std::lround(coordinate + sign * (std::abs(halfSides) + 2)), 0, side);
        };
        for (dim_t x = bound(at.real(), -1), right = bound(at.real(), 1); x < right; ++x) {
            for (dim_t y = bound(at.imag(), -1), bottom = bound(at.imag(), 1); y < bottom; ++y) {
                const Place own = (Place(static_cast<double>(x), static_cast<double>(y)) - at) * back;
                const double cover = std::clamp(halfSides.real() + 0.5 - std::abs(own.real()), 0.0, 1.0) *
                                     std::clamp(halfSides.imag() + 0.5 - std::abs(own.imag()), 0.0, 1.0);
                pixels[y + x * side] += cover * (brightness - pixels[y + x * side]);
            }
        }
    }
    return Host::generate(f32, af::dim4(side, side), [&](dim_t i) { return pixels[i]; });
}

inline std::vector<Rectangle> clutter() {
    std::minstd_rand generator(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const auto within = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(generator() % 1000) / 1000;
    };
    std::vector<Rectangle> scene(90);
    for (Rectangle& each : scene) {
        each = {{within(-60, 60), within(-60, 60)},
                {within(3, 12), within(3, 12)},
                std::polar(1.0, within(0, 3)),
                within(0, 255)};
    }
    return scene;
}

}  // namespace kiln::test::corners
