#include "ops/vision/match_template.hpp"

#include <cmath>

#include "core/graph.hpp"
#include "ops/convolve.hpp"
#include "ops/failures.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/reduce.hpp"

namespace kiln::ops {
namespace {

/// Past this many pixels, squared differences are quicker to find from a correlation.
constexpr Index mostDirectPixels = 320;

/// With zeros after the last row and column, so that a window starts at each pixel.
Array padded(const Array& image, const Dims& window) {
    return pad(image, {}, {window[0] - 1, window[1] - 1, 0, 0}, Border::zero).contiguous();
}

/// Of a causal convolution of a padded image, the part at which the window is inside it.
Array whereInside(const Array& sums, const Dims& window) {
    return block(sums, window[0] - 1, window[1] - 1, sums.dims()[0] - (window[0] - 1),
                 sums.dims()[1] - (window[1] - 1));
}

Array windowSums(const Array& canvas, const Dims& window) {
    const auto ones = [&](const Dims& dims) {
        return core::graph::constant(*canvas.device(), Scalar(1.0), dims);
    };
    const Array columns = convolve(canvas, ones(Dims(window[0])), 1, Extent::causal, Domain::spatial);
    return whereInside(convolve(columns, ones(Dims(1, window[1])), 2, Extent::causal, Domain::spatial),
                       window);
}

Array total(const Array& in) { return reduceAll(Reduction::sum, in); }

/// One term for each pixel of each window.
Array directly(const Array& image, const Array& pattern, Measure measure, Fit fit) {
    const Dims& window = pattern.dims();
    const Array canvas = padded(image, window);
    const Array pixels = windows(canvas, window[0], window[1]);
    Array model = flatAlong(pattern.contiguous(), 3);
    const auto summed = [&](const Array& terms) {
        return reshape(reduce(Reduction::sum, terms, 3), image.dims());
    };
    if (measure == Measure::hamming)
        return summed(cast(unary(Op::bitCount, binary(Op::bitXor, pixels, model)), Type::u64));

    if (fit != Fit::none) {
        const Array sums = reshape(windowSums(canvas, window), pixels.dims().with(3, 1));
        model = fit == Fit::gain ? model * (sums / total(pattern)).contiguous()
                                 : model + ((sums - total(pattern)) / window.elements()).contiguous();
    }
    const Array difference = pixels - model;
    return summed(measure == Measure::squared ? difference * difference : unary(Op::abs, difference));
}

/// The sums over each window that a squared difference or a correlation expands into. They are f64, since
/// those cancel.
struct Moments {
    Moments(const Array& image, const Array& pattern, bool mayCentre) : window(pattern.dims()) {
        canvas = cast(padded(image, window), Type::f64);
        model = cast(pattern, Type::f64);
        if (mayCentre) {
            // Less cancels near 0, and whole numbers stay whole.
            const Array level = unary(Op::round, total(model) / window.elements());
            canvas = canvas - level;
            model = model - level;
        }
        // A Fourier transform would spread a NaN or an infinity to all windows. Its own get it from
        // `squares`.
        finite = replaced(canvas, !(unary(Op::abs, canvas) < INFINITY), 0);
        products = whereInside(
            convolve(finite, flip(flip(model, 0), 1), 2, Extent::causal, Domain::automatic), window);
        squares = windowSums(canvas * canvas, window);
    }

    Array sums() const { return windowSums(canvas, window); }

    Dims window;
    Array canvas, finite, model, products, squares;
};

Array squaredDifferences(const Array& image, const Array& pattern, Fit fit) {
    const Moments moments(image, pattern, fit != Fit::gain);
    const Array& model = moments.model;
    const Array gain = fit == Fit::gain ? moments.sums() / total(model) : filledLike(moments.squares, 1);
    Array out = moments.squares + gain * (gain * total(model * model) - 2 * moments.products);
    if (fit == Fit::offset) {
        const Array surplus = moments.sums() - total(model);
        out = out - surplus * surplus / pattern.elements();
    }
    return replaced(out, out < 0, 0);
}

Array correlations(const Array& image, const Array& pattern, Fit fit) {
    const Moments moments(image, pattern, fit == Fit::offset);
    const Array modelSquares = total(moments.model * moments.model);
    Array covariance = moments.products;
    Array variance = moments.squares;
    Array modelVariance = modelSquares;
    if (fit == Fit::offset) {
        const Array sums = moments.sums();
        const Array modelMean = total(moments.model) / pattern.elements();
        covariance = covariance - sums * modelMean;
        variance = variance - sums * sums / pattern.elements();
        modelVariance = modelVariance - modelMean * modelMean * pattern.elements();
    }
    // What is left of a flat window is rounding: that of its own sums, and that of the plane's transform.
    const Array planeSquares = reduceOver(Reduction::sum, moments.finite * moments.finite, matrixAxes);
    const Array isFlat = (variance - moments.squares * 1e-13 <= planeSquares * 1e-24) |
                         (modelVariance <= modelSquares * 1e-13);
    const Array out = covariance / (unary(Op::sqrt, variance) * unary(Op::sqrt, modelVariance));
    return replaced(replaced(replaced(out, out > 1, 1), out < -1, -1), isFlat, 0);
}

}  // namespace

Array matchTemplate(Array image, Array pattern, Measure measure, Fit fit) {
    checkReal(image, "search_img");
    checkNotEmpty(pattern, "template_img", "pixels to compare");
    if (pattern.dims().rank() > 2)
        fail(Status::argument, "template_img is ", pattern.dims(), ", but must be one plane");
    const Type type = workingType(image.type());
    if (image.isEmpty()) return Array::empty(type, image.dims());
    if (image.type() != pattern.type())
        fail(Status::argument, "types differ: search_img is ", image.type(), ", template_img is ",
             pattern.type());
    if (measure == Measure::hamming && isFloating(image.type()))
        fail(Status::type, "search_img is ", image.type(), ", but a Hamming distance needs integers");
    colocate({&image, &pattern});

    if (measure == Measure::hamming) return cast(directly(image, pattern, measure, fit), type);
    if (measure == Measure::correlation) return cast(correlations(image, pattern, fit), type).contiguous();
    if (measure == Measure::absolute || pattern.elements() <= mostDirectPixels)
        return directly(cast(image, type), cast(pattern, type), measure, fit);
    const Array out = squaredDifferences(image, pattern, fit);
    const bool isWhole = !isFloating(image.type()) && fit == Fit::none;
    return cast(isWhole ? unary(Op::round, out) : out, type).contiguous();
}

}  // namespace kiln::ops
