#include "ops/vision/homography.hpp"

#include <cmath>
#include <vector>

#include "core/graph.hpp"
#include "ops/failures.hpp"
#include "ops/image/pixels.hpp"
#include "ops/image/window.hpp"
#include "ops/matrices.hpp"
#include "ops/operators.hpp"
#include "ops/rank.hpp"
#include "ops/rearrange.hpp"
#include "ops/reduce.hpp"
#include "ops/vision/batches.hpp"

// The matches lie along axis 0 and the samples along axis 3. All is f64, so that coordinates need no scaling.
namespace kiln::ops {
namespace {

namespace graph = core::graph;

constexpr Index sampleSize = 4;
/// Sampling stops once a sample without outliers would have been missed as rarely as this.
constexpr double acceptedRisk = 1e-6;
/// That many reach the accepted risk if 6% of the matches are true, and, for a median, if half are.
constexpr Index mostSamples = Index{1} << 20;
constexpr Index mostSamplesForMedian = 256;
constexpr Index mostSamplesInBatch = Index{1} << 14;

struct Matches {
    Points from;
    Points to;

    Index count() const { return from.x.elements(); }
};

void checkCoordinates(const Array& in, const char* argument, const Array& first) {
    checkNotEmpty(in, argument, "homography");
    checkReal(in, argument);
    checkVector(in, argument);
    if (in.elements() != first.elements())
        fail(Status::argument, "lengths differ: x_src is ", first.dims(), ", ", argument, " is ", in.dims());
}

/// Four different numbers below `count` for each sample, along axis 2, by Floyd's method.
Array drawSamples(core::Device& device, Index count, Index samples,
                  const std::shared_ptr<core::RandomStream>& stream) {
    const Array bits = graph::draw(device, core::Generator::philox, graph::Distribution::uniform, Type::u32,
                                   Dims(1, 1, sampleSize, samples), stream)
                           .contiguous();
    std::vector<Array> picks;
    for (Index last = count - sampleSize; last < count; ++last) {
        Array pick = slices(bits, 2, std::ssize(picks), 1) % (last + 1);
        for (const Array& earlier : picks) pick = replaced(pick, binary(Op::equal, pick, earlier), last);
        picks.push_back(pick);
    }
    return join(2, picks);
}

/// The first three points of each sample along axis 2, from each of their three starts, and the fourth.
struct Quadrangles {
    Quadrangles(const Points& points, const Array& picks) {
        const auto taken = [&](const Array& positions) {
            return Points{graph::gather(points.x, positions.dims(), {positions}),
                          graph::gather(points.y, positions.dims(), {positions})};
        };
        const Array triangle = slices(picks, 2, 0, 3);
        const Array twice = join(2, std::array{triangle, triangle});
        corner = taken(triangle);
        next = taken(slices(twice, 2, 1, 3));
        previous = taken(slices(twice, 2, 2, 3));
        fourth = taken(slices(picks, 2, 3, 1));
    }

    /// Of the fourth point, in the triangle. NaN if any three points are in line.
    Array barycentricCoordinates() const { return areaWith(fourth) / areaWith(corner); }

    /// The equation of the side that faces each corner, along axis 0.
    Array sides() const {
        return join(0, std::array{next.y - previous.y, previous.x - next.x,
                                  next.x * previous.y - previous.x * next.y});
    }

    /// In homogeneous coordinates, along axis 1.
    Array corners() const { return join(1, std::array{corner.x, corner.y, filledLike(corner.x, 1)}); }

