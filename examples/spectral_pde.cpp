// Follows one soliton of the Korteweg-de Vries equation, u_t + 6 u u_x + u_xxx = 0, as it overtakes another.
// Derivatives are taken in Fourier space, by real FFTs.
#include <arrayfire.h>

#include <cstdio>

#include "checks.hpp"

namespace {

constexpr int points = 384;
constexpr double period = 30;  // So long that the solitons vanish at both ends.
constexpr double startTime = -0.2;
constexpr double endTime = 0.2;
constexpr int steps = 2000;

/// The exact solution. Its solitons have heights of 8 and 2, and merge into one hump at t = 0.
af::array twoSolitons(const af::array& x, double t) {
    const af::array root = 3 * af::cosh(x - 28 * t) + af::cosh(3 * x - 36 * t);
    return 12 * (3 + 4 * af::cosh(2 * x - 8 * t) + af::cosh(4 * x - 64 * t)) / (root * root);
}

af::array toGrid(const af::array& spectrum) { return af::fftC2R<1>(spectrum, false, 1.0 / points); }

/// Fourth-order Runge-Kutta steps for the nonlinear term. The stiff u_xxx only turns the phase of each wave,
/// so an integrating factor solves it exactly.
af::array evolve(const af::array& initial, double duration) {
    const double dt = duration / steps;
    const af::array wavenumbers = 2 * af::Pi / period * af::range(af::dim4(points / 2 + 1), 0, f64);
    const af::array derivative = af::cdouble(0, 1) * wavenumbers;
    const af::array halfTurn = af::exp(-dt / 2 * derivative * derivative * derivative);
    const af::array turn = halfTurn * halfTurn;
    af::eval(derivative, halfTurn, turn);

    // What -6 u u_x = -3 (u^2)_x adds to a spectrum in one step.
    const auto change = [&](const af::array& spectrum) {
        const af::array u = toGrid(spectrum);
        return -3 * dt * derivative * af::fftR2C<1>(u * u);
    };
    af::array spectrum = af::fftR2C<1>(initial);
    for (int step = 0; step < steps; ++step) {
        const af::array a = change(spectrum);
        const af::array b = change(halfTurn * (spectrum + a / 2));
        const af::array c = change(halfTurn * spectrum + b / 2);
        const af::array d = change(turn * spectrum + halfTurn * c);
        spectrum = turn * (spectrum + a / 6) + halfTurn * (b + c) / 3 + d / 6;
        spectrum.eval();
    }
    return toGrid(spectrum);
}

void printPeak(const af::array& x, const af::array& u, double t) {
    double height = 0;
    unsigned where = 0;
    af::max(&height, &where, u);
    std::printf("  at t = %4.1f the peak is %.3f high, at x = %6.3f\n", t, height, x(where).scalar<double>());
}

void collideSolitons() {
    const af::array x = period * (af::range(af::dim4(points), 0, f64) / points - 0.5);
    const af::array before = twoSolitons(x, startTime);
    const af::array after = evolve(before, endTime - startTime);
    printPeak(x, before, startTime);
    printPeak(x, after, endTime);

    const af::array exact = twoSolitons(x, endTime);
    check("relative distance from the exact solution", af::norm(after - exact) / af::norm(exact), 1e-5);
}

}  // namespace

int main() { return runOnEachBackend(collideSolitons); }
