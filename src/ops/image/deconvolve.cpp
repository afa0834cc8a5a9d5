#include "ops/image/deconvolve.hpp"

#include <limits>

#include "ops/convolve.hpp"
#include "ops/failures.hpp"
#include "ops/fft.hpp"
#include "ops/image/filtering.hpp"
#include "ops/image/pixels.hpp"
#include "ops/matrices.hpp"
#include "ops/rearrange.hpp"

namespace kiln::ops {
namespace {

/// The least length from `least` on that has no prime factor above 7.
Index smoothLength(Index least) {
    for (Index length = least;; ++length) {
        Index rest = length;
        for (const Index prime : {2, 3, 5, 7}) {
            while (rest % prime == 0) rest /= prime;
        }
        if (rest == 1) return length;
    }
}

/// An image on a torus, with a margin so that the blur does not carry one edge into the other.
class Problem {
public:
    Problem(const Array& in, const Array& blur) : dims_(in.dims()) {
        Margins after{};
        Margins afterBlur{};
        for (int axis = 0; axis < 2; ++axis) {
            period_[axis] = smoothLength(dims_[axis] + blur.dims()[axis]);
            before_[axis] = (period_[axis] - dims_[axis]) / 2;
            after[axis] = period_[axis] - dims_[axis] - before_[axis];
            afterBlur[axis] = period_[axis] - blur.dims()[axis];
        }
        observed_ = pad(inWorkingType(in), before_, after, Border::clamp).contiguous();
        const Array spread = pad(cast(blur, observed_.type()), {}, afterBlur, Border::zero);
        transfer_ = fftOfReal(shift(spread, {-(blur.dims()[0] / 2), -(blur.dims()[1] / 2)}), 1, period_);
    }

    const Array& observed() const { return observed_; }
    /// What the blur does to each frequency, and the square of its size.
    const Array& transfer() const { return transfer_; }
    Array power() const { return unary(Op::real, transfer_ * unary(Op::conj, transfer_)); }

    Array filtered(const Array& image, const Array& gain) const {
        const double factor = 1 / static_cast<double>(period_[0] * period_[1]);
        return fftToReal(fftOfReal(image, 1, period_) * gain, factor, 2, period_[0]);
    }
    Array cropped(const Array& image) const {
        return block(image, before_[0], before_[1], dims_[0], dims_[1]).copy();
    }

private:
    Dims dims_;
    std::array<Index, 2> period_{};
    Margins before_{};
    Array observed_;
    Array transfer_;
};

Array deconvolve(Array in, Array blur, const char* blurName, const auto& solve) {
    checkReal(in, "in");
    checkReal(blur, blurName);
    if (in.isEmpty()) return inWorkingType(in);
    if (blur.isEmpty()) fail(Status::size, blurName, " is empty, but must have at least 1 element");
    checkBatches(in, "in", blur, blurName, 2);
    colocate({&in, &blur});
    const Problem problem(in, blur);
    return problem.cropped(solve(problem));
}

}  // namespace

Array landweber(Array in, Array blur, Index iterations, double relaxation) {
    checkIterations(iterations);
    checkFinite(relaxation, "relax_factor");
    checkPositive(relaxation, "relax_factor");
    // Each step takes a frequency the same share of the way to its inverse filter, so all are taken at once.
    return deconvolve(std::move(in), std::move(blur), "ker", [&](const Problem& problem) {
        const Array power = problem.power();
        const Array share = power * relaxation;
        const Array covered = select(share < 0.5, -unary(Op::expm1, unary(Op::log1p, -share) * iterations),
                                     1 - binary(Op::pow, 1 - share, filledLike(share, iterations)));
        const Array inverse = unary(Op::conj, problem.transfer()) * (covered / replaced(power, !power, 1));
        return problem.filtered(problem.observed(), 1 - covered + inverse);
    });
}

Array richardsonLucy(Array in, Array blur, Index iterations) {
    checkIterations(iterations);
    return deconvolve(std::move(in), std::move(blur), "ker", [&](const Problem& problem) {
        const Array& observed = problem.observed();
        // Where the image is black, a transform leaves only rounding errors to divide by.
        const Array noise = reduceOver(Reduction::max, observed, matrixAxes) * epsilonOf(observed.type());
        const Array floor =
            binary(Op::max, noise, filledLike(noise, std::numeric_limits<float>::min())).contiguous();
        Array estimate = observed;
        for (Index round = 0; round < iterations; ++round) {
            const Array ratio =
                observed / binary(Op::max, problem.filtered(estimate, problem.transfer()), floor);
            estimate = (estimate * problem.filtered(ratio, unary(Op::conj, problem.transfer()))).contiguous();
        }
        return estimate;
    });
}

Array tikhonov(Array in, Array blur, double gamma) {
    checkFinite(gamma, "gamma");
    checkPositive(gamma, "gamma");
    return deconvolve(std::move(in), std::move(blur), "psf", [&](const Problem& problem) {
        return problem.filtered(problem.observed(),
                                unary(Op::conj, problem.transfer()) * (1 / (problem.power() + gamma)));
    });
}

}  // namespace kiln::ops