    Points corner, next, previous, fourth;

private:
    Array areaWith(const Points& apex) const {
        constexpr double rounding = 1e-6;
        const Array plus = (next.x - apex.x) * (previous.y - apex.y);
        const Array minus = (previous.x - apex.x) * (next.y - apex.y);
        return nanWhere(unary(Op::abs, plus - minus) <= rounding * unary(Op::abs, plus), plus - minus);
    }
};

/// The map that each sample determines, or NaN. A side's equation vanishes at the other two corners, so each
/// term of the sum moves one corner, and the weights then put the fourth point in its place.
Array mapsThrough(const Matches& matches, const Array& picks) {
    const Quadrangles from(matches.from, picks);
    const Quadrangles to(matches.to, picks);
    const Array weights = to.barycentricCoordinates() / from.barycentricCoordinates();
    return reduce(Reduction::sum, from.sides() * to.corners() * weights, 2).contiguous();
}

/// How far each map puts each point from its match, squared; infinite in place of NaN. Pending.
Array squaredErrors(const Matches& matches, const Array& maps) {
    const auto mapped = [&](Index column) {
        const auto entry = [&](Index row) { return block(maps, row, column, 1, 1); };
        return matches.from.x * entry(0) + matches.from.y * entry(1) + entry(2);
    };
    const Array scale = 1 / mapped(2);
    const Array dx = mapped(0) * scale - matches.to.x;
    const Array dy = mapped(1) * scale - matches.to.y;
    const Array errors = dx * dx + dy * dy;
    return binary(Op::min, errors, filledLike(errors, INFINITY));
}

/// The number of outliers, and a fraction that prefers the closer fit among equals.
Array consensusCost(const Array& errors, double limit) {
    const double toFraction = 1 / limit / static_cast<double>(errors.dims()[0] + 1);
    return reduce(Reduction::sum, replaced(errors * toFraction, errors >= limit, 1), 0);
}

/// 2.5 of Rousseeuw's robust standard deviations, squared. It is never below the rounding of f32 coordinates,
/// so that exact matches are all inliers.
Array limitFromMedian(const Array& medianError, const Matches& matches) {
    const Index spare = std::max(matches.count() - sampleSize, Index{1});
    const double factor = 2.5 * 1.4826 * (1 + 5 / static_cast<double>(spare));
    const Array squaredNorms = matches.to.x * matches.to.x + matches.to.y * matches.to.y;
    const Array rounding =
        1e-10 * reduceAll(Reduction::max, replaced(squaredNorms, isNonFinite(squaredNorms), 0));
    return binary(Op::max, factor * factor * medianError, rounding);
}

double riskAfter(Index samples, Index inliers, Index matches) {
    const double clean = std::pow(static_cast<double>(inliers) / static_cast<double>(matches), sampleSize);
    return std::pow(1 - clean, samples);
}

/// With 1 as the last element, unless that would divide by 0, and with zeros for NaN.
Array normalized(const Array& map) {
    const Array last = block(map, 2, 2, 1, 1);
    const Array largest = reduceAll(Reduction::max, unary(Op::abs, map));
    const Array scaled = map / select(unary(Op::abs, last) > 1e-15 * largest, last, largest);
    return replaced(scaled, unary(Op::isNan, scaled), 0);
}

Homography bestOfSamples(const Matches& matches, Estimator estimator, double threshold, Index samples) {
    const bool isByMedian = estimator == Estimator::leastMedian;
    samples = std::min(samples, isByMedian ? mostSamplesForMedian : mostSamples);
    const Index batch = std::clamp(elementsInBatch / matches.count(), Index{1}, mostSamplesInBatch);
    const auto stream = std::make_shared<core::RandomStream>();

    Homography best{};
    for (Index done = 0; done < samples; done += batch) {
        // A poor median makes inliers of everything, so their number says nothing about it.
        if (!isByMedian && riskAfter(done, best.inliers, matches.count()) < acceptedRisk) break;
        const Array picks =
            drawSamples(*matches.from.x.device(), matches.count(), std::min(batch, samples - done), stream);
        // The best so far competes with each batch.
        const Array maps = join(3, std::array{best.matrix, mapsThrough(matches, picks)});
        const Array errors = squaredErrors(matches, maps);
        const auto [cost, winner] = findExtremum(
            Reduction::min, isByMedian ? median(errors, 0) : consensusCost(errors, threshold * threshold), 3);
        core::evaluate(std::array{cost, winner});
        best.matrix = takeAlong(maps, 3, winner).contiguous();

        const Array limit =
            isByMedian ? limitFromMedian(cost, matches) : filledLike(cost, threshold * threshold);
        best.inliers =
            reduceToScalar(Reduction::count, squaredErrors(matches, best.matrix) < limit).as<scalar::s64>();
    }
    return best;
}

}  // namespace

Homography findHomography(Points from, Points to, Estimator estimator, double threshold, Index samples,
                          Type type) {
    checkCoordinates(from.x, "x_src", from.x);
    checkCoordinates(from.y, "y_src", from.x);
    checkCoordinates(to.x, "x_dst", from.x);
    checkCoordinates(to.y, "y_dst", from.x);
    checkPositionsFit(from.x.elements(), "x_src");
    checkPositive(threshold, "inlier_thr");
    if (samples < 1) fail(Status::argument, "iterations is ", samples, ", but must be at least 1");
    if (type != Type::f32 && type != Type::f64)
        fail(Status::type, "otype is ", type, ", but must be f32 or f64");

    const std::array coordinates{&from.x, &from.y, &to.x, &to.y};
    core::Device& device = *colocate(coordinates);
    if (from.x.elements() < sampleSize)
        return {cast(graph::constant(device, Scalar(0.0), Dims(3, 3)), type), 0};
    for (Array* each : coordinates) *each = copyIfLocked(cast(flat(*each), Type::f64)).contiguous();
    const auto [matrix, inliers] = bestOfSamples({from, to}, estimator, threshold, samples);
    return {cast(normalized(matrix), type), inliers};
}

}  // namespace kiln::ops
